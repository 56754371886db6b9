"""Being one hub of several: showing that it is alive, hearing the others, and clearing up after one that has died."""

import asyncio

from hub.coordination.tasks import Tasks
from hub.events.streams import Streams
from hub.memory.registry import Registry
from ingest.catalog.changes import ChangeLog
from ingest.derivation.jobs import Jobs
from ingest.derivation.workforce import Workforce
from ingest.presence import BEAT_SECONDS, Presence
from ingest.threads import offload, persist
from sheaf.models import HubEvent


class Peers:
    def __init__(
        self,
        presence: Presence,
        workforce: Workforce,
        registry: Registry,
        jobs: Jobs,
        tasks: Tasks,
        changes: ChangeLog,
        streams: Streams,
    ) -> None:
        self._presence = presence
        self._workforce = workforce
        self._registry = registry
        self._jobs = jobs
        self._tasks = tasks
        self._changes = changes
        self._streams = streams

    async def beat(self) -> list[str]:
        """Returns the hubs that are gone."""
        self._workforce.hubs, gone = await persist(
            "tell the other hubs that this one is alive", lambda: offload(self._presence.beat, self._workforce.itself)
        )
        return gone

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            clearing = None
            while True:
                await asyncio.sleep(BEAT_SECONDS)
                # Beside the beats, for it waits while a backup runs.
                if (gone := await self.beat()) and (clearing is None or clearing.done()):
                    clearing = tasks.create_task(self._clear_up(gone))

    def hear(self, event: HubEvent) -> None:
        """Wake whatever the other hub has woken for itself."""
        self._streams.offer(event)
        if event.task_id:
            self._tasks.moved.fire(event.task_id)
        if event.type in ("job.queued", "job.progress", "artifact.restored"):
            self._jobs.queued.fire()
        if event.job_id and event.type == "job.ended":
            self._jobs.ended.fire(event.job_id)
            self._changes.grown.fire()

    async def _clear_up(self, gone: list[str]) -> None:
        await persist("clear up after a hub", lambda: offload(self._registry.recover))
        await persist("forget a hub", lambda: offload(self._presence.forget, gone))
