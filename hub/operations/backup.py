"""One tar file of all that cannot be rebuilt: the catalog as of one instant, with its notes and blobs."""

import hashlib
import io
import json
import os
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select

from hub.memory.files import NoteFiles
from hub.operations.check import Check
from hub.state import State
from ingest import disk
from ingest.blobs import Blobs
from ingest.catalog import Catalog
from ingest.catalog.schema import NoteState, artifacts, notes
from sheaf.errors import ErrorCode, SheafError

FORMAT = 1
# The last member. It has the format, and the SHA-256 of every other member.
MANIFEST = "manifest.json"


@dataclass
class Written:
    members: dict[str, str] = field(default_factory=dict)
    # Blobs and notes that the hub should have had, and that were missing or corrupt.
    unsound: list[str] = field(default_factory=list)
    path: Path = Path()


class _Hashing:
    def __init__(self, file: BinaryIO) -> None:
        self.hash, self._file = hashlib.sha256(), file

    def read(self, size: int = -1, /) -> bytes:
        self.hash.update(data := self._file.read(size))
        return data


def _add(archive: tarfile.TarFile, name: str, file: BinaryIO, size: int, modified: float) -> str:
    member, source = tarfile.TarInfo(name), _Hashing(file)
    member.size, member.mode, member.mtime = size, 0o600, int(modified)
    archive.addfile(member, source)
    return source.hash.hexdigest()


def _add_file(archive: tarfile.TarFile, name: str, path: Path) -> dict[str, str]:
    """Nothing if it is gone, or is no plain file."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return {}
        file = path.open("rb")
    except FileNotFoundError:
        return {}
    with file:
        status = os.fstat(file.fileno())
        return {name: _add(archive, name, file, status.st_size, status.st_mtime)}


def _note_files(state: State, live: Catalog, known: set[str]) -> Iterator[Path]:
    """People's attachments and settings too, but no note that the hub has written since the snapshot."""
    paths = [Path(folder, name) for folder, _, names in os.walk(state.notes, onerror=_raise) for name in names]
    with live.read() as db:
        newer = {state.notes / NoteFiles.path_of(id_) for id_ in db.scalars(select(notes.c.id)) if id_ not in known}
    return (path for path in paths if path not in newer and not path.name.endswith(disk.TEMPORARY_SUFFIX))


def _raise(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _fill(archive: tarfile.TarFile, state: State, live: Catalog, snapshot: Path) -> Written:
    written, blobs = Written(), Blobs(state.blobs)
    with state.blobs_pin.holding():
        with state.notes_pin.holding():
            with closing(sqlite3.connect(state.catalog)) as source, closing(sqlite3.connect(snapshot)) as copy:
                source.backup(copy)
            with closing(Catalog(snapshot)) as then, then.read() as db:
                if any(Check(state, then, deep=False).of_catalog()):
                    raise SheafError(ErrorCode.STATE_CONFLICT, "The catalog is corrupt, so no backup was made of it.")
                stored = select(notes.c.path).where(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None))
                expected = {f"{state.notes.name}/{path}" for path in db.scalars(stored)}
                known, digests = set(db.scalars(select(notes.c.id))), set(db.scalars(select(artifacts.c.sha256)))
            written.members |= _add_file(archive, state.catalog.name, snapshot)
            for path in (state.token, *_note_files(state, live, known)):
                written.members |= _add_file(archive, str(path.relative_to(state.root)), path)
        written.unsound += sorted(expected - written.members.keys())
        for digest in sorted(digests):
            name = str(blobs.path(digest).relative_to(state.root))
            written.members |= _add_file(archive, name, blobs.path(digest))
            written.unsound += [] if written.members.get(name) == digest else [digest]
    # Through `json`, which can escape a name that is not UTF-8.
    listing = json.dumps({"format": FORMAT, "members": written.members}, indent=1).encode()
    _add(archive, MANIFEST, io.BytesIO(listing), len(listing), snapshot.stat().st_mtime)
    return written


def _is_backup(path: Path, state: State) -> bool:
    try:
        with tarfile.open(path) as archive:
            return (first := archive.next()) is not None and first.name == state.catalog.name
    except (tarfile.TarError, OSError):
        return False


def back_up(state: State, live: Catalog, target: Path) -> Written:
    """`target` appears only when it is whole, and replaces nothing but an earlier backup."""
    if target.resolve().is_relative_to(state.root.resolve()):
        raise SheafError(ErrorCode.INVALID_REQUEST, "A backup belongs outside the state folder. Choose another place.")
    if os.path.lexists(target) and not (target.is_file() and _is_backup(target, state)):
        raise SheafError(ErrorCode.STATE_CONFLICT, f"{target} is there already, and is no backup. Give another name.")
    with tempfile.TemporaryDirectory(prefix=".sheaf-backup-", dir=target.parent) as folder:
        partial = Path(folder, "archive")
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w", copybufsize=1 << 20) as archive:  # type: ignore[call-overload]
                written = _fill(archive, state, live, Path(folder, "snapshot"))
            file.flush()
            os.fsync(file.fileno())
        # The earlier backup may hold the only sound copy.
        written.path = target.with_name(f"{target.name}.damaged") if written.unsound and target.exists() else target
        partial.replace(written.path)
    disk.sync_folder(target.parent)
    return written
