"""The one gate. Whatever shows a note's text, title, edges or existence asks here, and keeps no answer.

It decides from the catalog. The files are read after that transaction has ended, since a bucket may be slow.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, Executable, and_, bindparam, false, select, true

from hub.coordination.access import may_see_task
from hub.coordination.tables import tasks
from hub.memory.files import NoteFiles
from hub.memory.format import InvalidNote
from hub.memory.pages import derived
from hub.memory.pages.derived import Origin
from hub.memory.tables import NoteState, notes
from ingest.access import Principal, may_read, may_read_artifact
from ingest.acls import artifact_acls
from ingest.catalog import Catalog
from ingest.jobs.tables import jobs
from ingest.tables import artifacts
from sheaf.models import Note, NoteSource, Scope

# In the catalog, in place of a derived note's own visibility.
BY_MANIFEST = "manifest"

# A node of this shape is something that the hub guards. Any other is only a name, which a note's reader may see.
_GUARDED = re.compile(r"(?:note:mem|artifact:art|task:task)_[0-9a-f]{32}")
_CORRECTED, _SOURCE = notes.alias(), artifacts.alias()
_LIVE = and_(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None))


@dataclass(frozen=True, slots=True)
class Entry:
    """What the catalog says of a stored note. A derived one has its source's visibility."""

    id: str
    path: str
    author: str
    visibility: str
    recorded_at: datetime
    origin: Origin | None
    # That of its source, if it has been changed.
    new_name: str | None


@dataclass(frozen=True, slots=True)
class Source:
    """An artifact, with one of its jobs."""

    job_id: str
    recorded_at: datetime
    running: bool
    artifact_id: str
    owner: str
    sha256: str
    filename: str | None
    parent_id: str | None
    collection_id: str | None
    path: str | None
    version: int
    superseded_by: str | None
    renamed: bool


# The questions are kept, since they take longer to build than to ask. Their answers never are.
@lru_cache(maxsize=1024)
def may_read_text(principal: Principal, running_too: bool = False) -> ColumnElement[bool]:
    """A condition on `jobs` joined with `artifacts`: the job's text is served, and its source is readable."""
    is_served = artifacts.c.served_job_id == jobs.c.id
    if running_too:
        is_served |= artifacts.c.served_job_id.is_(None) & jobs.c.turn.is_not(None)
    return is_served & may_read_artifact(principal)


@lru_cache(maxsize=1024)
def may_read_note(principal: Principal, running_too: bool = False) -> ColumnElement[bool]:
    """A condition on `notes`. Lists use it to find their candidates, and then pass those through `Gate`."""
    source = select(1).join_from(jobs, artifacts).where(jobs.c.id == notes.c.job_id)
    by_manifest = source.where(may_read_text(principal, running_too)).correlate(notes).exists()
    is_admin = principal.has(Scope.MEMORY_ADMIN)
    by_itself = may_read(principal, notes.c.author, notes.c.id, is_admin=is_admin)
    authored = notes.c.artifact_id.is_(None) & (by_itself if is_admin or principal.has(Scope.MEMORY_READ) else false())
    # `IS TRUE` keeps the planner from driving a query by this condition, where an ordered index serves better.
    return and_(_LIVE, authored | by_manifest).self_group().is_(true())


@lru_cache(maxsize=1024)
def _sources(principal: Principal, running_too: bool, *only: ColumnElement[bool]) -> Executable:
    columns = (
        jobs.c.id,
        jobs.c.updated_at,
        jobs.c.turn.is_not(None),
        *artifacts.c["id", "owner", "sha256", "filename", "parent_id"],
        *artifacts.c["collection_id", "path", "version", "superseded_by", "renamed"],
    )
    chosen = jobs.c.id.in_(bindparam("ids", expanding=True))
    return select(*columns).join_from(jobs, artifacts).where(chosen, may_read_text(principal, running_too), *only)


def admit_jobs(
    db: Connection,
    principal: Principal,
    job_ids: Collection[str],
    running_too: bool = False,
    only: Sequence[ColumnElement[bool]] = (),
) -> dict[str, Source]:
    """Those of the jobs whose pages the principal may read, by the catalog as it is now."""
    found = db.execute(_sources(principal, running_too, *only), {"ids": list(job_ids)}) if job_ids else ()
    return {row[0]: Source(*row) for row in found}


def admit_notes(
    db: Connection,
    principal: Principal,
    note_ids: Collection[str],
    running_too: bool = False,
    only: Sequence[ColumnElement[bool]] = (),
) -> dict[str, Entry]:
    """Those of the notes that the principal may read, by the catalog as it is now."""
    return live_entries(db, note_ids, may_read_note(principal, running_too), *only)


def live_entries(db: Connection, note_ids: Collection[str], *only: ColumnElement[bool]) -> dict[str, Entry]:
    """This checks no access by itself. The indexes use it, since they see everything."""
    if not note_ids:
        return {}
    columns = (
        *notes.c["id", "path", "author", "visibility", "recorded_at", "artifact_id"],
        *_SOURCE.c["sha256", "filename", "renamed"],
    )
    query = select(*columns).outerjoin_from(notes, _SOURCE, _SOURCE.c.id == notes.c.artifact_id)
    rows = db.execute(query.where(notes.c.id.in_(note_ids), _LIVE, *only)).all()
    acls = artifact_acls(db, {row.artifact_id for row in rows} - {None})
    entries = {}
    for row in rows:
        origin = Origin(row.artifact_id, row.author, row.sha256) if row.artifact_id else None
        visibility = acls[row.artifact_id].visibility if origin else row.visibility
        new_name = row.filename if row.renamed else None
        entries[row.id] = Entry(row.id, row.path, row.author, visibility, row.recorded_at, origin, new_name)
    return entries


def open_entry(files: NoteFiles, entry: Entry) -> Note | None:
    """None if the file has changed in a way that the catalog has yet to hear of, and that may bear on access."""
    try:
        note = files.read(entry.path, entry.id, entry.recorded_at)
    except InvalidNote:
        return None
    if note.id != entry.id:
        return None
    if entry.origin:
        note = derived.renamed(note, entry.new_name) if entry.new_name else note
        return derived.bound_to(note, entry.origin, entry.visibility)
    if derived.is_marked(note) or (note.author, note.visibility) != (entry.author, entry.visibility):
        return None
    return note


def ids_among(nodes: Iterable[str], kind: str) -> list[str]:
    return [node.removeprefix(f"{kind}:") for node in nodes if node.startswith(f"{kind}:")]


def visible_nodes(db: Connection, principal: Principal, nodes: Collection[str]) -> set[str]:
    """Those of the graph's nodes that the principal may know of."""
    guarded = {node for node in nodes if _GUARDED.fullmatch(node)}
    visible = set(nodes) - guarded
    for kind, table, allowed in (
        ("note", notes, may_read_note),
        ("artifact", artifacts, may_read_artifact),
        ("task", tasks, may_see_task),
    ):
        if wanted := ids_among(guarded, kind):
            readable = db.scalars(select(table.c.id).where(table.c.id.in_(wanted), allowed(principal)))
            visible |= {f"{kind}:{identifier}" for identifier in readable}
    return visible


def successors(db: Connection, principal: Principal, note_ids: Collection[str]) -> dict[str, str]:
    """For each note that its author has corrected, the latest correction that the principal may read."""
    if not note_ids:
        return {}
    old = _CORRECTED
    corrections = db.execute(
        select(notes.c.supersedes, notes.c.id)
        .join(old, and_(old.c.id == notes.c.supersedes, old.c.author == notes.c.author, old.c.id != notes.c.id))
        .where(notes.c.supersedes.in_(note_ids), old.c.artifact_id.is_(None), may_read_note(principal))
        .order_by(notes.c.recorded_at)
    )
    return {row.supersedes: row.id for row in corrections}


class Gate:
    def __init__(self, catalog: Catalog, files: NoteFiles) -> None:
        self._catalog = catalog
        self._files = files

    def read(self, principal: Principal, note_ids: Sequence[str], running_too: bool = False) -> Iterator[Note]:
        """The readable notes, in the order given. Each file is read only when its note is asked for."""
        with self._catalog.read() as db:
            admitted = admit_notes(db, principal, note_ids, running_too)
        for note_id in note_ids:
            if note_id in admitted and (note := open_entry(self._files, admitted[note_id])):
                yield self._without_hidden_links(principal, note)

    def _without_hidden_links(self, principal: Principal, note: Note) -> Note:
        """An edge to something unreadable is left out here too. The author, who wrote it, is shown the note whole."""
        corrected, task = f"note:{note.supersedes}", f"task:{note.source.task_id}"
        targets = {*filter(_GUARDED.fullmatch, (corrected, task, *(relation.target for relation in note.relations)))}
        if not targets or note.author == principal.subject:
            return note
        with self._catalog.read() as db:
            hidden = targets - visible_nodes(db, principal, targets)
        shown = {
            "relations": [relation for relation in note.relations if relation.target not in hidden],
            "supersedes": None if corrected in hidden else note.supersedes,
            "source": NoteSource(kind=note.source.kind) if task in hidden else note.source,
        }
        return note.model_copy(update=shown)
