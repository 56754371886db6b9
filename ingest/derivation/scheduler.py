"""Keeps every sandbox of the pool at work, and has finished jobs published."""

import asyncio
import logging
from collections.abc import Callable

from ingest.blobs import Blobs
from ingest.derivation.jobs import Jobs
from ingest.derivation.queue import Claim, Queue
from ingest.threads import offload, persist, wait_at_most
from workers.document import Bounds
from workers.pool import Pool
from workers.protocol import Assignment, Outcome
from workers.sandbox import Sandbox

log = logging.getLogger(__name__)

_LOOK_FOR_OCR_SECONDS = 5
_IDLE_SECONDS = 300


class Scheduler:
    def __init__(
        self,
        queue: Queue,
        jobs: Jobs,
        pool: Pool,
        blobs: Blobs,
        bounds: Bounds,
        publish: Callable[[str], None],
        observe: Callable[[Outcome], None],
    ) -> None:
        self._observe = observe
        self._queue = queue
        self._jobs = jobs
        self._pool = pool
        self._blobs = blobs
        self._bounds = bounds
        self._publish = publish
        # Publishing holds a document's whole text in memory. Two at once let a small one pass a large one.
        self._publishing = asyncio.Semaphore(2)

    async def run(self) -> None:
        """Until cancelled. The units that were running then are run again after the next start."""
        async with asyncio.TaskGroup() as tasks:
            for job_id in await persist("recover the queue", lambda: offload(self._queue.recover)):
                tasks.create_task(self._conclude(job_id))
            for sandbox in self._pool.sandboxes:
                tasks.create_task(self._work(sandbox, tasks))
            await persist("look for Tesseract", self._look_for_ocr)

    async def _work(self, sandbox: Sandbox, tasks: asyncio.TaskGroup) -> None:
        try:
            while True:
                await persist("start a worker process", lambda: sandbox.start(self._pool.tools))
                with self._jobs.queued.listen() as queued:
                    claim = await persist("claim a unit", lambda: offload(self._queue.claim))
                    if claim is None:
                        await wait_at_most(queued, _IDLE_SECONDS)
                        # Parsers seldom give memory back, but a process that ends does.
                        if sandbox.assignments and not queued.is_set():
                            await sandbox.stop()
                        continue
                if await self._attempt(sandbox, claim):
                    tasks.create_task(self._conclude(claim.job_id))
        finally:
            await sandbox.stop()

    async def _attempt(self, sandbox: Sandbox, claim: Claim) -> bool:
        outcome = await persist("hand a unit to a worker", lambda: self._until_job_ends(sandbox, claim))
        if outcome is None:
            return False
        self._observe(outcome)
        if outcome.crash:
            log.warning("%s in %s at page %d", outcome.crash, claim.job_id, claim.first + len(outcome.readings))
        return await persist("keep a unit's pages", lambda: offload(self._queue.finish, claim, outcome))

    async def _until_job_ends(self, sandbox: Sandbox, claim: Claim) -> Outcome | None:
        work = Assignment(
            path=self._blobs.path(claim.sha256),
            kind=claim.kind,
            first=claim.first,
            last=min(claim.last, self._bounds.pages),
            ocr=self._pool.ocr_setup(claim.languages.split("+")) if claim.ocr else None,
            force_ocr=claim.ocr_mode == "force",
            bounds=self._bounds,
        )
        with self._jobs.ended.listen(claim.job_id) as ended:
            await sandbox.start(self._pool.tools)
            async with asyncio.TaskGroup() as race:
                running, canceled = race.create_task(sandbox.run(work)), race.create_task(ended.wait())
                await asyncio.wait([running, canceled], return_when=asyncio.FIRST_COMPLETED)
                running.cancel()
                canceled.cancel()
        return None if running.cancelled() else running.result()

    async def _conclude(self, job_id: str) -> None:
        async def attempt() -> None:
            async with self._publishing:
                await offload(self._publish, job_id)

        await persist(f"publish {job_id}", attempt)

    async def _look_for_ocr(self) -> None:
        """So that installing a language is all that a waiting job needs."""
        while True:
            await asyncio.sleep(_LOOK_FOR_OCR_SECONDS)
            if await offload(self._queue.lacks_ocr):
                await offload(self._pool.look_again)
                self._jobs.queued.fire()
