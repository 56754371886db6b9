"""How long one small thing takes."""

import os
import secrets
import subprocess
import sys
import time

from fixtures import digital_pdf
from tests.benchmarks.peers import documents
from tests.benchmarks.peers.bench import latencies, target, timed
from tests.benchmarks.peers.hubs import running, scanning, unseen
from tests.support.processes import sheaf


def _until_found(owner):
    word = secrets.token_hex(8)
    file = unseen(digital_pdf(f"{word} {documents.page_text(0)}"))
    # An agent's uploads do not come back to back, and those of a loop would fall in step with the hub's own timers.
    time.sleep(0.1)
    began = time.perf_counter()
    owner.finish(manifest := owner.upload(*file))
    (hit,) = owner.search(word)
    assert hit["source"]["artifactId"] == manifest["artifactId"]
    return time.perf_counter() - began


def one_page(bench):
    """a digital PDF of one page, until a search has found it"""
    with running(bench.scratch) as hub:
        owner = hub.caller("agent.owner")
        idle, _ = latencies("idle", [_until_found(owner) for _ in range(4 + 10 * bench.rounds)][4:])
        target("median", idle, most=150, unit=" ms")
        with scanning(owner, documents.long_scan(bench.corpus)):
            _, tail = latencies("beside a scan of 500 pages", [_until_found(owner) for _ in range(7 * bench.rounds)])
        target("95th percentile", tail, most=2000, unit=" ms")


def command(bench):
    """`sheaf search`, as a whole process"""
    with running(bench.scratch) as hub:
        owner = hub.caller("agent.owner")
        owner.finish(owner.upload(*unseen(documents.made_digital(40))))
        # As installed: the first run leaves compiled modules for the others.
        environment = {**os.environ, "SHEAF_URL": hub.url, "SHEAF_TOKEN": owner.token, "PYTHONDONTWRITEBYTECODE": ""}
        arguments = ("search", "what is the value of an object?")
        assert sheaf(*arguments, env=environment).stdout.count(", page ") == 10
        importing = [sys.executable, "-c", "import aiohttp"]
        subprocess.run(importing, env=environment, check=True)
        # They take turns, so that a slow spell of the machine falls on both.
        turns = [
            (timed(sheaf, *arguments, env=environment), timed(subprocess.run, importing, env=environment, check=True))
            for _ in range(7 * bench.rounds)
        ]
    search, _ = latencies("ten hits", [seconds for seconds, _ in turns])
    aiohttp, _ = latencies('python -c "import aiohttp"', [seconds for _, seconds in turns])
    target("the search against that import", search / aiohttp, most=1, unit=" times")
