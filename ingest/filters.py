"""The filters of listing and search, as conditions on `artifacts`. None of them checks access.

An inner artifact has a type of its own. For every other filter, the outermost artifact answers for it.
"""

import math
import operator
from contextlib import suppress
from itertools import starmap
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Select,
    and_,
    exists,
    func,
    intersect,
    literal,
    or_,
    select,
)

from ingest.families import IS_CURRENT
from ingest.jobs.tables import jobs
from ingest.tables import artifact_metadata, artifact_tags, artifacts
from sheaf.models import Filters

# Up to this many artifacts are quicker to name than to look for among all.
FEW_ARTIFACTS = 500

Ids = Select[str]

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


def _readings(value: object) -> dict[str, object]:
    """A filter's value as each type that it can be read as."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    found: dict[str, object] = {"string": text}
    if text in ("true", "false"):
        found["boolean"] = text == "true"
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            found["number"] = number
    return found


def _with_value(key: str, bounds: dict[str, dict[str, object]]) -> Ids:
    """The key is repeated so that each type's own index can serve."""
    row = artifact_metadata.alias()
    as_each_type = (
        and_(row.c.key == key, *(_COMPARISONS[bound](row.c[kind], literal(it[kind])) for bound, it in bounds.items()))
        for kind in ("string", "number", "boolean")
        if all(kind in it for it in bounds.values())
    )
    return select(row.c.artifact_id).where(or_(*as_each_type))


def _by_attributes(filters: Filters) -> list[Ids]:
    """For the tag and for each key of the metadata, the artifacts that fit."""
    keys = dict[str, dict[str, dict[str, object]]]()
    for name, value in filters.meta.items():
        key, _, bound = name.partition(".")
        keys.setdefault(key, {})[bound] = _readings(value)
    tagged = [select(artifact_tags.c.artifact_id).where(artifact_tags.c.tag == filters.tag)] if filters.tag else []
    return [*tagged, *starmap(_with_value, keys.items())]


def _below(path: str | None, table: FromClause) -> list[ColumnElement[bool]]:
    if not path:
        return []
    # "0" follows "/", so this range holds the folder.
    return [table.c.path >= path, table.c.path < path + "0", (table.c.path == path) | (table.c.path > path + "/")]


def within_times(moment: ColumnElement[Any], filters: Filters) -> list[ColumnElement[bool]]:
    bounds = ((operator.ge, filters.created_from), (operator.le, filters.created_to))
    return [compare(moment, bound) for compare, bound in bounds if bound]


def unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """The same value, by which no planner will find rows. SQLite takes any index of equal values for a narrow one."""
    return column + ""


def _on_outermost(table: FromClause, filters: Filters) -> list[ColumnElement[bool]]:
    fitting = (ids.where(ids.selected_columns[0] == table.c.id) for ids in _by_attributes(filters))
    attributes = [ids.correlate(table).exists() for ids in fitting]
    return [*_below(filters.path, table), *within_times(table.c.created_at, filters), *attributes]


def _on_itself(filters: Filters) -> list[ColumnElement[bool]]:
    wanted = {"collection_id": filters.collection_id, "media_type": filters.media_type and filters.media_type.lower()}
    return [unindexed(artifacts.c[name]) == value for name, value in wanted.items() if value]


def matching(filters: Filters, *, inner_too: bool = True) -> list[ColumnElement[bool]]:
    """For testing artifacts one by one. Which versions count is left to the caller."""
    outer = _on_outermost(_OUTERMOST if inner_too else artifacts, filters)
    if inner_too and outer:
        is_its = _OUTERMOST.c.id == func.coalesce(artifacts.c.root_id, artifacts.c.id)
        outer = [exists().where(is_its, *outer).correlate(artifacts)]
    return _on_itself(filters) + outer


def _each_alone(filters: Filters) -> list[Ids]:
    """For each filter but the collection, the artifacts that fit it, found through an index of its own."""
    within = [unindexed(artifacts.c.collection_id) == filters.collection_id] if filters.collection_id else []
    on_columns = (
        [*_below(filters.path, artifacts), *within] if filters.path else [],
        within_times(artifacts.c.created_at, filters),
        [artifacts.c.media_type == filters.media_type.lower()] if filters.media_type else [],
    )
    return [*(select(artifacts.c.id).where(*each) for each in on_columns if each), *_by_attributes(filters)]


def can_name_matches(filters: Filters) -> bool:
    """Whether they ask for more than a collection."""
    return any((filters.path, filters.media_type, filters.tag, filters.meta, filters.created_from, filters.created_to))


def name_matches(db: Connection, filters: Filters, most: int | None = FEW_ARTIFACTS) -> list[str] | None:
    """Ids such that whatever matches is one of them, or lies inside one.

    With `most`, it looks at no more rows than that for each filter, and gives None if none of them is so narrow.
    """
    each = _each_alone(filters)
    if most is None:
        # A type may be that of an inner artifact alone, so it cannot be asked of the same row as the others.
        untyped = _each_alone(filters.model_copy(update={"media_type": None}))
        return list(db.scalars(intersect(*(untyped or each)))) if each else None
    for ids in each:
        if len(found := db.scalars(ids.limit(most)).all()) < most:
            return list(found)
    return None
