"""Taking in a unit's result, from the local pool or from the fleet. One transaction keeps its pages and counts them."""

import logging
from dataclasses import replace

from sqlalchemy import Connection

from hub.derivation.finishing import Finisher
from hub.derivation.unpacking import Unpacker
from hub.memory.pages import rows
from hub.memory.pages.rows import Home
from hub.memory.pages.store import PageStore
from hub.operations.meters import Meters
from ingest.jobs.capacity import Capacity
from ingest.jobs.leases import Leases
from ingest.jobs.outcome import Outcome, outcome_of
from ingest.jobs.record import JobRecord, Lease, LeaseOver
from ingest.jobs.states import JobStates, steps_left
from ingest.jobs.tables import Step
from ingest.threads import offload
from workers.document import Bounds, Fault
from workers.units import Result
from workers.unpacking import Unpacked

log = logging.getLogger(__name__)


class Results:
    def __init__(
        self,
        store: PageStore,
        states: JobStates,
        leases: Leases,
        capacity: Capacity,
        finisher: Finisher,
        unpacker: Unpacker,
        meters: Meters,
        bounds: Bounds,
        hub_id: str,
    ) -> None:
        self._store = store
        self._states = states
        self._leases = leases
        self._capacity = capacity
        self._finisher = finisher
        self._unpacker = unpacker
        self._meters = meters
        self._bounds = bounds
        self._hub_id = hub_id

    async def accept(self, lease: Lease, result: Result) -> None:
        """One that is late or repeated changes nothing."""
        if lease.step == Step.UNPACK:
            # Its members come another way, so this tells only of a failure.
            crash = None if result.refusal else result.crash or Fault.WORKER_CRASHED
            await self._unpacker.fail(lease, Unpacked(fault=result.fault, crash=crash))
            return
        try:
            to_finish = await offload(self._record, lease, result)
        except LeaseOver:
            return
        self._meters.unit_ended(result)
        if result.crash:
            log.warning("%s in %s at page %d", result.crash, lease.job.id, lease.first + len(result.pages))
        if to_finish:
            self._finisher.begin(to_finish)

    def _record(self, lease: Lease, result: Result) -> Lease | None:
        """If all that is left is to finish the job, it returns this hub's lease on that."""
        outcome = outcome_of(lease, result, self._bounds, self._capacity.ocr_is_worth_waiting_for)
        known = replace(lease.job, **outcome.opening._asdict()) if outcome.opening else lease.job
        text_bytes = sum(map(rows.size_of, (*outcome.done, *outcome.drafts)))
        texts = {page.number: page.text for page in outcome.done}
        with self._store.writing(lease, known, texts) as (db, artifact, job, homes):
            job = self._states.record(db, job, lease, outcome, text_bytes)
            if job.ended:
                return None
            if job.last_page is not None:
                job = self._keep_pages(db, job, job.last_page, lease, outcome, homes)
            if steps_left(db, job.id):
                return None
            if job.skipped is not None:
                self._states.queue_finish(db, job.id)
            elif not self._finisher.finish_at_once(db, artifact, job, outcome.done, homes):
                return self._leases.take_to_finish(db, self._hub_id, lease, job)
            return None

    def _keep_pages(
        self, db: Connection, job: JobRecord, last_page: int, lease: Lease, outcome: Outcome, homes: dict[int, Home]
    ) -> JobRecord:
        # Another unit may have cut the job short meanwhile.
        rows.add(db, job.id, [page for page in outcome.done if page.number <= last_page], homes)
        rows.add_drafts(db, job.id, [page for page in outcome.drafts if page.number <= last_page])
        if lease.step == Step.OCR:
            rows.drop_drafts(db, job.id, [page.number for page in outcome.done])
            rows.fail_drafts(db, job.id, outcome.ocr_failures)
        if job.text_bytes <= self._bounds.document_bytes:
            return job
        extent = rows.extent_within(db, job.id, last_page, self._bounds.document_bytes)
        if extent.last_page < last_page:
            rows.remove(db, job.id, range(extent.last_page + 1, last_page + 1))
        return self._states.cut(db, job, *extent)
