"""Memory and time for large files, through the real commands: `python -m tests.benchmarks.large_files [GIB] [PAGES]`.

Peaks are the kernel's high-water marks of resident memory, so this needs Linux.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fixtures import digital_pdf
from tests.support.processes import SHEAF, HubProcess, sheaf


def peak_of_running(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def measure(hub, what, *arguments):
    began, peak = time.perf_counter(), 0
    with subprocess.Popen([SHEAF, *map(str, arguments)], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            try:
                peak = peak_of_running(command.pid)
            except TypeError:
                break
            time.sleep(0.02)
    assert command.returncode == 0
    seconds = time.perf_counter() - began
    print(f"{what}: {seconds:.1f} s, command {peak / 1e6:.0f} MB, hub {peak_of_running(hub.process.pid) / 1e6:.0f} MB")


def main(gibibytes=2, pages=2000):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "large.bin").open("wb") as file:
            for _ in range(gibibytes * 64):
                file.write(os.urandom(16 << 20))
        line = "The register lists every vessel that entered the harbour, with its cargo.\n"
        (folder / "long.pdf").write_bytes(digital_pdf(*(f"Folio {number}\n{line * 40}" for number in range(pages))))
        os.environ["SHEAF_STATE"] = str(folder / "state")
        hub = HubProcess(folder / "state").start("--workers", "2")
        try:
            measure(hub, f"Upload {gibibytes} GiB", "upload", folder / "large.bin", "--no-derive")
            measure(hub, f"Download {gibibytes} GiB", "download", "large.bin", folder / "copy.bin")
            measure(hub, f"Upload and read {pages:,} digital pages", "upload", folder / "long.pdf")
            read = json.loads(sheaf("text", "long.pdf", "--json").stdout)
            assert [page["text"].split("\n")[0] for page in read] == [f"Folio {number}" for number in range(pages)]
        finally:
            hub.stop()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
