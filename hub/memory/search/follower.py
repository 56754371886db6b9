"""Keeping an index up with the catalog's change log."""

import asyncio
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from sqlalchemy import ColumnElement, Connection, exists, func, select

from hub.memory.files import NoteFiles
from hub.memory.gate import live_entries, may_read_note, open_entry
from hub.memory.search.documents import Document, documents_of
from ingest.access import Principal
from ingest.artifacts import named_readers
from ingest.catalog import Catalog
from ingest.catalog.changes import ChangeLog
from ingest.catalog.schema import changes, jobs, notes
from ingest.threads import offload, persist, wait_at_most

# A commit costs the same for one note as for many, so those that are written in a burst share one.
_GATHER_SECONDS = 0.05
# How soon an index that has been deleted is noticed.
_LOOK_SECONDS = 2


class Index(Protocol):
    # The most notes, and characters, that are worth one `replace`. Others wait for that long.
    batch: tuple[int, int]

    def open(self, catalog_id: str, last_change: Callable[[], int]) -> int:
        """The change up to which it is whole. If it is lost, damaged or not this catalog's, it starts anew, at 0."""

    def is_open(self) -> bool: ...

    def replace(self, note_ids: Collection[str], documents: Sequence[Document]) -> None: ...

    def advance(self, cursor: int) -> None: ...

    def close(self) -> None: ...


class Follower:
    def __init__(
        self, catalog: Catalog, files: NoteFiles, log: ChangeLog, index: Index, has_peers: bool = False
    ) -> None:
        self._has_peers = has_peers
        # False until the index has held everything once, and again while a lost one is rebuilt.
        self.caught_up = False
        self._catalog = catalog
        self._catalog_id = catalog.secret("id")
        self._files = files
        self._log = log
        self._index = index
        self._lock, self._queue = threading.Lock(), threading.Lock()
        # The index holds every change up to the cursor, and these beyond it, which could not wait for their turn.
        self._position: tuple[int, frozenset[int]] = (0, frozenset())

    async def run(self) -> None:
        while True:
            with self._log.grown.listen() as grown:
                while await persist("update an index", lambda: offload(self.step)):
                    pass
                await wait_at_most(grown, _LOOK_SECONDS)
            await asyncio.sleep(_GATHER_SECONDS)

    def pending(self) -> ColumnElement[bool]:
        """The changes that the index has yet to take in."""
        cursor, ahead = self._position
        return (changes.c.seq > cursor) & changes.c.seq.not_in(ahead) if ahead else changes.c.seq > cursor

    def awaited_by(self, principal: Principal) -> ColumnElement[bool]:
        """The changes that a search must not miss. A hub indexes derived text before its job ends, but only its own."""
        authored = changes.c.artifact_id.is_(None)
        if not self._has_peers:
            return authored
        return authored | exists().where(notes.c.id == changes.c.note_id, may_read_note(principal))

    def catch_up(self, *which: ColumnElement[bool]) -> None:
        """Take in these changes now, before any others. Those that are made meanwhile are not waited for."""
        with self._catalog.read() as db:
            last = db.scalar(select(func.max(changes.c.seq)).where(self.pending(), *which))
        while last is not None and self.step(*which, changes.c.seq <= last):
            pass

    def step(self, *which: ColumnElement[bool]) -> bool:
        """Take in one batch. False if there was none."""
        with self._turn():
            if not self._index.is_open():
                was_whole, self.caught_up = self.caught_up, False
                cursor = self._index.open(self._catalog_id, self._last_change)
                # After a failed write, as on a full disk, it still has all that it had.
                self.caught_up = was_whole and cursor >= self._position[0]
                self._position = (cursor, frozenset())
            with self._catalog.read() as db:
                waiting = select(changes.c.note_id, changes.c.seq).where(self.pending(), *which).order_by(changes.c.seq)
                due: dict[str, int] = dict(db.execute(waiting.limit(self._index.batch[0])).all())
                if due:
                    self._note_progress(db, [due[note_id] for note_id in self._take(db, list(due))])
                elif not which:
                    self.caught_up = True
            return bool(due)

    def rewrite(self, chosen: Callable[[], list[str]]) -> None:
        """Index these notes again as they are, a batch at a time."""
        self.step()
        due = chosen()
        while due:
            with self._turn(), self._catalog.read() as db:
                del due[: len(self._take(db, due[: self._index.batch[0]]))]

    def close(self) -> None:
        with self._lock:
            self._index.close()

    def _last_change(self) -> int:
        """Asked after an index has read its cursor, which another hub that shares it may move at any time."""
        with self._catalog.read() as db:
            return db.scalar(select(func.max(changes.c.seq))) or 0

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """A plain lock could be taken again and again by the thread that has just let go, while a search waits."""
        with self._queue:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _take(self, db: Connection, note_ids: list[str]) -> list[str]:
        """As many of the first notes as make a batch."""
        taken, documents, room = [], list[Document](), self._index.batch[1]
        for note_id, made in self._documents(db, note_ids):
            taken.append(note_id)
            documents += made
            room -= sum(len(document.text) for document in made)
            if room <= 0:
                break
        self._index.replace(taken, documents)
        return taken

    def _documents(self, db: Connection, note_ids: list[str]) -> Iterator[tuple[str, list[Document]]]:
        entries = live_entries(db, note_ids) if note_ids else {}
        sources = [entry.artifact.id for entry in entries.values() if entry.artifact]
        readers = named_readers(db, sources) if sources else {}
        job_ids = {entry.job_id for entry in entries.values() if entry.job_id}
        titles = (
            dict(db.execute(select(jobs.c.id, jobs.c.title).where(jobs.c.id.in_(job_ids))).all()) if job_ids else {}
        )
        for note_id in note_ids:
            entry = entries.get(note_id)
            # A file that does not open has changed, and the change that says so is on its way.
            if entry and (note := open_entry(self._files, entry)):
                named = readers[entry.artifact.id] if entry.artifact else []
                yield note_id, list(documents_of(entry, note, named, titles.get(entry.job_id)))
            else:
                yield note_id, []

    def _note_progress(self, db: Connection, taken: Collection[int]) -> None:
        cursor, ahead = self._position
        ahead = ahead.union(taken)
        self._position = (cursor, ahead)
        first_waiting = db.scalar(select(func.min(changes.c.seq)).where(self.pending()))
        reached = max(ahead) if first_waiting is None else first_waiting - 1
        if reached > cursor:
            self._index.advance(reached)
            self._position = (reached, frozenset(seq for seq in ahead if seq > reached))
