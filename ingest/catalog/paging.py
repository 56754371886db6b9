"""Lists, newest first. A cursor names the last row that the caller saw, so it tells nothing of the others."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Connection, Select, tuple_

from ingest.catalog.columns import from_microseconds, to_microseconds
from sheaf.errors import ErrorCode, SheafError
from sheaf.models._base import Paging

R = TypeVar("R")
S = TypeVar("S", bound=Select[*tuple[Any, ...]])

_CURSOR = re.compile(r"(-?[0-9]{1,18})\.([a-z]+_[0-9a-f]{32})")


@dataclass(frozen=True)
class Listing(Generic[R]):
    rows: list[R]
    next_cursor: str | None


def bad_cursor() -> SheafError:
    return SheafError(ErrorCode.CURSOR_INVALID, "This cursor is not one that you were given here. Start without it.")


def make_cursor(moment: datetime, identifier: str) -> str:
    return f"{to_microseconds(moment)}.{identifier}"


def after_cursor(query: S, cursor: str | None, count: int, by: Sequence[ColumnElement[Any]] = ()) -> S:
    """The next `count` rows, newest first. `by`, or else what is selected, is a time and an id."""
    time, key = by or query.selected_columns
    if cursor:
        match = _CURSOR.fullmatch(cursor)
        if match is None:
            raise bad_cursor()
        try:
            query = query.where(tuple_(time, key) < (from_microseconds(int(match[1])), match[2]))
        except OverflowError:
            raise bad_cursor() from None
    return query.order_by(time.desc(), key.desc()).limit(count)


def newest_first(
    db: Connection, record: Callable[..., R], query: Select[*tuple[Any, ...]], paging: Paging
) -> Listing[R]:
    """`query` selects `created_at` and `id`."""
    columns = query.selected_columns
    rows = db.execute(after_cursor(query, paging.cursor, paging.limit + 1, (columns.created_at, columns.id))).all()
    shown = rows[: paging.limit]
    cursor = make_cursor(shown[-1].created_at, shown[-1].id) if len(rows) > len(shown) else None
    return Listing([record(**row._mapping) for row in shown], cursor)
