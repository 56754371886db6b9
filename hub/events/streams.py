"""Giving each listening caller the events about what it may see, by the catalog as it is when they are sent."""

from collections import deque
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import ColumnElement, false, select, true

from hub.coordination.access import may_see_task
from hub.events.herald import TYPES
from hub.tokens import Tokens
from ingest.access import Principal, may_read_artifact
from ingest.catalog import Catalog
from ingest.catalog.schema import artifacts, tasks, uploads
from ingest.threads import Signal, offload, wait_at_most
from sheaf.models import HubEvent, Scope

HEARTBEAT_SECONDS = 15
# A listener that falls this far behind is cut off, and so knows that it has missed something.
_BACKLOG = 10_000

Backlog = deque[HubEvent]


def _may_hear_of_artifact(principal: Principal) -> ColumnElement[bool]:
    """Of one in the trash, those hear who could restore it."""
    if not principal.has(Scope.ARTIFACT_READ):
        return false()
    manages = true() if principal.has(Scope.ARTIFACT_ADMIN) else artifacts.c.owner == principal.subject
    return manages | may_read_artifact(principal)


class Streams:
    def __init__(self, catalog: Catalog, tokens: Tokens) -> None:
        self.news = Signal()
        self._catalog = catalog
        self._tokens = tokens
        self._backlogs: dict[int, Backlog] = {}

    def offer(self, event: HubEvent) -> None:
        for backlog in list(self._backlogs.values()):
            backlog.append(event)
        self.news.fire()

    @contextmanager
    def listening(self) -> Iterator[Backlog]:
        backlog = Backlog(maxlen=_BACKLOG)
        self._backlogs[id(backlog)] = backlog
        try:
            yield backlog
        finally:
            del self._backlogs[id(backlog)]

    async def follow(self, token_id: str, backlog: Backlog) -> AsyncGenerator[list[HubEvent], None]:
        """Until the token is revoked or the hub stops. An empty list stands for a while without any event."""
        while not self.news.closed and len(backlog) < _BACKLOG:
            with self.news.listen() as news:
                if not backlog:
                    await wait_at_most(news, HEARTBEAT_SECONDS)
            yield await offload(self._sift, token_id, [backlog.popleft() for _ in range(min(len(backlog), 1000))])

    def _sift(self, token_id: str, events: Sequence[HubEvent]) -> list[HubEvent]:
        principal = self._tokens.confirm(token_id)
        about = [(field := TYPES[event.type][1], getattr(event, field)) for event in events]
        own_uploads = uploads.c.owner == principal.subject if principal.has(Scope.ARTIFACT_WRITE) else false()
        visible = {pair for pair in about if pair[0] == "subject" and principal.has(Scope.TASK_READ)}
        with self._catalog.read() as db:
            for field, table, allowed in (
                ("artifact_id", artifacts, _may_hear_of_artifact(principal)),
                ("task_id", tasks, may_see_task(principal)),
                ("upload_id", uploads, own_uploads),
            ):
                if wanted := {value for name, value in about if name == field}:
                    found = db.scalars(select(table.c.id).where(table.c.id.in_(wanted), allowed))
                    visible |= {(field, identifier) for identifier in found}
        return [event for event, pair in zip(events, about, strict=True) if pair in visible]
