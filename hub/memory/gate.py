"""The one gate. Whatever shows a note's text, title, edges or existence asks here, and keeps no answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, and_, exists, false, or_, select, true

from hub.memory import derived
from hub.memory.files import InvalidNote, NoteFiles
from ingest.access import SHARED, Principal, direct, may_read_artifact
from ingest.catalog import fetch_all
from ingest.catalog.schema import NoteState, artifacts, notes
from ingest.records import ArtifactRecord
from sheaf.models import Note, Scope

# In the catalog, in place of a derived note's own visibility.
BY_MANIFEST = "manifest"

_CORRECTED = notes.alias()
_LIVE = and_(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None))


@dataclass(frozen=True, slots=True)
class Entry:
    """What the catalog says of a stored note."""

    id: str
    path: str
    author: str
    visibility: str
    recorded_at: datetime
    job_id: str | None
    artifact: ArtifactRecord | None


# The question is kept, since it takes longer to build than to ask. Its answer never is.
@lru_cache(maxsize=1024)
def may_read_note(principal: Principal) -> ColumnElement[bool]:
    """The rule, as a condition on `notes`. Lists use it to find their candidates, and then pass them through `Gate`."""
    by_manifest = (
        exists()
        .where(artifacts.c.id == notes.c.artifact_id, artifacts.c.served_job_id == notes.c.job_id)
        .where(may_read_artifact(principal))
        .correlate(notes)
    )
    by_itself: ColumnElement[bool]
    if principal.has(Scope.MEMORY_ADMIN):
        by_itself = true()
    elif principal.has(Scope.MEMORY_READ):
        by_itself = or_(
            notes.c.author == principal.subject, notes.c.visibility.in_([SHARED, direct(principal.subject)])
        )
    else:
        by_itself = false()
    # `IS TRUE` keeps the planner from driving a query by this condition, where an ordered index serves better.
    return and_(_LIVE, or_(and_(notes.c.artifact_id.is_(None), by_itself), by_manifest)).self_group().is_(true())


def live_entries(db: Connection, note_ids: Collection[str], *only: ColumnElement[bool]) -> dict[str, Entry]:
    """This checks no access by itself. The indexes use it, since they see everything."""
    columns = notes.c["id", "path", "author", "visibility", "recorded_at", "job_id", "artifact_id"]
    rows = db.execute(select(*columns).where(notes.c.id.in_(note_ids), _LIVE, *only)).all()
    sources = {}
    if wanted := {row.artifact_id for row in rows} - {None}:
        found = fetch_all(db, ArtifactRecord, select(artifacts).where(artifacts.c.id.in_(wanted)))
        sources = {artifact.id: artifact for artifact in found}
    return {
        id_: Entry(id_, path, author, visibility, recorded_at, job_id, sources[source] if source else None)
        for id_, path, author, visibility, recorded_at, job_id, source in rows
    }


def open_entry(files: NoteFiles, entry: Entry) -> Note | None:
    """None if the file has changed in a way that the catalog has yet to hear of, and that may bear on access."""
    try:
        note = files.read(entry.path, entry.recorded_at)
    except InvalidNote:
        return None
    if note.id != entry.id:
        return None
    if entry.artifact:
        return derived.bound_to(note, entry.artifact)
    if derived.is_marked(note) or (note.author, note.visibility) != (entry.author, entry.visibility):
        return None
    return note


class Gate:
    def __init__(self, files: NoteFiles) -> None:
        self._files = files

    def admit(self, db: Connection, principal: Principal, note_ids: Collection[str]) -> dict[str, Entry]:
        """Those of the notes that the principal may read, by the catalog as it is now."""
        return live_entries(db, note_ids, may_read_note(principal)) if note_ids else {}

    def open(self, admitted: Entry) -> Note | None:
        return open_entry(self._files, admitted)

    def read(self, db: Connection, principal: Principal, note_ids: Sequence[str]) -> Iterator[Note]:
        """The readable notes, in the order given. Each file is read only when its note is asked for."""
        admitted = self.admit(db, principal, note_ids)
        for note_id in note_ids:
            if note_id in admitted and (note := self.open(admitted[note_id])):
                yield note

    def successors(self, db: Connection, principal: Principal, note_ids: Collection[str]) -> dict[str, str]:
        """For each note that its author has corrected, the latest correction that the principal may read."""
        old = _CORRECTED
        corrections = db.execute(
            select(notes.c.supersedes, notes.c.id)
            .join(old, and_(old.c.id == notes.c.supersedes, old.c.author == notes.c.author, old.c.id != notes.c.id))
            .where(notes.c.supersedes.in_(note_ids), old.c.artifact_id.is_(None), may_read_note(principal))
            .order_by(notes.c.recorded_at)
        )
        return {row.supersedes: row.id for row in corrections}
