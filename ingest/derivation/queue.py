"""Handing out units fairly, and taking their results back.

A job goes over its pages twice. The first pass reads text layers, many pages to a unit, and finds the pages that
need OCR. Each of those becomes a unit of its own, so a scan spreads over every worker, and a worker's languages
matter only there.
"""

import itertools
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, exists, func, or_, select

from ingest.catalog import Catalog, after_commit, fetch_one
from ingest.catalog.schema import artifacts, drafts, jobs, units
from ingest.clock import Clock
from ingest.derivation.claims import WAITING_UNITS, Claim, running
from ingest.derivation.jobs import Jobs, announce_job, load_job, only_ocr_is_left
from ingest.derivation.verdict import explain
from ingest.derivation.workforce import Workforce
from ingest.presence import Presence
from ingest.records import JobRecord
from sheaf.models import JobStatus
from workers.document import Bounds, Fault, Kind, Outline, Reading
from workers.protocol import Outcome, bounded

_PAGES_A_UNIT = {Kind.PDF: 64, Kind.IMAGE: 64, Kind.TEXT: 1000}
# How often a page is tried. A process may be killed from outside, more than once; a deadline is missed on merit.
_TRIES = defaultdict(lambda: 2, {Fault.WORKER_CRASHED: 3})
_QUEUED = jobs.c.turn.is_not(None)
_HAS_UNITS = exists().where(units.c.job_id == jobs.c.id)
_WAITING = {"attempt": None, "holder": None, "leased_until": None, "begun": None}


class Queue:
    def __init__(
        self, catalog: Catalog, book: Jobs, workforce: Workforce, presence: Presence, bounds: Bounds, clock: Clock
    ) -> None:
        self._catalog = catalog
        self._jobs = book
        self._workforce = workforce
        self._presence = presence
        self._bounds = bounds
        self._clock = clock
        self._last_served: dict[str, int] = {}
        self._ticks = itertools.count(1)

    def recover(self) -> list[str]:
        """Take over from hubs that are gone. Returns the jobs that were fully read and not yet published."""
        under_way = exists().where(units.c.job_id == jobs.c.id, units.c.attempt.is_not(None))
        with self._catalog.write() as db:
            db.execute(units.update().where(self._abandoned_unit()).values(_WAITING))
            db.execute(jobs.update().where(_QUEUED, _HAS_UNITS, ~under_way).values(status=JobStatus.PENDING))
            taken = jobs.update().where(self._abandoned_job()).values(publisher=self._presence.id)
            return list(db.scalars(taken.returning(jobs.c.id)))

    def has_abandoned_work(self) -> bool:
        with self._catalog.read() as db:
            return any(db.scalar(select(exists().where(it))) for it in (self._abandoned_unit(), self._abandoned_job()))

    def held_here(self) -> tuple[list[Claim], list[str]]:
        """What the catalog takes this hub to be at: the units of its pool, and the jobs that it is to publish."""
        fully_read = select(jobs.c.id).where(_QUEUED, ~_HAS_UNITS, jobs.c.publisher == self._presence.id)
        with self._catalog.read() as db:
            return running(db, units.c.holder == self._presence.id), list(db.scalars(fully_read))

    def has_waiting_units(self) -> bool:
        with self._catalog.read() as db:
            return db.scalar(WAITING_UNITS.limit(1)) is not None

    def lacks_ocr(self) -> bool:
        """Whether installing something here would help: Tesseract is missing, or a job waits for a language."""
        with self._catalog.read() as db:
            wanted = db.scalars(select(jobs.c.languages).where(_QUEUED).distinct()).all()
        pool = self._workforce.pool
        return not pool.has_ocr or any(pool.ocr_obstacle(languages.split("+")) for languages in wanted)

    def claim(self, ocr: bool = True) -> Claim | None:
        """For this hub's own pool."""
        languages = self._workforce.pool.languages if ocr else ()
        with self._catalog.write() as db:
            return self.take(db, self._presence.id, languages, secrets.token_hex(8))

    def take(
        self, db: Connection, holder: str, languages: Collection[str], attempt: str, until: datetime | None = None
    ) -> Claim | None:
        """The next unit of the principal who was served longest ago, from their job that was served longest ago."""
        queued = db.execute(select(jobs.c.owner, jobs.c.languages).where(_QUEUED).distinct()).all()
        readable = {row.languages for row in queued if set(row.languages.split("+")).issubset(languages)}
        for owner in sorted({row.owner for row in queued}, key=lambda owner: self._last_served.get(owner, 0)):
            if claim := self._next_of(db, owner, readable, attempt):
                self._last_served[owner] = next(self._ticks)
                taken = {"attempt": attempt, "holder": holder, "leased_until": until, "begun": False}
                db.execute(units.update().where(claim.row), taken)
                self._update(db, claim.job_id, status=JobStatus.RUNNING, turn=self._clock())
                return claim
        return None

    def release(self, claims: Iterable[Claim]) -> None:
        """Put back units that no worker has begun. That counts against no page."""
        with self._catalog.write() as db:
            for claim in claims:
                db.execute(units.update().where(claim.stands, ~units.c.begun).values(_WAITING))
            after_commit(db, self._jobs.queued.fire)

    def finish(self, claim: Claim, outcome: Outcome) -> bool | None:
        """Keep what an attempt read, and queue what it did not. None for an attempt that is outdated.

        True if the job is now fully read, and this hub's to publish.
        """
        with self._catalog.write() as db:
            if not db.execute(units.delete().where(claim.stands)).rowcount:
                return None
            after_commit(db, self._jobs.queued.fire)
            job = load_job(db, claim.job_id)
            if job.last_page is None:
                if outcome.outline is None:
                    self._could_not_open(db, claim, outcome)
                    return False
                job = self._plan(db, claim, outcome.outline)
            self._keep(db, job, claim, outcome)
            all_read = self._take_stock(db, job)
            announce_job(db, "job.progress", job.id)
            return all_read

    def _abandoned_unit(self) -> ColumnElement[bool]:
        return units.c.attempt.is_not(None) & units.c.leased_until.is_(None) & self._presence.gone(units.c.holder)

    def _abandoned_job(self) -> ColumnElement[bool]:
        return _QUEUED & ~_HAS_UNITS & self._presence.gone(jobs.c.publisher)

    def _next_of(self, db: Connection, owner: str, readable: set[str], attempt: str) -> Claim | None:
        runnable = and_(
            units.c.job_id == jobs.c.id, units.c.attempt.is_(None), or_(~units.c.ocr, jobs.c.languages.in_(readable))
        )
        job = db.execute(
            select(jobs.c.id, jobs.c.languages, jobs.c.ocr, artifacts.c.sha256, artifacts.c.kind)
            .join_from(jobs, artifacts)
            .where(jobs.c.owner == owner, _QUEUED, artifacts.c.trashed_at.is_(None), exists().where(runnable))
            .order_by(jobs.c.turn)
            .limit(1)
        ).first()
        if job is None:
            return None
        waiting = select(units).where(units.c.job_id == job.id, units.c.attempt.is_(None))
        unit = db.execute(waiting.order_by(units.c.ocr, units.c.first).limit(1)).one()
        return Claim(
            job_id=job.id,
            ocr=unit.ocr,
            first=unit.first,
            last=unit.last,
            attempt=attempt,
            strikes=unit.strikes,
            sha256=job.sha256,
            kind=Kind(job.kind),
            languages=job.languages,
            ocr_mode=job.ocr,
        )

    def _could_not_open(self, db: Connection, claim: Claim, outcome: Outcome) -> None:
        if outcome.refusal:
            fault, message = outcome.refusal.fault, outcome.refusal.reason
        else:
            assert outcome.crash is not None
            if claim.strikes + 1 < _TRIES[outcome.crash]:
                self._add(db, claim.job_id, False, [(claim.first, claim.last)], claim.strikes + 1)
                return
            fault, message = outcome.crash, explain(outcome.crash, self._bounds)
        self._jobs.end(db, claim.job_id, JobStatus.FAILED, error_code=fault, message=message)

    def _plan(self, db: Connection, claim: Claim, outline: Outline) -> JobRecord:
        last, step = min(outline.page_count, self._bounds.pages), _PAGES_A_UNIT[claim.kind]
        cut_by = Fault.PAGE_LIMIT if last < outline.page_count else Fault.TEXT_LIMIT if outline.cut else None
        self._update(
            db, claim.job_id, title=outline.title, pages_total=outline.page_count, last_page=last, cut_by=cut_by
        )
        rest = [(first, min(first + step - 1, last)) for first in range(claim.last + 1, last + 1, step)]
        self._add(db, claim.job_id, False, rest)
        return load_job(db, claim.job_id)

    def _keep(self, db: Connection, job: JobRecord, claim: Claim, outcome: Outcome) -> None:
        last = min(claim.last, job.last_page or 0)
        readings = [reading for reading in outcome.readings if reading.page <= last]
        due = claim.first + len(readings)
        fault = outcome.refusal.fault if outcome.refusal else outcome.crash
        if fault is None and not readings:
            # The document has fewer pages than when it was first opened.
            fault = Fault.MALFORMED_DOCUMENT
        if fault and due <= last:
            # The page that was being read is tried again alone, so that it cannot take others with it.
            strikes = 1 if readings else claim.strikes + 1
            if strikes < _TRIES[fault]:
                self._add(db, job.id, claim.ocr, [(due, due)], strikes)
            else:
                readings.append(Reading(page=due, fault=fault))
            due += 1
        if due <= last:
            self._add(db, job.id, claim.ocr, [(due, last)])
        if claim.ocr:
            self._save(db, job.id, [self._after_ocr(db, job.id, reading) for reading in readings])
        else:
            if job.ocr == "off" or not self._workforce.ocr_is_worth_waiting_for:
                readings = [_without_ocr(reading) for reading in readings]
            self._save(db, job.id, readings)
            self._add(db, job.id, True, [(reading.page, reading.page) for reading in readings if reading.needs_ocr])

    def _after_ocr(self, db: Connection, job_id: str, reading: Reading) -> Reading:
        """Where OCR failed, the text that the first pass found still stands."""
        if reading.fault and not reading.text:
            first_pass = select(drafts.c.reading).where(drafts.c.job_id == job_id, drafts.c.page == reading.page)
            earlier = fetch_one(db, lambda reading: Reading.model_validate_json(reading), first_pass)
            reading = (earlier or reading).model_copy(update={"fault": reading.fault})
        return reading.model_copy(update={"needs_ocr": False})

    def _save(self, db: Connection, job_id: str, readings: list[Reading]) -> None:
        rows = [
            {
                "job_id": job_id,
                "page": reading.page,
                "final": not reading.needs_ocr,
                "size": len(reading.text.encode()) + len(reading.hidden_text.encode()),
                "reading": (reading if reading.text else bounded(reading, self._bounds)).model_dump_json(),
            }
            for reading in readings
        ]
        if rows:
            replaced = drafts.c.page.between(readings[0].page, readings[-1].page)
            db.execute(drafts.delete().where(drafts.c.job_id == job_id, replaced))
            db.execute(drafts.insert(), rows)

    def _take_stock(self, db: Connection, job: JobRecord) -> bool:
        """True if no unit is left."""
        own = drafts.c.job_id == job.id
        if (db.scalar(select(func.sum(drafts.c.size)).where(own)) or 0) > self._bounds.document_bytes:
            sizes = db.execute(select(drafts.c.page, drafts.c.size).where(own).order_by(drafts.c.page)).all()
            totals = itertools.accumulate(row.size for row in sizes)
            over = next(
                row.page for row, total in zip(sizes, totals, strict=True) if total > self._bounds.document_bytes
            )
            db.execute(drafts.delete().where(own, drafts.c.page >= over))
            db.execute(units.delete().where(units.c.job_id == job.id, units.c.first >= over))
            self._update(db, job.id, last_page=over - 1, cut_by=Fault.TEXT_LIMIT)
        stalled = self._workforce.ocr_obstacle(job.languages.split("+")) and only_ocr_is_left(db, job.id)
        done = select(func.count()).where(own, drafts.c.final).scalar_subquery()
        all_read = not db.scalar(select(exists().where(units.c.job_id == job.id)))
        status = JobStatus.PENDING if stalled else JobStatus.RUNNING
        self._update(db, job.id, pages_done=done, status=status, publisher=self._presence.id if all_read else None)
        return all_read

    def _add(self, db: Connection, job_id: str, ocr: bool, ranges: list[tuple[int, int]], strikes: int = 0) -> None:
        if ranges:
            unit = {"job_id": job_id, "ocr": ocr, "strikes": strikes}
            db.execute(units.insert(), [{**unit, "first": first, "last": last} for first, last in ranges])

    def _update(self, db: Connection, job_id: str, **values: object) -> None:
        db.execute(jobs.update().where(jobs.c.id == job_id).values(updated_at=self._clock(), **values))


def _without_ocr(reading: Reading) -> Reading:
    if not reading.needs_ocr:
        return reading
    return reading.model_copy(update={"needs_ocr": False, "fault": reading.fault or Fault.OCR_UNAVAILABLE})
