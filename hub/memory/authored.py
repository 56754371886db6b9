"""The notes that agents write: once, verbatim, and never changed."""

import hashlib
from typing import Any

from sqlalchemy import Connection, Row, select

from hub.coordination.access import is_party
from hub.coordination.tables import tasks
from hub.memory.files import NoteFiles
from hub.memory.format import NO_ID
from hub.memory.gate import admit_notes
from hub.memory.pages import derived
from hub.memory.registry import Registry, interrupted
from hub.memory.tables import NoteState, notes, receipts
from hub.outbound.posts import withdraw
from hub.outbound.tables import posts
from ingest.access import PRIVATE, Principal, not_found
from ingest.catalog import Catalog, audit, for_update, lock, new_id
from ingest.clock import Clock
from ingest.space import Space, no_room
from ingest.threads import Locks
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Note, NoteReceipt, NoteRequest, NoteSource, Scope
from sheaf.models.notes import MAX_BODY_BYTES


def _refuse(field: str, message: str) -> SheafError:
    return SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": field})


def _receipt(note: Note | Row[*tuple[Any, ...]]) -> NoteReceipt:
    return NoteReceipt(id=note.id, author=note.author, visibility=note.visibility, recorded_at=note.recorded_at)


def _digest(request: NoteRequest) -> str:
    """Two pushes of one note are the same request, even if it was edited or addressed anew in between."""
    said = request.origin.note_id if request.origin else request.model_dump_json(exclude_defaults=True)
    return hashlib.sha256(said.encode()).hexdigest()


class Authored:
    def __init__(self, catalog: Catalog, files: NoteFiles, registry: Registry, space: Space, clock: Clock) -> None:
        self._space = space
        self._catalog = catalog
        self._files = files
        self._registry = registry
        self._clock = clock
        self._locks = Locks()

    def write(
        self, principal: Principal, request: NoteRequest, key: str, kind: str = "api"
    ) -> tuple[NoteReceipt, bool]:
        """The receipt, and whether the note is new."""
        principal.require(Scope.MEMORY_WRITE)
        if request.visibility != PRIVATE:
            principal.require(Scope.MEMORY_SHARE)
        if len(request.body.encode()) > MAX_BODY_BYTES:
            raise SheafError(
                ErrorCode.REQUEST_TOO_LARGE,
                f"A note's body holds {MAX_BODY_BYTES:,} bytes at most. Split it, or upload it as an artifact.",
                {"fieldPath": "body", "limit": MAX_BODY_BYTES},
            )
        if derived.is_marked(request):
            raise _refuse(
                "tags" if derived.TAG in request.tags else "relations",
                f"The tag {derived.TAG} and the relation {derived.RELATION} are reserved for derived text.",
            )
        return self.record(principal.subject, request, key, NoteSource(kind=kind, task_id=request.task_id))

    def record(self, author: str, request: NoteRequest, key: str, source: NoteSource) -> tuple[NoteReceipt, bool]:
        """Write a note on its author's behalf. The same key and request again give the first note."""
        digest = _digest(request)
        fields = {name: value for name, value in request if name != "task_id"}
        keyed = (receipts.c.subject == author) & (receipts.c.key == key)
        with self._locks.of((author, key)):
            # An attempt that failed half way, and was never acknowledged.
            self._registry.discard(
                notes.c.id.in_(select(receipts.c.note_id).where(keyed)) & (notes.c.state == NoteState.UNSETTLED)
            )
            has_room = len(request.body) <= self._space.free()
            with self._catalog.write() as db:
                lock(db, "idempotency key", author, key)
                earlier = db.execute(
                    select(*notes.c["id", "author", "visibility", "recorded_at", "state"], receipts.c.digest)
                    .join_from(receipts, notes)
                    .where(keyed)
                ).first()
                if earlier and earlier.state == NoteState.UNSETTLED:
                    # Another hub has begun it just now.
                    raise interrupted()
                if earlier and earlier.digest == digest:
                    return _receipt(earlier), False
                if earlier:
                    raise SheafError(
                        ErrorCode.IDEMPOTENCY_CONFLICT,
                        "You have used this Idempotency-Key for another note. Use a new one.",
                    )
                if not has_room:
                    raise no_room()
                note = Note(**fields, id=new_id("mem"), author=author, recorded_at=self._clock(), source=source)
                self._check_references(db, note)
                self._registry.intend(db, note)
                db.execute(receipts.insert(), {"subject": author, "key": key, "digest": digest, "note_id": note.id})
            stamp = self._files.write(note)
            with self._catalog.write() as db:
                is_stored = self._registry.fulfil(db, note, stamp, is_derived=False)
            if not is_stored:
                self._registry.abandon([note.id])
                raise interrupted()
        return _receipt(note), True

    def trash(self, principal: Principal, note_id: str) -> None:
        with self._catalog.write() as db:
            note = self._managed(db, principal, note_id, locked=True)
            if note.trashed_at:
                raise not_found("note")
            withdraw(db, posts.c.owner == note.author, posts.c.subject == note_id)
            self._registry.update(db, notes.c.id == note_id, trashed_at=self._clock())
            audit.record(db, self._clock(), principal.subject, "note.trash", note_id)

    def restore(self, principal: Principal, note_id: str) -> NoteReceipt:
        with self._catalog.read() as db:
            note = self._managed(db, principal, note_id)
        if note.state != NoteState.STORED or self._files.id_in(note.path) not in (note_id, NO_ID):
            raise SheafError(
                ErrorCode.STATE_CONFLICT,
                "The note's file is gone or invalid, so it cannot be restored. The operator can put it back.",
            )
        with self._catalog.write() as db:
            note = self._managed(db, principal, note_id, locked=True)
            self._registry.update(db, notes.c.id == note_id, trashed_at=None)
            audit.record(db, self._clock(), principal.subject, "note.restore", note_id)
            return _receipt(note)

    def _check_references(self, db: Connection, note: Note) -> None:
        own = select(1).where(
            notes.c.id == note.supersedes, notes.c.author == note.author, notes.c.artifact_id.is_(None)
        )
        if note.supersedes and not db.scalar(own.where(notes.c.state == NoteState.STORED)):
            raise _refuse("supersedes", "You have written no such note, and a note supersedes only its author's own.")
        task_id = note.source.task_id
        if task_id and not db.scalar(select(1).where(tasks.c.id == task_id, is_party(note.author))):
            raise _refuse("taskId", "You are neither the sender nor the recipient of such a task.")

    def _managed(
        self, db: Connection, principal: Principal, note_id: str, locked: bool = False
    ) -> Row[*tuple[Any, ...]]:
        principal.require(Scope.MEMORY_WRITE, Scope.MEMORY_ADMIN)
        query = select(notes).where(notes.c.id == note_id, notes.c.state != NoteState.UNSETTLED)
        note = db.execute(for_update(query) if locked else query).first()
        if note and not note.artifact_id and (note.author == principal.subject or principal.has(Scope.MEMORY_ADMIN)):
            return note
        if note is None or not admit_notes(db, principal, [note_id]):
            raise not_found("note")
        if note.artifact_id:
            raise SheafError(
                ErrorCode.STATE_CONFLICT, "A derived note follows its source. Delete the artifact, or purge its job."
            )
        raise SheafError(ErrorCode.SCOPE_DENIED, "Only the note's author, or a token with memory.admin, may do this.")
