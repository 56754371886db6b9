"""A first sync of many small files, and a second with nothing changed: `python -m tests.benchmarks.sync [FILES]`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.processes import SHEAF, HubProcess


def measure(name, files, hub, *arguments):
    def spent():
        return sum(psutil.Process().cpu_times()[2:4]), sum(psutil.Process(hub.process.pid).cpu_times()[:2])

    before, began = spent(), time.perf_counter()
    output = subprocess.run([SHEAF, *arguments], capture_output=True, text=True, check=True).stdout
    seconds = time.perf_counter() - began
    client, server = (after - earlier for after, earlier in zip(spent(), before, strict=True))
    print(f"{name}: {seconds:.1f} s, {files / seconds:,.0f} files a second.", end=" ")
    print(f"CPU: {client:.1f} s in the command, {server:.1f} s in the hub.")
    print("  ", *(line for line in output.splitlines() if not line.startswith("added")))


def main(files=10_000):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "folder")
        os.environ |= {"SHEAF_STATE": f"{scratch}/state", "XDG_CACHE_HOME": f"{scratch}/cache"}
        for number in range(files):
            (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
            (folder / str(number // 100) / f"{number}.txt").write_text(
                f"Entry {number} of the harbour register.\n" * 30
            )
        hub = HubProcess(Path(scratch, "state")).start("--workers", "2")
        try:
            measure("A first sync", files, hub, "sync", folder, "register", "--no-wait")
            measure("The rest of the reading", files, hub, "sync", folder, "register", "--wait")
            measure("A sync with nothing changed", files, hub, "sync", folder, "register")
            measure("An export", files, hub, "export", "register", f"{scratch}/out")
        finally:
            hub.stop()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
