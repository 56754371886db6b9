"""Mixed work under random kills: `python -m tests.benchmarks.soak [MINUTES] [--files FOLDER...]`. A day is 1440.

Three agents upload, sync, share, change groups, search, write notes and erase, and check each result. Workers are
killed throughout. The hub is killed in the first third, and then left alone, since only a long life can show a leak.
"""

import argparse
import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from sheaf import Client, SheafError
from sheaf.models import GcRequest
from tests.benchmarks.soak.work import AGENTS, Agent, Ledger
from tests.support.processes import HubProcess, sheaf

_LARGEST_FILE = 1 << 20
_GC_SECONDS = 120


def _megabytes(*paths):
    total = 0
    for path in paths:
        for file in (path, *path.rglob("*")):
            with suppress(OSError):
                total += file.stat().st_size
    return total / 1e6


class Soak:
    def __init__(self, folder, options):
        self.folder, self.options, self.began = folder, options, time.monotonic()
        self.hub, self.rng, self.ledger, self.samples = HubProcess(folder / "state"), random.Random(0), Ledger(), []

    @property
    def progress(self):
        return (time.monotonic() - self.began) / (self.options.minutes * 60)

    def start(self):
        self.hub.start("--workers", "2", "--rate-limit", "off")

    def sample(self):
        process, state = psutil.Process(self.hub.process.pid), self.hub.state
        memory = process.memory_info()
        return {
            "the hub's own memory, MB": (memory.rss - memory.shared) / 1e6,
            "its open files": process.num_fds(),
            "its threads": process.num_threads(),
            "blobs, notes and index, MB": _megabytes(*(state / it for it in ("blobs", "notes", "staging", "index"))),
            "the catalog, MB": _megabytes(state / "catalog.sqlite"),
        }

    async def havoc(self):
        while self.progress < 1:
            await asyncio.sleep(self.rng.uniform(5, 40))
            self.samples.append((self.progress, self.sample()))
            if self.progress < 1 / 3 and self.rng.random() < 0.3:
                self.hub.stop(kill=True)
                await asyncio.to_thread(self.start)
                self.ledger.tally["hub kills"] += 1
            elif workers := self.hub.workers():
                with suppress(psutil.NoSuchProcess):
                    self.rng.choice(workers).kill()
                self.ledger.tally["worker kills"] += 1

    async def collect(self, operator):
        while self.progress < 1:
            await asyncio.sleep(min(_GC_SECONDS, self.options.minutes * 6))
            with suppress(SheafError):
                self.ledger.tally["erased"] += len((await operator.gc(GcRequest(older_than_days=0))).artifacts)

    async def work(self, agent):
        await agent.begin()
        while self.progress < 1:
            await agent.step()
            await asyncio.sleep(self.rng.random() * 2 * self.options.pause)
        await agent.reckon()

    async def run(self):
        operator, state = Client(state=self.hub.state), self.hub.state
        found = (path for folder in self.options.files for path in sorted(folder.rglob("*")))
        files = [path for path in found if path.is_file() and path.stat().st_size < _LARGEST_FILE]
        for name in AGENTS:
            self.ledger.clients[name] = Client(token=(await operator.create_token(name)).token, state=state)
        agents = [Agent(name, self.folder / name, self.ledger, operator, files) for name in AGENTS]
        await asyncio.gather(self.havoc(), self.collect(operator), *map(self.work, agents))
        await asyncio.gather(*(client.close() for client in (operator, *self.ledger.clients.values())))

    def report(self):
        print(", ".join(f"{name} {count:,}" for name, count in sorted(self.ledger.tally.items())))
        print("By fifths of the last hub's life:")
        fifths = [[it for at, it in self.samples if 0 <= (at - 1 / 3) * 7.5 - fifth < 1] for fifth in range(5)]
        for name in self.samples[0][1]:
            print(f"  {name:<30}", *(f"{statistics.median(it[name] for it in part):7.1f}" for part in fifths if part))
        print(*self.ledger.wrongs or ["Nothing was lost or leaked."], sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=120)
    parser.add_argument("--files", type=Path, nargs="+", default=[], help="Folders with files of more formats.")
    parser.add_argument("--pause", type=float, default=2, help="Seconds between an agent's steps, on average.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        soak = Soak(Path(folder), parser.parse_args())
        soak.start()
        try:
            asyncio.run(soak.run())
        finally:
            soak.hub.stop()
            soak.report()
        print(sheaf("check", "--deep", "--state", soak.hub.state).stdout.strip())
    sys.exit(bool(soak.ledger.wrongs))


if __name__ == "__main__":
    main()
