"""The one way to signal a change: a row that is written in the transaction that makes the change.

Whoever must see every change, as an index or an event stream must, keeps a cursor and reads the rows past it. Whoever
only waits for one, as a request for a job's end does, listens for its type, and then looks at the catalog.

A row's `position` is its place in the order in which rows became visible. In SQLite, where writers take turns, it is
given at once. In PostgreSQL a later row can commit before an earlier one, and a cursor would skip that. So rows are
written without a position there, and `number` gives positions to those that have committed.
"""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, exists, func, select

from ingest.catalog.schema import outbox
from ingest.clock import Clock
from ingest.correlation import correlation_id
from ingest.threads import Signal

# The changes that only the hub's own parts follow. Every other type is an event, which callers may hear.
NOTE_CHANGED, PAGES_CHANGED, UNIT_QUEUED = "note.changed", "pages.changed", "unit.queued"
WEBHOOK_MADE, POST_QUEUED = "webhook.made", "post.queued"
# What can be listened for besides a type: this hub has committed rows, and more rows have a position.
WRITTEN, NUMBERED = "written", "numbered"

_LAST_POSITION = select(func.coalesce(func.max(outbox.c.position), 0))
_INSERT = outbox.insert()
_INSERT_NUMBERED = outbox.insert().values(position=_LAST_POSITION.scalar_subquery() + 1)


@dataclass(frozen=True, slots=True)
class Change:
    type: str
    # The id of what has changed.
    subject: str
    # For `PAGES_CHANGED`, which pages of the job. Without them it is all.
    first_page: int | None = None
    last_page: int | None = None
    fields: dict[str, object] = field(default_factory=dict)


def topic(kind: str, subject: str) -> str:
    """What to listen for, to hear of one type of change to one thing."""
    return f"{kind} {subject}"


def last_position(db: Connection) -> int:
    return int(db.execute(_LAST_POSITION).scalar_one())


def number(db: Connection) -> None:
    """One transaction at a time may do this."""
    place = _LAST_POSITION.correlate(None).scalar_subquery() + func.row_number().over(order_by=outbox.c.id)
    due = select(outbox.c.id, place.label("place")).where(outbox.c.position.is_(None)).subquery()
    db.execute(outbox.update().where(outbox.c.id == due.c.id).values(position=due.c.place))


def prune(db: Connection, before: datetime) -> None:
    """The latest word on each note and each range of pages stays, so that following from the start builds an index."""
    later = outbox.alias()
    covers = later.c.first_page.is_(None) | (
        (later.c.first_page <= outbox.c.first_page) & (later.c.last_page >= outbox.c.last_page)
    )
    outdated = exists().where(
        later.c.subject == outbox.c.subject, later.c.type == outbox.c.type, later.c.position > outbox.c.position, covers
    )
    needless = outbox.c.type.not_in([NOTE_CHANGED, PAGES_CHANGED]) | outdated
    # The last row stays too, or its position would be given again.
    db.execute(outbox.delete().where(outbox.c.at < before, outbox.c.position < last_position(db), needless))


class Outbox:
    """This process's end of the outbox."""

    def __init__(self, numbers_at_once: bool, clock: Clock) -> None:
        self.hub_id = f"hub_{secrets.token_hex(16)}"
        self.numbers_at_once = numbers_at_once
        self._clock = clock
        self._signal = Signal()

    @property
    def closed(self) -> bool:
        return self._signal.closed

    def close(self) -> None:
        """The hub is stopping, so whoever listens is woken, now and from now on."""
        self._signal.close()

    def listen(self, *topics: str) -> AbstractContextManager[asyncio.Event]:
        """Listen first and then look, and no change can slip between the two."""
        return self._signal.listen(*topics)

    def write(self, db: Connection, changes: Sequence[Change]) -> None:
        shared = {"at": self._clock(), "hub": self.hub_id, "correlation_id": correlation_id.get() or None}
        rows = [
            {"type": it.type, "subject": it.subject, "first_page": it.first_page, "last_page": it.last_page}
            | {"fields": it.fields, "event_id": f"evt_{secrets.token_hex(16)}", **shared}
            for it in changes
        ]
        db.execute(_INSERT_NUMBERED if self.numbers_at_once else _INSERT, rows)

    def wake(self, changes: Iterable[Change], *also: str) -> None:
        for name in {*also, *(name for it in changes for name in (it.type, topic(it.type, it.subject)))}:
            self._signal.fire(name)
