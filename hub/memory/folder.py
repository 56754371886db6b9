"""Noticing which files people have changed in the notes folder."""

import asyncio
import itertools
import logging
import os
import re
from collections.abc import Callable, Collection, Iterable

from sqlalchemy import ColumnElement, Executable, Table, bindparam, select, true
from watchfiles import awatch

from hub.memory.edits import TWIN, Edits
from hub.memory.files import DiskNotes, NoteFiles, is_note_name
from hub.memory.registry import Registry
from hub.memory.tables import NoteState, notes, rejects
from ingest.catalog import Catalog
from ingest.clock import Clock
from ingest.threads import offload, persist

log = logging.getLogger(__name__)

_BATCH = 100
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Network file systems and some mounts send no events, so every stamp is compared now and then: less often in a large
# folder, where it would slow requests down.
_FULL_SCAN_SECONDS, _STAMPS_A_SECOND = 60, 200


def _stamps(chosen: Callable[[Table], ColumnElement[bool]]) -> Executable:
    stored = select(notes.c.path, notes.c.stamp).where(chosen(notes), notes.c.state == NoteState.STORED)
    return stored.union_all(select(rejects.c.path, rejects.c.stamp).where(chosen(rejects)))


_ALL_STAMPS = _stamps(lambda _: true())
_STAMPS_AT = _stamps(lambda table: table.c.path.in_(bindparam("paths")))
_STAMPS_BETWEEN = _stamps(lambda table: (table.c.path > bindparam("after")) & (table.c.path < bindparam("before")))
_UNSETTLED = select(notes.c.path).where(notes.c.path.in_(bindparam("paths")), notes.c.state == NoteState.UNSETTLED)


def _is_storable(path: str) -> bool:
    # PostgreSQL indexes no text much longer than this.
    return not _SURROGATE.search(path) and len(path.encode()) <= 2000


class Folder:
    def __init__(self, catalog: Catalog, files: NoteFiles, registry: Registry, clock: Clock) -> None:
        self.scanned = False
        self._size = 0
        # Files that changed while the hub was removing the note that they held. It leaves those, so no event follows.
        self._postponed: set[str] = set()
        self._catalog = catalog
        self._files = files
        self._edits = Edits(catalog, files, registry, clock)

    async def run(self) -> None:
        if not isinstance(files := self._files, DiskNotes):
            # A bucket tells of no change, and is slow to compare. `sheaf reindex` takes in what was edited there.
            self.scanned = True
            return
        await persist("read the notes folder", lambda: offload(self.scan))
        self.scanned = True
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(persist("watch the notes folder", lambda: self._watch(files)))
            while True:
                await asyncio.sleep(max(_FULL_SCAN_SECONDS, self._size / _STAMPS_A_SECOND))
                await persist("read the notes folder", lambda: offload(self.scan))

    def scan(self, under: str = "", *, unchanged_too: bool = False) -> int:
        """Take in every file that is new, changed or gone. Returns how many those were."""
        with self._catalog.read() as db:
            # "0" is the character after "/".
            bounds = {"after": f"{under}/", "before": f"{under}0"}
            known: dict[str, str] = dict(db.execute(_STAMPS_BETWEEN if under else _ALL_STAMPS, bounds).all())
        self._size = self._size if under else len(known)
        return self._compare({*self._files.walk(under), *known}, {} if unchanged_too else known)

    def take_in_unstamped(self) -> None:
        """A migration reads no file. It empties the stamps of the notes that it needs read again, in a bucket too."""
        unstamped = select(notes.c.path).where(notes.c.state == NoteState.STORED, notes.c.stamp == "")
        with self._catalog.read() as db:
            paths = db.scalars(unstamped).all()
        for batch in _batches(paths):
            self._postponed |= self._edits.take_in(batch)

    def rejected(self) -> dict[str, str]:
        with self._catalog.read() as db:
            return dict(db.execute(select(rejects.c.path, rejects.c.reason).order_by(rejects.c.path)).all())

    async def _watch(self, files: DiskNotes) -> None:
        root = files.folder.resolve()
        watching = False
        events = awatch(root, watch_filter=None, debounce=400, rust_timeout=500, yield_on_timeout=True)
        async for batch in events:
            # The first scan that is sure to miss nothing is the one after the watch has begun.
            paths = {os.path.relpath(path, root) for _, path in batch} if watching else {"."}
            watching = True
            while self._postponed:
                paths.add(self._postponed.pop())
            if paths:
                await offload(self._look_at, files, paths)

    def _look_at(self, files: DiskNotes, paths: Collection[str]) -> None:
        shown = [path for path in paths if _is_storable(path) and (path == "." or "/." not in f"/{path}")]
        shown = [path for path in shown if not files.is_behind_link(path.rpartition("/")[0])]
        named = [path for path in shown if is_note_name(path.rpartition("/")[2])]
        for batch in _batches(named):
            with self._catalog.read() as db:
                known: dict[str, str] = dict(db.execute(_STAMPS_AT, {"paths": batch}).all())
                unsettled = set(db.scalars(_UNSETTLED, {"paths": batch}))
            # The hub is writing or removing these itself.
            self._postponed |= set(filter(files.stamp, unsettled))
            self._compare(set(batch) - unsettled, known)
        # A folder that is moved in or out gives one event, and none for its files.
        for folder in set(shown) - set(named):
            self.scan("" if folder == "." else folder)

    def _compare(self, paths: Iterable[str], known: dict[str, str]) -> int:
        changed = sorted(path for path in paths if self._files.stamp(path) != known.get(path, ""))
        for path in itertools.filterfalse(_is_storable, changed):
            log.warning("The note file %a is not served. Its path is too long, or not UTF-8. Rename it.", path)
        for batch in _batches(filter(_is_storable, changed)):
            self._postponed |= self._edits.take_in(batch)
        if changed:
            # A copy that was refused for its id is the note itself, once the original is gone.
            with self._catalog.read() as db:
                twins = db.scalars(select(rejects.c.path).where(rejects.c.reason == TWIN)).all()
            for path in twins:
                self._postponed |= self._edits.take_in([path])
        return len(changed)


def _batches(paths: Iterable[str]) -> Iterable[list[str]]:
    rest = iter(paths)
    return iter(lambda: list(itertools.islice(rest, _BATCH)), [])
