"""The filters of listing and search, as conditions on `artifacts`. None of them checks access.

An inner artifact has a type of its own. For every other filter, the outermost artifact answers for it.
"""

import math
import operator
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, and_, exists, func, literal, or_, select

from ingest.families import IS_CURRENT, IS_OUTERMOST
from ingest.jobs.tables import jobs
from ingest.tables import artifact_metadata, artifact_tags, artifacts
from sheaf.models import Filters

# Up to this many artifacts are quicker to name than to look for among all.
FEW_ARTIFACTS = 500

_COMPARISONS = {"": operator.eq, "from": operator.ge, "to": operator.le}
_OUTERMOST = artifacts.alias("outermost")
_LATEST = jobs.alias("latest")


def _latest_job(*which: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(_LATEST.c.id == artifacts.c.job_id, *which).correlate(artifacts)


# No text of it is served. An archive has none of its own, and needs only its job to end.
IS_UNREAD = and_(
    IS_CURRENT,
    artifacts.c.served_job_id.is_(None),
    ~_latest_job(_LATEST.c.reader == "archive", _LATEST.c.turn.is_(None)),
)


def has_status(status: str) -> ColumnElement[bool]:
    return IS_UNREAD if status == "unread" else _latest_job(_LATEST.c.status == status)


def _readings(value: object) -> Iterator[tuple[str, object]]:
    """What a filter's value is as each type that it can be read as."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    yield "string", text
    if text in ("true", "false"):
        yield "boolean", text == "true"
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            yield "number", number


def _on_metadata(table: FromClause, filters: Filters) -> Iterator[ColumnElement[bool]]:
    rows = dict[str, FromClause]()
    for name, value in filters.meta.items():
        key, _, bound = name.partition(".")
        if (row := rows.get(key)) is None:
            row = rows[key] = artifact_metadata.alias()
            yield row.c.artifact_id == table.c.id
        # The key is repeated so that each type's own index can serve.
        yield or_(
            *(
                (row.c.key == key) & _COMPARISONS[bound](row.c[column], literal(reading))
                for column, reading in _readings(value)
            )
        )


def _on_outermost(table: FromClause, filters: Filters) -> list[ColumnElement[bool]]:
    """They join in the tables of tags and metadata, with one row of each at most."""
    found = list(_on_metadata(table, filters))
    if path := filters.path:
        # "0" follows "/", so this range holds the folder.
        found += [table.c.path >= path, table.c.path < path + "0", (table.c.path == path) | (table.c.path > path + "/")]
    if filters.tag:
        found += [artifact_tags.c.artifact_id == table.c.id, artifact_tags.c.tag == filters.tag]
    return found + within_times(table.c.created_at, filters)


def within_times(moment: ColumnElement[Any], filters: Filters) -> list[ColumnElement[bool]]:
    bounds = ((operator.ge, filters.created_from), (operator.le, filters.created_to))
    return [compare(moment, bound) for compare, bound in bounds if bound]


def _on_itself(filters: Filters) -> list[ColumnElement[bool]]:
    wanted = {"collection_id": filters.collection_id, "media_type": filters.media_type and filters.media_type.lower()}
    return [artifacts.c[name] == value for name, value in wanted.items() if value]


def matching(filters: Filters) -> list[ColumnElement[bool]]:
    """For testing artifacts one by one. Which versions count is left to the caller."""
    found = _on_itself(filters)
    if outer := _on_outermost(_OUTERMOST, filters):
        is_its = _OUTERMOST.c.id == func.coalesce(artifacts.c.root_id, artifacts.c.id)
        found.append(exists().where(is_its, *outer).correlate(artifacts))
    return found


def can_name_matches(filters: Filters) -> bool:
    """Whether they ask for more than a collection."""
    return bool(
        filters.path or filters.media_type or filters.tag or filters.meta or filters.created_from or filters.created_to
    )


def name_matches(db: Connection, filters: Filters, most: int | None = FEW_ARTIFACTS) -> list[str] | None:
    """Ids such that whatever matches is one of them, or lies inside one. None if it would take `most` or more."""
    if not can_name_matches(filters):
        return None
    outer = _on_outermost(artifacts, filters)
    wanted = [*outer, IS_OUTERMOST] if outer else _on_itself(filters.model_copy(update={"collection_id": None}))
    if filters.collection_id:
        # As a sum, or the planner would go by the collection's index, which is seldom the narrowest.
        wanted.append(artifacts.c.collection_id + "" == filters.collection_id)
    found = list(db.scalars(select(artifacts.c.id).where(*wanted).limit(most)))
    return None if len(found) == most else found
