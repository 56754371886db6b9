"""Holding the files against the catalog. It is safe beside a running hub, and mends nothing."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, exists, select

from hub.memory import derived
from hub.memory.format import NO_ID, InvalidNote
from hub.memory.search.keyword import inventory
from hub.stores import Stores
from ingest.blobs import name_of, note_condition, wanted_digests
from ingest.catalog import fact
from ingest.catalog.schema import NoteState, artifacts, changes, condemned, notes, pages, receipts, rejects

_REBUILD = "`sheaf reindex` rebuilds it."


@dataclass(frozen=True, order=True)
class Finding:
    kind: str
    name: str
    problem: str
    detail: str


class Check:
    def __init__(self, stores: Stores, deep: bool) -> None:
        self._state = stores.state
        self._catalog = stores.catalog
        self._deep = deep
        self._blobs = stores.blobs
        self._files = stores.files
        self._shared = stores.shared

    def run(self) -> list[Finding]:
        if damage := list(self.of_catalog()):
            return damage
        if self._deep:
            self._hash_blobs()
        found = self._look()
        if found and (self._shared or self._state.is_in_use()):
            # The catalog and the files are not seen in one instant, so what is only on its way is given time.
            time.sleep(1)
            found &= self._look()
        return sorted(found)

    def _look(self) -> set[Finding]:
        with self._catalog.read() as db:
            return {*self._of_blobs(db), *self._of_notes(db), *self._of_index(db)}

    def of_catalog(self) -> Iterator[Finding]:
        if verdict := self._catalog.database.damage(self._deep):
            yield Finding("catalog", self._state.catalog.name, "corrupt", f"{verdict}. Restore a backup.")

    def _hash_blobs(self) -> None:
        """The one thing that a check writes. From then on the hub refuses a corrupt blob, and asks for its bytes."""
        with self._catalog.read() as db:
            sizes = dict(db.execute(select(artifacts.c.sha256, artifacts.c.size)).all())
        for digest, size in sizes.items():
            if (blob := self._blobs.stat(digest)) is None:
                continue
            try:
                with self._blobs.open(digest) as file:
                    try:
                        sound = hashlib.file_digest(file, "sha256").hexdigest() == digest
                    except OSError:
                        sound = False
            except FileNotFoundError:
                continue
            if bool(self._blobs.whole(self._catalog, digest, size)) != sound:
                with self._catalog.write() as db:
                    note_condition(db, digest, None if sound else blob.version)

    def _of_blobs(self, db: Connection) -> Iterator[Finding]:
        for artifact_id, digest, size in db.execute(select(artifacts.c.id, artifacts.c.sha256, artifacts.c.size)).all():
            if not self._blobs.whole(self._catalog, digest, size):
                problem = "corrupt" if self._blobs.stat(digest) else "missing"
                yield Finding("blob", digest, problem, f"It is that of {artifact_id}. Upload the same file again.")
        accounted_for = {name_of(digest) for digest in (*wanted_digests(db), *db.scalars(select(condemned)))}
        for name in {name for name, _ in self._blobs.names()} - accounted_for:
            remedy = "`sheaf gc` removes it." if name == name_of(Path(name).name) else "The hub did not put it there."
            yield Finding("blob", Path(name).name, "orphaned", f"No artifact has it. {remedy}")

    def _of_notes(self, db: Connection) -> Iterator[Finding]:
        acknowledged = exists().where(receipts.c.note_id == notes.c.id).label("acknowledged")
        rows = {row.id: row for row in db.execute(select(notes, acknowledged))}
        at_path = {row.path: row for row in rows.values()}
        refused = {row.path: row for row in db.execute(select(rejects))}
        present = set()
        for path in self._files.walk():
            row, stamp = at_path.get(path), self._files.stamp(path)
            present.add(row and row.id)
            if path in refused and refused[path].stamp == stamp:
                yield Finding("note", path, "corrupt" if row else "orphaned", refused[path].reason)
            elif row is None or (row.state != NoteState.UNSETTLED and (self._deep or row.stamp != stamp)):
                try:
                    note = self._files.read(path)
                except InvalidNote as error:
                    yield Finding("note", path, "corrupt", str(error))
                    continue
                present.add(note.id)
                if derived.is_marked(note) and note.id not in rows:
                    yield Finding("note", path, "orphaned", "It holds derived text of no artifact here. Delete it.")
                elif row and row.artifact_id:
                    held = set(db.scalars(select(pages.c.page).where(pages.c.note_id == row.id)))
                    if note.id not in (row.id, NO_ID) or held - derived.pages_of(note.body).keys() or "\0" in note.body:
                        yield Finding(
                            "note", path, "corrupt", f"Text is gone. `sheaf derive {row.artifact_id} --retry`"
                        )
        for row in rows.values():
            if row.id not in present and row.state != NoteState.UNSETTLED and not row.trashed_at:
                if row.artifact_id:
                    yield Finding(
                        "note", row.id, "missing", f"`sheaf derive {row.artifact_id} --retry` makes it again."
                    )
                elif row.acknowledged:
                    yield Finding("note", row.id, "missing", "Put its file back, or if that was meant, `sheaf rm` it.")

    def _of_index(self, db: Connection) -> Iterator[Finding]:
        live = set(
            db.scalars(select(notes.c.id).where(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None)))
        )
        held = inventory(self._state.index, fact(db, "id"))
        if held is None:
            # Each hub has an index of its own, and this machine may run none.
            if live and (self._state.index.exists() or not self._shared):
                yield Finding(
                    "index", self._state.index.name, "corrupt" if self._state.index.exists() else "missing", _REBUILD
                )
            return
        cursor, indexed = held
        waiting = set(db.scalars(select(changes.c.note_id).where(changes.c.seq > cursor)))
        for note_id in live - indexed - waiting:
            if not self._has_lost_its_pages(db, note_id):
                yield Finding("index", note_id, "missing", _REBUILD)
        yield from (Finding("index", note_id, "orphaned", _REBUILD) for note_id in indexed - live - waiting)

    def _has_lost_its_pages(self, db: Connection, note_id: str) -> bool:
        """That is a fault of the note, and leaves nothing to index."""
        path = db.scalar(select(notes.c.path).where(notes.c.id == note_id, notes.c.artifact_id.is_not(None)))
        try:
            return path is not None and not derived.pages_of(self._files.read(path).body)
        except InvalidNote:
            return True
