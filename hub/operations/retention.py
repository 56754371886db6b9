"""Erasing what has expired in the trash. Erasing is writing in reverse: the catalog first, then the files."""

import logging
import threading
from datetime import timedelta

from sqlalchemy import ColumnElement, exists, func, select

from hub.coordination.access import HUB_AGENT
from hub.memory.inbox import IS_OWED
from hub.memory.publisher import Publisher
from hub.memory.registry import Registry
from hub.memory.search.follower import Follower
from hub.memory.search.keyword import KeywordIndex
from hub.stores import Stores
from ingest.access import Principal, not_found
from ingest.blobs import condemn_blob, wanted_digests
from ingest.catalog import audit
from ingest.catalog.schema import NoteState, artifacts, condemned, deliveries, erased, notes, receipts, uploads
from ingest.clock import Clock
from ingest.derivation.jobs import Jobs, load_job
from ingest.lookup import managed_artifact
from ingest.uploads.ledger import Uploads
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import GcReport, GcRequest, JobStatus, Scope, UploadStatus

log = logging.getLogger(__name__)

SCHEDULE = Principal(HUB_AGENT, frozenset({Scope.HUB_ADMIN}))

_STILL_OWED = exists().where(deliveries.c.note_id == notes.c.id, IS_OWED)
_SETTLED = notes.c.state != NoteState.UNSETTLED
# A person's own file that they have removed. A note that the hub acknowledged stays known, for `check` to name.
_FORSAKEN = (
    (notes.c.state == NoteState.ABSENT)
    & (notes.c.path == "")
    & notes.c.artifact_id.is_(None)
    & notes.c.trashed_at.is_(None)
    & ~exists().where(receipts.c.note_id == notes.c.id)
)


class Collector:
    def __init__(
        self,
        stores: Stores,
        ledger: Uploads,
        book: Jobs,
        registry: Registry,
        publisher: Publisher,
        keywords: tuple[Follower, KeywordIndex],
        keep: timedelta,
        clock: Clock,
    ) -> None:
        self._stores = stores
        self._catalog = stores.catalog
        self._blobs = stores.blobs
        self._uploads = ledger
        self._jobs = book
        self._registry = registry
        self._publisher = publisher
        self._follower, self._index = keywords
        self._keep = keep
        self._clock = clock
        self._collecting, self._finishing = threading.Lock(), threading.Lock()

    def erase(self, principal: Principal, identifier: str, force: bool) -> None:
        """One thing in the trash, now. Its owner may, and so free their quota."""
        if identifier.startswith("mem_"):
            principal.require(Scope.MEMORY_ADMIN, *([] if force else [Scope.MEMORY_WRITE]))
            own = [] if principal.has(Scope.MEMORY_ADMIN) else [notes.c.author == principal.subject]
            if not self._erase_note(principal, identifier, force, notes.c.trashed_at.is_not(None), *own):
                raise not_found("note in the trash")
        else:
            principal.require(Scope.ARTIFACT_WRITE, Scope.ARTIFACT_ADMIN)
            with self._catalog.read() as db:
                managed_artifact(db, principal, identifier, trashed_too=True)
            if not self._erase_artifact(principal, identifier, artifacts.c.trashed_at.is_not(None)):
                raise not_found("artifact in the trash")
        self.finish()
        self._catalog.scrub()

    def collect(self, principal: Principal, request: GcRequest) -> GcReport:
        principal.require(Scope.HUB_ADMIN)
        keep = self._keep if request.older_than_days is None else timedelta(request.older_than_days)
        with self._collecting:
            old_artifact = artifacts.c.trashed_at <= self._clock() - keep
            old_note = (notes.c.trashed_at <= self._clock() - keep) & _SETTLED
            report, orphans = self._survey(old_artifact, old_note, request)
            if request.dry_run:
                return report
            self._uploads.sweep()
            # Each is judged again in its own transaction, as it may have been restored or acknowledged since.
            report.artifacts = [id_ for id_ in report.artifacts if self._erase_artifact(principal, id_, old_artifact)]
            also = [] if request.force else [~_STILL_OWED]
            report.notes = [id_ for id_ in report.notes if self._erase_note(principal, id_, True, old_note, *also)]
            with self._catalog.write() as db:
                self._registry.condemn(db, _FORSAKEN)
                # The hub leaves no orphan, so one means that something is amiss. It goes only if an operator asks.
                for digest in () if principal is SCHEDULE else orphans:
                    condemn_blob(db, digest)
            # With any whose removal a failing disk has interrupted. One that is only being written has no stamp yet.
            self._registry.discard(~_SETTLED & notes.c.stamp.is_not(None))
            removed = self.finish()
            report.blobs, report.freed_bytes = sorted(removed), sum(removed.values())
            self._follower.catch_up()
            self._follower.rewrite(self._index.beside_deleted)
            self._catalog.scrub()
        log.info("Erased %d artifacts, %d notes and %d blobs.", len(report.artifacts), len(report.notes), len(removed))
        return report

    def finish(self) -> dict[str, int]:
        """Remove the blobs that are condemned and still unwanted. Returns their sizes. A backup puts this off."""
        removed: dict[str, int] = {}
        with self._catalog.read() as db:
            due = db.scalars(select(condemned.c.sha256)).all()
        if not due:
            return removed
        with self._finishing, self._stores.blobs_pin.removing(wait=False) as may_remove:
            for digest in due if may_remove else ():
                found, doomed = self._blobs.stat(digest), self._stores.state.staging / f"{digest}.erased"
                # An upload of the same bytes is sealed first and stored after, so it is either seen or still to come.
                with self._catalog.write() as db:
                    if found and not wanted_digests(db, digest):
                        self._blobs.withdraw(digest, doomed)
                        removed[digest] = found.size
                    if found or not self._blobs.stat(digest):
                        db.execute(condemned.delete().where(condemned.c.sha256 == digest))
                doomed.unlink(missing_ok=True)
        return removed

    def _survey(
        self, old_artifact: ColumnElement[bool], old_note: ColumnElement[bool], request: GcRequest
    ) -> tuple[GcReport, set[str]]:
        sizes = self._blobs.sizes()
        with self._catalog.read() as db:
            leaving = db.execute(select(artifacts.c.id, artifacts.c.sha256).where(old_artifact)).all()
            staying = set(db.scalars(select(artifacts.c.sha256).where(old_artifact.is_not(True))))
            orphans = sizes.keys() - wanted_digests(db)
            owed = dict(db.execute(select(notes.c.id, _STILL_OWED).where(old_note)).all())
            idle = (
                (uploads.c.status == UploadStatus.PENDING) & ~uploads.c.sealed & (uploads.c.expires_at <= self._clock())
            )
            idle_uploads = db.execute(select(func.count()).where(idle)).scalar_one()
        blobs = orphans | ({row.sha256 for row in leaving if row.sha256 in sizes} - staying)
        report = GcReport(
            dry_run=request.dry_run,
            artifacts=[row.id for row in leaving],
            notes=[note_id for note_id in owed if request.force or not owed[note_id]],
            kept_notes=[note_id for note_id in owed if owed[note_id] and not request.force],
            uploads=idle_uploads,
            blobs=sorted(blobs),
            freed_bytes=sum(sizes[digest] for digest in blobs),
        )
        return report, orphans

    def _erase_artifact(self, principal: Principal, artifact_id: str, still: ColumnElement[bool]) -> bool:
        with self._publisher.locks.of(artifact_id):
            with self._catalog.write() as db:
                artifact = db.execute(select(artifacts).where(artifacts.c.id == artifact_id, still)).first()
                if artifact is None:
                    return False
                if artifact.job_id and not load_job(db, artifact.job_id).ended:
                    self._jobs.end(db, artifact.job_id, JobStatus.CANCELED)
                derived = notes.c.artifact_id == artifact_id
                note_ids = db.scalars(select(notes.c.id).where(derived)).all()
                self._registry.condemn(db, derived)
                db.execute(notes.update().where(derived).values(artifact_id=None, job_id=None))
                db.execute(uploads.delete().where(uploads.c.artifact_id == artifact_id))
                db.execute(artifacts.delete().where(artifacts.c.id == artifact_id))
                condemn_blob(db, artifact.sha256)
                audit.record(db, self._clock(), principal.subject, "artifact.erase", artifact_id)
            self._registry.discard(notes.c.id.in_(note_ids))
        return True

    def _erase_note(self, principal: Principal, note_id: str, force: bool, *still: ColumnElement[bool]) -> bool:
        this = notes.c.id == note_id
        with self._catalog.write() as db:
            owed = db.scalar(select(_STILL_OWED).select_from(notes).where(this, _SETTLED, *still))
            if owed is None:
                return False
            if owed and not force:
                raise SheafError(
                    ErrorCode.STATE_CONFLICT,
                    "A recipient has not acknowledged this note. Only an admin can force it out.",
                )
            self._registry.condemn(db, this)
            db.execute(erased.insert(), {"note_id": note_id})
            audit.record(db, self._clock(), principal.subject, "note.erase", note_id, unacknowledged=bool(owed))
        self._registry.discard(this)
        return True
