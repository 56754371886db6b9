"""The one gate. Whatever shows a note's text, title, edges or existence asks here, and keeps no answer."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, and_, exists, false, or_, select, true

from hub.coordination.access import may_see_task
from hub.memory import derived
from hub.memory.files import NoteFiles
from hub.memory.format import InvalidNote
from ingest.access import SHARED, Principal, direct, may_read_artifact
from ingest.catalog import fetch_all
from ingest.catalog.schema import NoteState, artifacts, notes, tasks
from ingest.records import ArtifactRecord
from sheaf.models import Note, NoteSource, Scope

# In the catalog, in place of a derived note's own visibility.
BY_MANIFEST = "manifest"

# A node of this shape is something that the hub guards. Any other is only a name, which a note's reader may see.
_GUARDED = re.compile(r"(?:note:mem|artifact:art|task:task)_[0-9a-f]{32}")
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


def ids_among(nodes: Iterable[str], kind: str) -> list[str]:
    return [node.removeprefix(f"{kind}:") for node in nodes if node.startswith(f"{kind}:")]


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
        note = files.read(entry.path, entry.id, entry.recorded_at)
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
                yield self._without_hidden_links(db, principal, note)

    def visible(self, db: Connection, principal: Principal, nodes: Collection[str]) -> set[str]:
        """Those of the graph's nodes that the principal may know of."""
        guarded = {node for node in nodes if _GUARDED.fullmatch(node)}
        visible = set(nodes) - guarded
        visible |= {f"note:{note_id}" for note_id in self.admit(db, principal, ids_among(guarded, "note"))}
        for kind, table, allowed in (("artifact", artifacts, may_read_artifact), ("task", tasks, may_see_task)):
            if wanted := ids_among(guarded, kind):
                readable = db.scalars(select(table.c.id).where(table.c.id.in_(wanted), allowed(principal)))
                visible |= {f"{kind}:{identifier}" for identifier in readable}
        return visible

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

    def _without_hidden_links(self, db: Connection, principal: Principal, note: Note) -> Note:
        """An edge to something unreadable is left out here too. The author, who wrote it, is shown the note whole."""
        corrected, task = f"note:{note.supersedes}", f"task:{note.source.task_id}"
        targets = {*filter(_GUARDED.fullmatch, (corrected, task, *(relation.target for relation in note.relations)))}
        if (
            not targets
            or note.author == principal.subject
            or not (hidden := targets - self.visible(db, principal, targets))
        ):
            return note
        shown = {
            "relations": [relation for relation in note.relations if relation.target not in hidden],
            "supersedes": None if corrected in hidden else note.supersedes,
            "source": NoteSource(kind=note.source.kind) if task in hidden else note.source,
        }
        return note.model_copy(update=shown)
