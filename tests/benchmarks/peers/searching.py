"""Answering questions, each with ten hits and their snippets."""

import re
import sqlite3
import time
from contextlib import closing
from functools import partial

from tests.benchmarks.peers import documents
from tests.benchmarks.peers.bench import figure, latencies, target, timed
from tests.benchmarks.peers.hubs import running, scanning
from tests.benchmarks.peers.library import (
    FEW,
    FIFTY_THOUSAND,
    HALF,
    MILLION,
    OWNER,
    STOP_WORDS,
    questions,
    repeat,
    segments_in,
)

_HITS, _QUESTIONS = 10, 250


def _times(ask):
    """Other questions come first, so that the index is in memory and no answer is."""
    asked = questions(_QUESTIONS)
    for question in asked[200:]:
        assert len(ask(question)) == _HITS
    return [timed(ask, question) for question in asked[:200]]


def _fts5(path, library):
    """The same pages, in one segment. Odd rows are those that HALF may read, so the filter needs no join."""
    if not path.exists():
        (unfinished := path.with_suffix(".part")).unlink(missing_ok=True)
        with closing(sqlite3.connect(unfinished)) as db, db:
            db.execute("CREATE VIRTUAL TABLE pages USING fts5(text, tokenize='porter unicode61')")
            for number in range(library.documents):
                pages = enumerate(library.pages_of(number), number * library.pages_each)
                rows = ((2 * page + (HALF in library.readers_of(number)), text) for page, text in pages)
                db.executemany("INSERT INTO pages(rowid, text) VALUES (?, ?)", rows)
            db.execute("INSERT INTO pages(pages) VALUES ('optimize')")
        unfinished.rename(path)
    return closing(sqlite3.connect(path))


def _ask_fts5(db, dropped, question):
    match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question) if word not in dropped)
    best = "SELECT snippet(pages, 0, '', '', '', 40) FROM pages WHERE pages MATCH ? AND rowid % 2 ORDER BY rank LIMIT ?"
    return db.execute(best, (match, _HITS)).fetchall()


def against_fts5(bench):
    """50,000 pages, of which the caller may read half. FTS5 is called in process, with no HTTP."""
    with running(FIFTY_THOUSAND.kept_in(bench.keep)) as hub:
        sheaf, _ = latencies("Sheaf", _times(hub.caller(HALF).search))
    with _fts5(bench.keep / "fts5.sqlite", FIFTY_THOUSAND) as db:
        bare, _ = latencies("FTS5, given the question's words", _times(partial(_ask_fts5, db, ())))
        tuned, _ = latencies("FTS5, with stop words dropped first", _times(partial(_ask_fts5, db, STOP_WORDS)))
    target("Sheaf against bare FTS5", bare / sheaf, least=5, unit=" times")
    figure("Sheaf against FTS5 without stop words", f"{tuned / sheaf:.2f} times")


def _at_a_million(hub, shares):
    for subject, share in shares.items():
        ask, before = hub.caller(subject).search, hub.cpu_seconds()[0]
        _, tail = latencies(f"a caller who may read {share}", _times(ask))
        figure("the hub's CPU for each question", f"{(hub.cpu_seconds()[0] - before) / _QUESTIONS * 1000:.1f} ms")
        target("95th percentile", tail, most=40, unit=" ms")
    target("the hub, without mapped index files", hub.megabytes(), most=300, unit=" MB")


def million(bench):
    """1,000,000 REPEATED pages: the index has each of 50,000 twenty times, and the catalog has it once"""
    folder, copy = FIFTY_THOUSAND.kept_in(bench.keep), bench.scratch / "repeated"
    # An index of an older format is rebuilt first.
    with running(folder):
        pass
    repeat(folder, copy, MILLION.pages // FIFTY_THOUSAND.pages)
    with running(copy) as hub:
        owner = hub.caller(OWNER)
        one = next(it for it in owner.get("/v1/artifacts")["artifacts"] if not it["readers"])
        owner.call("POST", f"/v1/artifacts/{one['artifactId']}/policy", {"visibility": "private", "readers": [FEW]})
        _at_a_million(hub, {HALF: "half", FEW: "0.2%"})
    segments = segments_in(copy)
    assert sum(segments) == MILLION.pages
    figure("segments, each of which costs time", len(segments))


def million_uploaded(bench):
    """1,000,000 different pages"""
    folder, began = MILLION.kept_in(bench.keep), time.perf_counter()
    with running(folder) as hub:
        figure("until the hub is ready", f"{time.perf_counter() - began:.1f} s")
        _at_a_million(hub, {HALF: "half", FEW: "0.1%"})


def while_busy(bench):
    """50,000 pages, while every worker reads a scan"""
    with running(FIFTY_THOUSAND.kept_in(bench.keep)) as hub:
        ask = hub.caller(HALF).search
        _, idle = latencies("idle", _times(ask))
        with scanning(hub.caller(OWNER), documents.long_scan(bench.corpus)):
            _, busy = latencies("busy", _times(ask))
    target("95th percentile, busy against idle", busy / idle, most=3, unit=" times")
