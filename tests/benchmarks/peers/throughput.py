"""Many small pieces of work, and changes of access to a large one."""

import hashlib
import os
import secrets
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.benchmarks.peers import documents
from tests.benchmarks.peers.bench import figure, ratios, target, timed
from tests.benchmarks.peers.hubs import Caller, running, unseen
from tests.benchmarks.peers.library import OWNER, Library
from tests.support.processes import until

_FILES, _SENDERS = 500, 8


def _texts(count):
    return [f"{secrets.token_hex(8)} {documents.page_text(number)[:2000]}".encode() for number in range(count)]


def _local_loop(folder):
    texts = _texts(_FILES)
    with closing(sqlite3.connect(folder / "index")) as index:
        index.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE VIRTUAL TABLE t USING fts5(x)")
        began = time.perf_counter()
        for text in texts:
            with (folder / hashlib.sha256(text).hexdigest()).open("wb") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            with index:
                index.execute("INSERT INTO t VALUES (?)", [text.decode()])
        return time.perf_counter() - began


def small_files(bench):
    """500 text files of one page, from eight senders into a collection, until all are searchable"""

    def send(texts):
        sender = Caller(hub.url, owner.token)
        for text in texts:
            path = f"{text[:16].decode()}.txt"
            sender.upload(text, hashlib.sha256(text).hexdigest(), collectionId=collection_id, path=path)

    def through_sheaf(count=_FILES):
        texts, began = _texts(count), time.perf_counter()
        with ThreadPoolExecutor(_SENDERS) as senders:
            list(senders.map(send, (texts[number::_SENDERS] for number in range(_SENDERS))))
        while any(owner.get("/v1/derivations", status=it, limit=1)["jobs"] for it in ("pending", "running", "pending")):
            time.sleep(0.05)
        # A search waits for the index to hold every job that has ended.
        assert owner.search(texts[-1][:16].decode())
        return time.perf_counter() - began

    with running(bench.scratch) as hub:
        owner = hub.caller(OWNER)
        collection_id = owner.call("POST", "/v1/collections", {"name": "small"})["collectionId"]
        through_sheaf(40)
        before = hub.cpu_seconds()[0]
        loop = "a loop that syncs each to a file and to FTS5"
        seconds = bench.race(
            {"Sheaf": through_sheaf, loop: lambda: _local_loop(Path(tempfile.mkdtemp(dir=bench.scratch)))}
        )
        cpu = (hub.cpu_seconds()[0] - before) / bench.rounds / _FILES
    for name, taken in seconds.items():
        figure(name, f"{_FILES / taken:.0f} files a second")
    figure("the hub's CPU for each", f"{cpu * 1000:.1f} ms")
    target("files a second", _FILES / seconds["Sheaf"], least=75)
    ratios(seconds, {loop: 0.1})


def sharing(bench):
    """sharing, trashing and restoring a document with 30 MB of text"""

    def segments():
        return (hub.state / "index" / "meta.json").read_bytes()

    with running(bench.scratch) as hub:
        owner, reader = hub.caller(OWNER), hub.caller("agent.reader")
        data = "\n\n".join(Library(1, 9000, 3400).pages_of(0)).encode()
        manifest = owner.upload(data, hashlib.sha256(data).hexdigest())
        figure(f"reading and indexing {len(data) / 1e6:.0f} MB", f"{timed(owner.finish, manifest):.1f} s")
        figure("the hub's peak", f"{hub.peak_megabytes():.0f} MB")
        route, word = f"/v1/artifacts/{manifest['artifactId']}", max(data[:200].decode().split()[1:-1], key=len)
        # Until the index has stopped merging.
        until(lambda: (before := segments()) and not time.sleep(2) and before == segments())
        before = segments()
        for name, request, is_found in (
            ("share", ("POST", f"{route}/policy", {"visibility": "shared"}), True),
            ("trash", ("DELETE", route), False),
            ("restore", ("POST", f"{route}/restore"), True),
        ):
            began = time.perf_counter()
            owner.call(*request)
            assert bool(reader.search(word)) == is_found
            figure(f"{name}, and a search that shows it", f"{(time.perf_counter() - began) * 1000:.0f} ms")
        time.sleep(2)
        figure("> pages indexed again", "none" if segments() == before else "SOME")


def first_page(bench):
    """a scan of 500 pages, from its commit until its first page is found"""

    def run():
        manifest, began = owner.upload(*unseen(scan)), time.perf_counter()
        route = f"/v1/artifacts/{manifest['artifactId']}/text"
        (page,) = until(lambda: owner.get(route, pages="1", includeRunning="true")["pages"])
        word = max(filter(str.isalpha, page["text"].split()), key=len)
        until(lambda: any(hit["source"]["page"] == 1 for hit in owner.search(word, includeRunning="true", limit=100)))
        seconds = time.perf_counter() - began
        owner.erase(manifest["artifactId"])
        return seconds

    scan = documents.long_scan(bench.corpus, 500)
    with running(bench.scratch) as hub:
        owner = hub.caller(OWNER)
        (seconds,) = bench.race({"Sheaf": run}).values()
    target("until the first page is found", seconds, most=5, unit=" s")
