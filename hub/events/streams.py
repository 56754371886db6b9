"""Giving each listening caller the events about what it may see, by the catalog as it is when they are sent."""

import asyncio
from collections.abc import AsyncGenerator
from functools import lru_cache

from sqlalchemy import ColumnElement, exists, false, or_

from hub.auth.tokens import Tokens
from hub.coordination.access import may_see_task
from hub.coordination.tables import tasks
from hub.events.types import events_after, present_position
from ingest.access import Principal, may_manage, may_read_artifact, may_read_collection, may_restore_artifact
from ingest.catalog import Catalog
from ingest.catalog.outbox import NUMBERED
from ingest.catalog.schema import outbox
from ingest.jobs.tables import jobs
from ingest.tables import artifacts, collections
from ingest.threads import offload, wait_at_most
from ingest.uploads.tables import uploads
from sheaf.models import HubEvent, Scope

HEARTBEAT_SECONDS = 15
# Events that come in a burst share one look at the catalog.
_GATHER_SECONDS = 0.02


@lru_cache(maxsize=1024)
def may_hear(principal: Principal) -> ColumnElement[bool]:
    """A condition on `outbox`. Of what is in the trash, those hear who could restore it."""
    subject, heard = outbox.c.subject, [exists().where(tasks.c.id == outbox.c.subject, may_see_task(principal))]
    if principal.has(Scope.ARTIFACT_READ):
        known = may_restore_artifact(principal) | may_read_artifact(principal)
        known_collection = may_manage(principal, collections.c.owner) | may_read_collection(principal)
        heard += [exists().where(collections.c.id == subject, known_collection)]
        heard += [exists().where(artifacts.c.id == subject, known)]
        heard += [exists().where(jobs.c.id == subject, artifacts.c.id == jobs.c.artifact_id, known)]
    if principal.has(Scope.ARTIFACT_WRITE):
        heard += [exists().where(uploads.c.id == subject, uploads.c.owner == principal.subject)]
    is_registration = outbox.c.type == "agent.registered"
    return (~is_registration & or_(*heard)) | (is_registration if principal.has(Scope.TASK_READ) else false())


class Streams:
    def __init__(self, catalog: Catalog, tokens: Tokens) -> None:
        self._catalog = catalog
        self._tokens = tokens
        # Streams take turns, so that however many there are, they use one thread.
        self._turn = asyncio.Lock()

    def now(self) -> int:
        return present_position(self._catalog)

    async def follow(self, token_id: str, cursor: int) -> AsyncGenerator[list[HubEvent], None]:
        """Until the token is revoked or the hub stops. An empty list stands for a while without any event."""
        while not self._catalog.outbox.closed:
            with self._catalog.outbox.listen(NUMBERED) as news:
                async with self._turn:
                    events, cursor = await offload(self._next, token_id, cursor)
                yield events
                if not events:
                    await wait_at_most(news, HEARTBEAT_SECONDS)
            await asyncio.sleep(_GATHER_SECONDS)

    def _next(self, token_id: str, cursor: int) -> tuple[list[HubEvent], int]:
        principal = self._tokens.confirm(token_id)
        with self._catalog.read() as db:
            return events_after(db, cursor, may_hear(principal))
