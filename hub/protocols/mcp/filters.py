"""The arguments by which listing and search are narrowed."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import Field

from sheaf import ErrorCode, SheafError, models

Folder = Annotated[str | None, Field(description="A folder or file in a collection.")]
Meta = Annotated[
    dict[str, Any] | None, Field(description='Such as {"kind": "nda", "year.from": 2020, "year.to": 2024}.')
]
Day = Annotated[str | None, Field(description="An ISO date or time.")]


def _moment(name: str, text: str | None, time_of_day: time) -> datetime | None:
    """A bare date stands for that whole day. Without a zone, it is in UTC."""
    if text is None:
        return None
    try:
        is_date = len(text) <= len("2024-12-31")
        moment = datetime.combine(date.fromisoformat(text), time_of_day) if is_date else datetime.fromisoformat(text)
    except ValueError:
        message = f"{name} is a date or a time, such as 2024-12-31 or 2024-12-31T18:00:00Z."
        raise SheafError(ErrorCode.INVALID_REQUEST, message) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def filters_of(
    collection_id: str | None,
    path: str | None,
    media_type: str | None,
    tag: str | None,
    meta: dict[str, Any] | None,
    created_from: str | None,
    created_to: str | None,
    include_superseded: bool,
) -> models.Filters:
    return models.Filters(
        collection_id=collection_id,
        path=path,
        media_type=media_type,
        tag=tag,
        meta=meta or {},
        created_from=_moment("createdFrom", created_from, time.min),
        created_to=_moment("createdTo", created_to, time.max),
        include_superseded=include_superseded,
    )
