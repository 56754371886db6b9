"""Ten times the work should take ten times as long, and no more memory."""

from functools import partial

from tests.benchmarks.peers import documents
from tests.benchmarks.peers.bench import figure, target, timed
from tests.benchmarks.peers.hubs import running, unseen
from tests.benchmarks.peers.uploading import CHUNK, Source, in_chunks


def _bytes(bench, owner, mebibytes):
    source = Source(bench.scratch / f"{mebibytes}.bin", (mebibytes << 20) // CHUNK)
    return lambda: in_chunks(owner, source)[0]


def _until_searchable(owner, pdfs):
    files = list(map(unseen, pdfs))
    return timed(lambda: list(map(owner.finish, [owner.upload(*file) for file in files])))


def _pages(bench, owner, count):
    return partial(_until_searchable, owner, [documents.made_digital(count)])


def _artifacts(bench, owner, count):
    return partial(_until_searchable, owner, [documents.made_digital(1, number) for number in range(count)])


def tenfold(bench):
    """ten times the bytes, pages and artifacts"""
    for noun, prepare, size in (("MiB", _bytes, 200), ("pages", _pages, 200), ("artifacts", _artifacts, 50)):
        with running(bench.scratch / noun) as hub:
            owner = hub.caller("agent.owner")
            runs = {amount: prepare(bench, owner, amount) for amount in (size, 10 * size)}
            runs[size]()
            small, large = bench.race(runs).values()
            figure(f"{size:,} and {10 * size:,} {noun}", f"{small:.2f} s and {large:.2f} s")
            target("growth", large / small, most=11, unit=" times")
            target("the hub's peak", hub.peak_megabytes(), most=300, unit=" MB")
