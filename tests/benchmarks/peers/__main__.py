"""Sheaf and its peers, side by side: `python -m tests.benchmarks.peers [ROW...] [--corpus DIR] [--keep DIR]`.

Sheaf is timed through HTTP on a warm hub with two workers and its default settings, but for the rate limit. The clock
runs from the first byte until the text is searchable. This needs Linux.
"""

import argparse
import os
import platform
import re
import sqlite3
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import psutil

from tests.benchmarks.peers import growth, latency, reading, searching, throughput, uploading
from tests.benchmarks.peers.bench import Bench
from tests.benchmarks.peers.hubs import CORES
from tests.benchmarks.peers.rivals import first_line

ROWS = {
    "scan": reading.scan,
    "digital": reading.digital,
    "office": reading.office,
    "upload": uploading.upload,
    "small": throughput.small_files,
    "sharing": throughput.sharing,
    "first": throughput.first_page,
    "search": searching.against_fts5,
    "million": searching.million,
    "million-uploaded": searching.million_uploaded,
    "page": latency.one_page,
    "busy": searching.while_busy,
    "growth": growth.tenfold,
    "command": latency.command,
}


def describe_machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(
        f"{processor[1] if processor else platform.machine()}, {CORES} of {os.cpu_count()} cores,",
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}",
    )
    libraries = ", ".join(f"{name} {version(name)}" for name in ("sheaf-hub", "aiohttp", "pypdfium2", "tantivy"))
    print(f"{libraries}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}", end=", ")
    print(first_line("tesseract", "--version"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; the default is all")
    parser.add_argument("--corpus", type=Path, help="has digital/*.pdf, scanned-book.pdf, and its true text in books/")
    parser.add_argument("--keep", type=Path, help="keeps the peers and the large hubs for the next run")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs a median is taken of")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"There is no row {', '.join(unknown)}.")
    # Children inherit this, so a larger machine gives neither side more.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    describe_machine()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        keep = (options.keep or Path(temporary)).absolute()
        keep.mkdir(parents=True, exist_ok=True)
        for name in options.rows or ROWS:
            print(f"\n{name}: {ROWS[name].__doc__}", flush=True)
            # Beside what is kept, so that every row writes to the same disk.
            with tempfile.TemporaryDirectory(prefix="scratch-", dir=keep) as scratch:
                ROWS[name](Bench(Path(scratch), keep, options.corpus, options.rounds))
    print(f"\nThat took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
