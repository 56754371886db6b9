"""One tar file of all that cannot be rebuilt: the catalog as of one instant, with its notes and blobs."""

import hashlib
import io
import json
import os
import sqlite3
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import select

from hub.memory.files import NoteFiles
from hub.state import State
from hub.stores import PAIRED, Stores
from ingest import disk
from ingest.blobs import name_of
from ingest.catalog import Catalog
from ingest.catalog.copying import copy_rows
from ingest.catalog.schema import NoteState, artifacts, facts, hubs, notes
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


def _add_file(archive: tarfile.TarFile, name: str, opener: Callable[[], BinaryIO]) -> dict[str, str]:
    """Nothing if it is gone."""
    try:
        file = opener()
    except FileNotFoundError:
        return {}
    with file:
        try:
            modified = os.fstat(file.fileno()).st_mtime
        except io.UnsupportedOperation:
            modified = time.time()
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return {name: _add(archive, name, file, size, modified)}


def _take_snapshot(stores: Stores, snapshot: Path) -> None:
    """Always in SQLite, so that one backup can be restored to any arrangement."""
    if stores.postgres is None:
        with closing(sqlite3.connect(stores.state.catalog)) as source, closing(sqlite3.connect(snapshot)) as copy:
            source.backup(copy)
    with closing(Catalog(snapshot)) as then:
        if then.database.damage(deep=False):
            raise SheafError(ErrorCode.STATE_CONFLICT, "The catalog is corrupt, so no backup was made of it.")
        with stores.catalog.read() as live, then.write() as db:
            if stores.postgres:
                copy_rows(live, db)
            db.execute(facts.delete().where(facts.c.name == PAIRED))
            db.execute(hubs.delete())


def _note_paths(stores: Stores, known: set[str]) -> set[str]:
    """People's attachments and settings too, but no note that a hub has written since the snapshot."""
    paths = set(stores.files.everything())
    with stores.catalog.read() as db:
        return paths - {NoteFiles.path_of(id_) for id_ in db.scalars(select(notes.c.id)) if id_ not in known}


def _fill(archive: tarfile.TarFile, stores: Stores, snapshot: Path) -> Written:
    written, state = Written(), stores.state
    with stores.blobs_pin.holding():
        with stores.notes_pin.holding():
            _take_snapshot(stores, snapshot)
            with closing(Catalog(snapshot)) as then, then.read() as db:
                stored = select(notes.c.path).where(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None))
                expected = {f"notes/{path}" for path in db.scalars(stored)}
                known, digests = set(db.scalars(select(notes.c.id))), set(db.scalars(select(artifacts.c.sha256)))
            written.members |= _add_file(archive, state.catalog.name, lambda: snapshot.open("rb"))
            written.members |= _add_file(archive, state.token.name, lambda: state.token.open("rb"))
            for path in sorted(_note_paths(stores, known)):
                written.members |= _add_file(archive, f"notes/{path}", partial(stores.files.open, path))
        written.unsound += sorted(expected - written.members.keys())
        for digest in sorted(digests):
            written.members |= _add_file(archive, name_of(digest), partial(stores.blobs.open, digest))
            written.unsound += [] if written.members.get(name_of(digest)) == digest else [digest]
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


def back_up(stores: Stores, target: Path) -> Written:
    """`target` appears only when it is whole, and replaces nothing but an earlier backup."""
    state = stores.state
    if target.resolve().is_relative_to(state.root.resolve()):
        raise SheafError(ErrorCode.INVALID_REQUEST, "A backup belongs outside the state folder. Choose another place.")
    if os.path.lexists(target) and not (target.is_file() and _is_backup(target, state)):
        raise SheafError(ErrorCode.STATE_CONFLICT, f"{target} is there already, and is no backup. Give another name.")
    with tempfile.TemporaryDirectory(prefix=".sheaf-backup-", dir=target.parent) as folder:
        unfinished = Path(folder, "archive")
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w", copybufsize=1 << 20) as archive:  # type: ignore[call-overload]
                written = _fill(archive, stores, Path(folder, "snapshot"))
            file.flush()
            os.fsync(file.fileno())
        # The earlier backup may hold the only sound copy.
        written.path = target.with_name(f"{target.name}.damaged") if written.unsound and target.exists() else target
        unfinished.replace(written.path)
    disk.sync_folder(target.parent)
    return written
