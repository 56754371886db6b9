"""Durable steps on the file system. Each has reached the disk when it returns."""

import os
from pathlib import Path

TEMPORARY_SUFFIX = ".sheaf-tmp"


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    # Synced even if it is there: whoever made it may not have got that far.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sync_folder(folder.parent)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    """Not durable by itself: the caller syncs the file once it has written all of it."""
    rest = memoryview(data)
    while rest:
        written = os.pwrite(descriptor, rest, offset)
        rest, offset = rest[written:], offset + written


def write_file(path: Path, data: bytes) -> None:
    """Readers see the old file or the whole new one. Only the owner may read it."""
    temporary = _temporary(path)
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        try:
            write_at(descriptor, data, 0)
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def remove_file(path: Path) -> None:
    """Also removes what an interrupted `write_file` left."""
    _temporary(path).unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    if path.parent.exists():
        sync_folder(path.parent)


def _temporary(path: Path) -> Path:
    return path.with_name(f".{path.name}{TEMPORARY_SUFFIX}")
