"""Metrics, diagnostics and the audit trail. They hold counts and ids, and no name, path or text."""

from collections.abc import Iterator
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic.alias_generators import to_camel
from sqlalchemy import case, func, select

from hub.memory.search.indexer import Indexer
from hub.memory.tables import NoteState, notes, rejects
from hub.operations.meters import Meters
from hub.operations.readiness import Readiness
from hub.outbound.tables import posts
from ingest.access import IS_LIVE, Principal
from ingest.catalog import Catalog
from ingest.catalog.paging import newest_first
from ingest.catalog.schema import audit, outbox
from ingest.clock import Clock
from ingest.jobs.capacity import Capacity
from ingest.jobs.leases import IS_RUNNING, WAITING_UNITS
from ingest.jobs.tables import Step, jobs, units
from ingest.space import Space
from ingest.tables import artifacts, damaged
from ingest.uploads.tables import uploads
from sheaf import __version__
from sheaf.models import Audit, AuditEntry, Diagnostics, JobStatus, Scope, UploadStatus, WorkerStatus
from sheaf.models._base import Paging

_TRASHED = ~IS_LIVE
_PENDING = uploads.c.status == UploadStatus.PENDING
# Operators scale a fleet by what waits, so each page that waits for OCR counts as a unit.
_SIZE = case((units.c.step == Step.OCR, units.c.last - units.c.first + 1), else_=1)
_COUNTS: dict[str, Any] = {
    "artifacts": select(func.count()).where(~_TRASHED),
    "artifact_bytes": select(func.sum(artifacts.c.size)).where(~_TRASHED),
    "trashed_artifacts": select(func.count()).where(_TRASHED),
    "trashed_bytes": select(func.sum(artifacts.c.size)).where(_TRASHED),
    "pending_uploads": select(func.count()).where(_PENDING),
    "reserved_bytes": select(func.sum(uploads.c.size)).where(_PENDING),
    "damaged_blobs": select(func.count()).where(damaged.c.sha256.in_(select(artifacts.c.sha256))),
    "units_waiting": WAITING_UNITS.with_only_columns(func.sum(_SIZE)),
    "units_running": select(func.count()).where(IS_RUNNING),
    "notes": select(func.count()).where(notes.c.state == NoteState.STORED, notes.c.trashed_at.is_(None)),
    "posts_waiting": select(func.count()).where(posts.c.due_at.is_not(None)),
    "posts_given_up": select(func.count()).where(posts.c.due_at.is_(None)),
    "invalid_note_files": select(func.count()).select_from(rejects),
}


class Monitoring(Collector):
    def __init__(
        self,
        catalog: Catalog,
        meters: Meters,
        capacity: Capacity,
        space: Space,
        keywords: Indexer,
        readiness: Readiness,
        clock: Clock,
    ) -> None:
        self._catalog = catalog
        self._meters = meters
        self._capacity = capacity
        self._space = space
        self._keywords = keywords
        self._readiness = readiness
        self._started_at = clock()
        meters.registry.register(self)

    def metrics(self, principal: Principal) -> bytes:
        principal.require(Scope.HUB_ADMIN)
        return generate_latest(self._meters.registry)

    def diagnostics(self, principal: Principal) -> Diagnostics:
        principal.require(Scope.HUB_ADMIN)
        counts, by_status = self._count()
        return Diagnostics(
            version=__version__,
            started_at=self._started_at,
            ready=not self._readiness.starting,
            counts={to_camel(name): value for name, value in counts.items()},
            jobs=by_status,
            workers=[
                WorkerStatus(pid=box.pid, busy=box.busy, assignments=box.requests, confined=box.confined)
                for box in self._capacity.pool.sandboxes
            ],
            ocr_languages=sorted(self._capacity.languages),
            fleet=self._capacity.members,
            refused_workers=sorted(self._capacity.refused),
            throughput=self._meters.last_hour(),
        )

    def audit_trail(self, principal: Principal, paging: Paging) -> Audit:
        principal.require(Scope.HUB_ADMIN)
        with self._catalog.read() as db:
            found = newest_first(db, AuditEntry, select(audit), paging)
        return Audit(entries=found.rows, next_cursor=found.next_cursor)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts, by_status = self._count()
        yield from (GaugeMetricFamily(f"sheaf_{name}", name.replace("_", " "), value) for name, value in counts.items())
        family = GaugeMetricFamily("sheaf_jobs", "jobs in each status", labels=["status"])
        for status, count in by_status.items():
            family.add_metric([status], count)
        yield family

    def _count(self) -> tuple[dict[str, int], dict[str, int]]:
        queries = _COUNTS | {
            "unindexed_notes": select(func.count()).select_from(outbox).where(self._keywords.pending())
        }
        with self._catalog.read() as db:
            counts = {name: int(db.scalar(query) or 0) for name, query in queries.items()}
            by_status = dict(db.execute(select(jobs.c.status, func.count()).group_by(jobs.c.status)).all())
        counts |= {"free_bytes": max(self._space.free(), 0), "worker_slots": self._capacity.slots}
        return counts, {status: by_status.get(status, 0) for status in JobStatus}
