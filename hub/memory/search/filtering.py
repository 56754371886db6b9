"""A search's filters as conditions for the gate, since the index knows neither paths nor metadata."""

from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, and_, exists, false, func, select, true

from hub.memory.pages import derived
from hub.memory.registry import tag_facet
from hub.memory.tables import facets, notes
from ingest.access import Principal, may_read_artifact
from ingest.families import IS_SEARCHED
from ingest.filters import IS_UNREAD, matching, name_matches, unindexed, within_times
from ingest.jobs.tables import jobs
from ingest.tables import artifacts
from sheaf.models import Filters, NoteType
from sheaf.models.notes import SearchQuery


def may_find_notes(query: SearchQuery) -> bool:
    """An authored note has tags and a time, and nothing else that these filters ask for."""
    return not (query.collection_id or query.path or query.media_type or query.meta)


def on_notes(query: SearchQuery) -> list[ColumnElement[bool]]:
    return within_times(notes.c.recorded_at, query) if may_find_notes(query) else [false()]


def on_documents(query: SearchQuery) -> list[ColumnElement[bool]]:
    """On `jobs` joined with `artifacts`. Whoever names an artifact means that version."""
    found = _on_documents(query.model_dump_json(include=set(Filters.model_fields)))
    return found if query.include_superseded or query.artifact_id else [*found, IS_SEARCHED]


# Conditions take longer to build than to ask, and agents ask many questions with the same filters.
@lru_cache(maxsize=256)
def _on_documents(as_json: str) -> list[ColumnElement[bool]]:
    filters = Filters.model_validate_json(as_json)
    found = matching(filters.model_copy(update={"tag": None}))
    if filters.tag and filters.tag != derived.TAG:
        of_note = exists().where(
            notes.c.job_id == jobs.c.id, facets.c.note_id == notes.c.id, facets.c.facet == tag_facet(filters.tag)
        )
        found.append(and_(*matching(Filters(tag=filters.tag))) | of_note.correlate(jobs))
    return found


def count_unread(db: Connection, principal: Principal, query: SearchQuery) -> int:
    """The readable artifacts within the filters that have no text to search."""
    if query.project or query.type not in (None, NoteType.OBSERVATION):
        return 0
    wanted = [IS_UNREAD, may_read_artifact(principal), *matching(query)]
    if (few := name_matches(db, query)) is not None:
        # `IS TRUE` keeps the planner from going through all that is unread, where these few are enough.
        wanted = [and_(*wanted).self_group().is_(true()), artifacts.c.id.in_(few) | artifacts.c.root_id.in_(few)]
    wanted += [unindexed(artifacts.c.owner) == query.author] if query.author else []
    if query.artifact_id:
        wanted.append(
            (artifacts.c.id == query.artifact_id) | artifacts.c.ancestors.contains(query.artifact_id, autoescape=True)
        )
    return db.execute(select(func.count()).select_from(artifacts).where(*wanted)).scalar_one()
