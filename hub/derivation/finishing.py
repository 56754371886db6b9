"""The units that hubs do themselves: finishing a job whose pages are all read, and discarding unserved notes.

Each unit of reading has left notes of its own, which are often short. Finishing gathers them into as few as hold the
document, so that a short document is one note. One last transaction then ends the job and points the manifest at it,
so the old text gives way to the new at once. A short document that one unit has read whole has nothing to gather,
and is finished in the transaction of that result.
"""

import asyncio
import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, bindparam, exists, select

from hub.derivation.held import HeldLeases
from hub.memory.files import NoteFiles
from hub.memory.pages import corrections, rows, summaries
from hub.memory.pages.derived import SECTIONS_BYTES
from hub.memory.pages.reading import PageReader, StoredPage, pages_between
from hub.memory.pages.rows import Home
from hub.memory.pages.store import PageStore, notes_of
from hub.memory.registry import Registry
from hub.memory.search.indexer import Indexer
from hub.memory.tables import notes
from hub.operations.erasure import Eraser
from ingest.catalog import Catalog, announce
from ingest.catalog.outbox import PAGES_CHANGED, UNIT_QUEUED
from ingest.catalog.schema import outbox
from ingest.jobs.inner_verdict import with_inner_files
from ingest.jobs.leases import Leases
from ingest.jobs.outcome import units_for
from ingest.jobs.record import JobRecord, Lease, LeaseOver, load_job
from ingest.jobs.states import JobStates, held_artifact_and_job, held_job
from ingest.jobs.tables import Step
from ingest.jobs.verdict import PageFacts, Verdict, deserves_serving, judge
from ingest.records import ArtifactRecord
from ingest.tables import artifacts
from ingest.threads import offload, persist
from sheaf.models import JobStatus
from workers.document import Bounds
from workers.limits import bounded
from workers.page import Page

# A search waits for the index to hold the jobs that have ended. So a job with more text than this waits instead.
_SEARCH_CAN_WAIT_BYTES = 100_000
_AT_ONCE = 16
# What a page's heading and fences add to a note, at most, unless the text holds a long run of backticks.
_SECTION_BYTES = 40

_NOTES = select(notes.c.id, notes.c.page_count).where(
    notes.c.artifact_id == bindparam("artifact"), notes.c.job_id == bindparam("job")
)

_HAS_MEMBERS = select(exists().where(artifacts.c.parent_id == bindparam("artifact")))

# A page that is in a note, or one that is still a draft.
AnyPage = StoredPage | Page


def _number(page: AnyPage) -> int:
    return page.page if isinstance(page, StoredPage) else page.number


def _note_id(page: AnyPage) -> str | None:
    return page.note_id if isinstance(page, StoredPage) else None


def _bytes_in_note(page: AnyPage) -> int:
    if isinstance(page, StoredPage):
        return page.length + 2 if page.length else page.size + _SECTION_BYTES
    return len(page.text.encode()) + _SECTION_BYTES


def _groups(pages: Sequence[AnyPage]) -> Iterator[list[AnyPage]]:
    """The pages of each final note. Those that stand together in a note stay together, so that it can often be kept."""
    group, size = list[AnyPage](), 0
    for _, together in itertools.groupby(pages, lambda page: _note_id(page) or _number(page)):
        run = list(together)
        length = sum(map(_bytes_in_note, run))
        if group and size + length > SECTIONS_BYTES:
            yield group
            group, size = [], 0
        group, size = group + run, size + length
    if group:
        yield group


class Finisher:
    def __init__(
        self,
        catalog: Catalog,
        files: NoteFiles,
        store: PageStore,
        registry: Registry,
        states: JobStates,
        leases: Leases,
        held: HeldLeases,
        keywords: Indexer,
        eraser: Eraser,
        bounds: Bounds,
    ) -> None:
        self._catalog = catalog
        self._files = files
        self._store = store
        self._registry = registry
        self._states = states
        self._leases = leases
        self._held = held
        self._keywords = keywords
        self._eraser = eraser
        self._bounds = bounds
        self._due = asyncio.Queue[Lease]()

    def begin(self, lease: Lease) -> None:
        self._held.add(lease)
        self._due.put_nowait(lease)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(_AT_ONCE):
                tasks.create_task(self._work())
            while True:
                with self._catalog.outbox.listen(UNIT_QUEUED) as queued:
                    take = partial(offload, self._leases.take_for_hub, self._catalog.outbox.hub_id)
                    while lease := await persist("take a unit", take):
                        self.begin(lease)
                    await queued.wait()

    async def _work(self) -> None:
        while True:
            lease = await self._due.get()
            await persist(f"{lease.step} {lease.job.id}", partial(offload, self.carry_out, lease))
            self._held.remove(lease)

    def carry_out(self, lease: Lease) -> None:
        """Safe to repeat after a failure at any step."""
        if lease.step == Step.DISCARD:
            self._store.discard(lease.job.id)
            self._leases.end(lease)
        else:
            with suppress(LeaseOver):
                self._finish(lease)

    def finish_at_once(
        self, db: Connection, artifact: ArtifactRecord, job: JobRecord, pages: Sequence[Page], homes: Mapping[int, Home]
    ) -> bool:
        """In the transaction that has stored the job's last pages. False if that takes more, and so a unit."""
        if (
            job.background
            or job.text_bytes > _SEARCH_CAN_WAIT_BYTES
            or not len(pages) == job.pages_done == job.last_page
        ):
            return False
        verdict = judge(job, [PageFacts(page.number, page.fault, page.warnings) for page in pages], self._bounds)
        note_ids = list(dict.fromkeys(home.note_id for home in homes.values()))
        own = {"artifact": artifact.id, "job": job.id}
        # An earlier try may have left a note, and an earlier job members.
        if verdict.error_code or set(db.scalars(_NOTES, own)) != set(note_ids) or db.scalar(_HAS_MEMBERS, own):
            return False
        self._states.finish(db, job, artifact, verdict, note_ids)
        return True

    def _finish(self, lease: Lease) -> None:
        job = lease.job
        with self._catalog.read() as db:
            stored = pages_between(db, job.id)
            drafted = [bounded(draft, self._bounds) for draft in rows.drafts_of(db, job.id)]
            page_counts = dict(db.execute(_NOTES, {"artifact": job.artifact_id, "job": job.id}).all())
        pages = sorted(list[AnyPage]([*stored, *drafted]), key=_number)
        verdict = judge(job, [PageFacts(_number(page), page.fault, page.warnings) for page in pages], self._bounds)
        note_ids = list[str]()
        for group in _groups(pages) if verdict.status != JobStatus.FAILED else ():
            first = _note_id(group[0])
            is_whole_note = page_counts.get(first) == len(group) and all(_note_id(page) == first for page in group)
            note_ids += [first] if first and is_whole_note else self._gather(lease, group)
        if job.text_bytes > _SEARCH_CAN_WAIT_BYTES:
            self._keywords.catch_up(outbox.c.subject == job.id)
        if job.background:
            self._spare_corrections(lease)
        if not (verdict.error_code or job.unpacking_faults):
            self._eraser.erase_former_members(job)
        self._end(lease, verdict, note_ids, unused=page_counts.keys() - set(note_ids))

    def _spare_corrections(self, lease: Lease) -> None:
        """The job gives way if a person has corrected the served text while it waited or ran."""
        with self._catalog.read() as db:
            served = db.scalar(select(artifacts.c.served_job_id).where(artifacts.c.id == lease.job.artifact_id))
        if corrected := corrections.corrected_pages(self._catalog, self._files, served):
            with self._catalog.write() as db:
                self._states.cancel(db, held_job(db, lease), corrections.explain(list(corrected)))
            raise LeaseOver

    def _gather(self, lease: Lease, group: Sequence[AnyPage]) -> list[str]:
        """Write these pages into a new note. What a person has corrected meanwhile goes with them."""
        self._files.forget()
        reader, texts, lost = PageReader(self._catalog, self._files), dict[int, str](), list[int]()
        for page in group:
            if found := reader.text(page) if isinstance(page, StoredPage) else page:
                texts[_number(page)] = found.text
            else:
                lost.append(_number(page))
        if lost:
            with self._catalog.write() as db:
                self._reread(db, held_job(db, lease), lease, lost)
            raise LeaseOver
        drafted = [page for page in group if isinstance(page, Page)]
        moved = [page for page in group if isinstance(page, StoredPage)]
        with self._store.writing(lease, lease.job, texts) as (db, _, job, homes):
            rows.move(db, job.id, {page.page: homes[page.page] for page in moved})
            # The hub may not have noticed the correction yet, and never will once the old note is gone.
            for page in moved:
                if page.checksum != homes[page.page].place.checksum:
                    announce(db, PAGES_CHANGED, job.id, range(page.page, page.page + 1))
                    summaries.renew(db, job.id, {page.page: texts[page.page]})
            rows.add(db, job.id, drafted, homes)
            rows.drop_drafts(db, job.id, [page.number for page in drafted])
        return list(dict.fromkeys(home.note_id for home in homes.values()))

    def _reread(self, db: Connection, job: JobRecord, lease: Lease, numbers: Sequence[int]) -> None:
        for unit in units_for(Step.TEXT, numbers):
            rows.remove(db, job.id, range(unit.first, unit.last + 1))
        self._states.reread(db, job, lease, numbers)

    def _end(self, lease: Lease, verdict: Verdict, note_ids: list[str], unused: set[str]) -> None:
        with self._catalog.write() as db:
            artifact, job = held_artifact_and_job(db, lease)
            if lost := rows.pages_without_note(db, job.id):
                return self._reread(db, job, lease, lost)
            verdict = with_inner_files(db, job, verdict, self._bounds)
            served = load_job(db, artifact.served_job_id) if artifact.served_job_id else None
            if not deserves_serving(job, verdict, served):
                kept = f"{verdict.message} The text of an earlier job is still served." if served else verdict.message
                return self._states.finish(db, job, artifact, replace(verdict, message=kept), None)
            self._states.finish(db, job, artifact, verdict, note_ids)
            if unused:
                self._registry.condemn(db, notes_of(job) & notes.c.id.not_in(note_ids))
                self._states.queue_discard(db, job.id)
        return None
