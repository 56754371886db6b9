"""Recognising a running hub of a release that does not lock `hub.url`. Only Linux tells enough for that."""

import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

_LISTENING = "0A"


def holder_listens(lock: Path, url: str) -> bool:
    """Whether one process both holds this lock and listens at this address.

    The lock alone says too little: `gc`, or a hub that is still starting, holds it beside a dead hub's address. It is
    looked up and never tried, since a hub that starts at that moment would be refused.
    """
    try:
        holders = _files_of_holders(lock)
        return any(str(lock.resolve()) in files and files & _listeners(urlsplit(url)) for files in holders)
    except (OSError, ValueError):
        return False


def _files_of_holders(lock: Path) -> list[set[str]]:
    inode = f":{lock.stat().st_ino}"
    rows = map(str.split, Path("/proc/locks").read_text().splitlines())
    return [
        _open_files(row[4]) for row in rows if row[1:4] == ["FLOCK", "ADVISORY", "WRITE"] and row[5].endswith(inode)
    ]


def _open_files(process: str) -> set[str]:
    files = set()
    for descriptor in Path("/proc", process, "fd").iterdir():
        with suppress(FileNotFoundError):
            files.add(str(descriptor.readlink()))
    return files


def _listeners(url: SplitResult) -> set[str]:
    """The sockets that listen there, named as a process's open files are."""
    host = url.hostname or ""
    family, table = (socket.AF_INET6, "tcp6") if ":" in host else (socket.AF_INET, "tcp")
    packed = socket.inet_pton(family, host)
    exact = "".join(f"{int.from_bytes(packed[at : at + 4], sys.byteorder):08X}" for at in range(0, len(packed), 4))
    addresses = {f"{address}:{url.port or 80:04X}" for address in (exact, "0" * len(exact))}
    rows = map(str.split, Path("/proc/net", table).read_text().splitlines())
    return {f"socket:[{row[9]}]" for row in rows if row[1] in addresses and row[3] == _LISTENING}
