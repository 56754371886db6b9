"""The upload state machine. Each method is one blocking step.

    pending ──commit──▶ sealed ──▶ completed
       └──▶ canceled, expired

Sealing records that the staged file is verified and about to be linked into the store. Nothing writes to a sealed
upload, since its file may be a blob already, and whoever finds one finishes it.
"""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from sqlalchemy import Connection, select

from ingest.access import PRIVATE, Principal, not_found
from ingest.artifacts import Artifacts
from ingest.blobs import Blobs
from ingest.catalog import Catalog, announce, fetch_one, new_id
from ingest.catalog.paging import newest_first
from ingest.catalog.schema import artifacts, chunks, uploads
from ingest.clock import Clock
from ingest.media import identify
from ingest.space import Space
from ingest.uploads import rows
from ingest.uploads.record import UploadRecord, encode_fields
from ingest.uploads.staging import Staging
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import ArtifactFields, Commit, Manifest, Scope, Upload, UploadList, UploadRequest, UploadStatus
from sheaf.models._base import Paging
from sheaf.models.artifacts import MAX_CHUNKS

# How long an upload that is over can still be looked at, and its commit replayed.
_REMEMBERED = timedelta(days=7)
_IS_PENDING = uploads.c.status == UploadStatus.PENDING


@dataclass(frozen=True)
class UploadLimits:
    artifact_bytes: int
    idle: timedelta


@dataclass(frozen=True)
class Slot:
    """Where a chunk belongs, and its digest if it has been acknowledged."""

    offset: int
    size: int
    sha256: str | None


@dataclass(frozen=True)
class Landing:
    manifest: Manifest
    created: bool


class Uploads:
    def __init__(
        self,
        catalog: Catalog,
        staging: Staging,
        blobs: Blobs,
        store: Artifacts,
        space: Space,
        limits: UploadLimits,
        clock: Clock,
    ) -> None:
        self._space = space
        self.limits = limits
        self._catalog = catalog
        self._staging = staging
        self._blobs = blobs
        self._artifacts = store
        self._clock = clock

    def admit(self, principal: Principal, fields: ArtifactFields, size: int) -> None:
        principal.require(Scope.ARTIFACT_WRITE)
        if fields.visibility != PRIVATE or fields.readers:
            principal.require(Scope.ARTIFACT_SHARE)
        if size > self.limits.artifact_bytes:
            raise SheafError(
                ErrorCode.ARTIFACT_TOO_LARGE,
                f"An artifact holds {self.limits.artifact_bytes:,} bytes at most. Split the file.",
                {"limit": self.limits.artifact_bytes},
            )

    def begin(self, principal: Principal, request: UploadRequest, memo: str | None = None) -> tuple[Upload, bool]:
        """The upload, and whether it is a new one that wants bytes. With a `memo` it is new, and is appended to."""
        self.admit(principal, request, request.size_bytes)
        upload = self._new(new_id("upl"), principal, request, request.size_bytes, request.chunk_size, request.sha256)
        if upload.chunk_count > MAX_CHUNKS:
            raise SheafError(
                ErrorCode.INVALID_REQUEST,
                f"An upload has {MAX_CHUNKS:,} chunks at most. "
                f"Use a chunkSize of {-(-upload.size // MAX_CHUNKS)} or more.",
                {"fieldPath": "chunkSize"},
            )
        if memo is not None:
            upload = replace(upload, filled=0, memo=memo)
        try:
            with self._catalog.write() as db:
                if memo is None and (earlier := self._already_held(db, upload) or self._already_begun(db, upload)):
                    return rows.describe(db, earlier, self._clock()), False
                twin = upload.sha256 and self._artifacts.find_twin(
                    db, upload.owner, upload.sha256, upload.artifact_fields
                )
                healing = bool(twin and twin.size == upload.size and memo is None)
                self._space.reserve(db, upload.id, upload.owner, upload.size, healing=healing)
                self._staging.create(upload.id)
                db.execute(uploads.insert(), asdict(upload))
                announce(db, "upload.begun", upload_id=upload.id)
                return rows.describe(db, upload, self._clock()), True
        except OSError:
            self._staging.remove(upload.id)
            raise

    def get(self, principal: Principal, upload_id: str) -> Upload:
        with self._catalog.read() as db:
            return rows.describe(db, rows.own(db, principal, upload_id), self._clock())

    def list_pending(self, principal: Principal, paging: Paging) -> UploadList:
        principal.require(Scope.ARTIFACT_WRITE)
        query = select(uploads).where(
            uploads.c.owner == principal.subject, _IS_PENDING, uploads.c.expires_at > self._clock()
        )
        with self._catalog.read() as db:
            found = newest_first(db, UploadRecord, query, paging)
            return UploadList(
                uploads=[rows.describe(db, row, self._clock()) for row in found.rows], next_cursor=found.next_cursor
            )

    def slot(self, principal: Principal, upload_id: str, index: int) -> Slot:
        with self._catalog.read() as db:
            upload = rows.own(db, principal, upload_id)
            upload.require_chunk(index)
            digest = db.scalar(select(chunks.c.sha256).where(chunks.c.upload_id == upload_id, chunks.c.number == index))
        # A late repeat of an acknowledged chunk is harmless, even after the commit.
        if digest is None or upload.status_at(self._clock()) == UploadStatus.EXPIRED:
            upload.require_open(self._clock())
        return Slot(upload.offset(index), upload.offset(index + 1) - upload.offset(index), digest)

    def acknowledge(self, principal: Principal, upload_id: str, index: int, digest: str) -> None:
        """The caller has the chunk's turn, and has synced its bytes."""
        with self._catalog.write() as db:
            rows.own(db, principal, upload_id).require_open(self._clock())
            db.execute(chunks.insert(), {"upload_id": upload_id, "number": index, "sha256": digest})
            rows.update(db, upload_id, expires_at=self._clock() + self.limits.idle)

    def record(self, principal: Principal, upload_id: str) -> UploadRecord:
        with self._catalog.read() as db:
            upload = rows.own(db, principal, upload_id)
        return replace(upload, status=upload.status_at(self._clock()))

    def fill(self, principal: Principal, upload_id: str, filled: int) -> None:
        """The caller has the upload's turn, and has synced its bytes up to here."""
        with self._catalog.write() as db:
            rows.own(db, principal, upload_id).require_open(self._clock())
            rows.update(db, upload_id, filled=filled, expires_at=self._clock() + self.limits.idle)

    def forget(self, principal: Principal, upload_id: str, index: int) -> None:
        with self._catalog.read() as db:
            rows.own(db, principal, upload_id).require_open(self._clock())
        running = self._staging.running_hash(upload_id)
        with running.lock, self._catalog.write() as db:
            upload = rows.own(db, principal, upload_id)
            upload.require_open(self._clock())
            upload.require_chunk(index)
            running.rewind_before(upload.offset(index))
            db.execute(chunks.delete().where(chunks.c.upload_id == upload_id, chunks.c.number == index))

    def hash_ahead(self, upload_id: str) -> bool:
        """Take the running hash over the next chunk, if it has come, so that little is left for the commit."""
        running = self._staging.running_hash(upload_id)
        with running.lock:
            with self._catalog.read() as db:
                upload = rows.load(db, upload_id)
                index = running.length // upload.chunk_size
                present = db.scalar(select(1).where(chunks.c.upload_id == upload_id, chunks.c.number == index))
            end = upload.offset(index + 1) if present else min(upload.offset(index + 1), upload.filled or 0)
            if upload.status != UploadStatus.PENDING:
                self._staging.remove(upload_id)
                return False
            if end <= running.length:
                return False
            running.extend_to(end)
            return True

    def commit(self, principal: Principal, upload_id: str, digest: str | None) -> Commit:
        with self._catalog.read() as db:
            upload = rows.own(db, principal, upload_id)
        if digest and upload.sha256 and digest != upload.sha256:
            raise SheafError(ErrorCode.CHECKSUM_MISMATCH, "This sha256 is not the one that the upload has.")
        if upload.status != UploadStatus.COMPLETED:
            if not upload.sealed:
                upload.require_open(self._clock())
            if landing := self._finish(upload_id, digest or upload.sha256):
                return Commit(upload_id=upload_id, artifact=landing.manifest, replayed=False)
        with self._catalog.read() as db:
            made = artifacts.c.id == rows.load(db, upload_id).artifact_id
            artifact_id = db.scalar(select(artifacts.c.id).where(made, artifacts.c.trashed_at.is_(None)))
            if artifact_id is None:
                raise not_found("artifact")
            return Commit(upload_id=upload_id, artifact=self._artifacts.manifest(db, artifact_id), replayed=True)

    def reserve_whole(self, principal: Principal, upload_id: str, size: int) -> None:
        """For an upload that comes in one piece. It may be called again with more, and holds until it lands."""
        with self._catalog.write() as db:
            self._space.reserve(db, upload_id, principal.subject, size, streaming=True)

    def land_whole(
        self, principal: Principal, upload_id: str, fields: ArtifactFields, size: int, digest: str, verified: bool
    ) -> Landing:
        """Store a staged file that came in one piece, and that the caller has hashed and synced."""
        upload = self._new(upload_id, principal, fields, size, max(size, 1), digest)
        upload = replace(upload, sealed=True, verified=verified)
        with self._staging.running_hash(upload_id).lock:
            with self._catalog.write() as db:
                self._space.reserve(db, upload_id, principal.subject, size)
                db.execute(uploads.insert(), asdict(upload))
            self._space.release(upload_id)
            return self._land(upload)

    def abandon(self, upload_id: str) -> None:
        """Drop a staged file that was meant for `land_whole`, unless it got far enough to be finished."""
        self._space.release(upload_id)
        with self._catalog.read() as db:
            if not db.scalar(select(1).where(uploads.c.id == upload_id, _IS_PENDING)):
                self._staging.remove(upload_id)

    def cancel(self, principal: Principal, upload_id: str) -> Upload:
        with self._catalog.write() as db:
            upload = rows.own(db, principal, upload_id)
            if upload.status_at(self._clock()) not in (UploadStatus.CANCELED, UploadStatus.EXPIRED):
                upload.require_open(self._clock())
                rows.close(db, upload_id, UploadStatus.CANCELED)
            described = rows.describe(db, rows.load(db, upload_id), self._clock())
        self._staging.remove(upload_id)
        return described

    def sweep(self) -> None:
        """Expire idle uploads, and finish sealed ones that a crash or a failing disk interrupted."""
        with self._catalog.write() as db:
            moment = self._clock()
            idle = db.scalars(
                select(uploads.c.id).where(_IS_PENDING, ~uploads.c.sealed, uploads.c.expires_at <= moment)
            ).all()
            for upload_id in idle:
                rows.close(db, upload_id, UploadStatus.EXPIRED)
            db.execute(uploads.delete().where(~_IS_PENDING, uploads.c.expires_at < moment - _REMEMBERED))
            sealed = db.scalars(select(uploads.c.id).where(_IS_PENDING, uploads.c.sealed)).all()
        for upload_id in idle:
            self._staging.remove(upload_id)
        for upload_id in sealed:
            self._finish(upload_id, None)

    def recover(self) -> None:
        """Before any request: remove the staged files that no upload accounts for, and the reverse."""
        with self._catalog.write() as db:
            pending = set(db.scalars(select(uploads.c.id).where(_IS_PENDING)))
            for upload_id in pending:
                if not self._staging.path(upload_id).exists():
                    rows.close(db, upload_id, UploadStatus.EXPIRED)
        self._staging.sweep(keep=pending)

    def _finish(self, upload_id: str, digest: str | None) -> Landing | None:
        """Verify, seal and land. None if someone else has completed the upload meanwhile."""
        running = self._staging.running_hash(upload_id)
        with running.lock:
            with self._catalog.read() as db:
                upload = rows.load(db, upload_id)
                missing = rows.missing(db, upload)
            if upload.status == UploadStatus.COMPLETED:
                self._staging.remove(upload_id)
                return None
            if upload.sealed:
                return self._land(upload)
            upload.require_open(self._clock())
            if missing:
                raise SheafError(
                    ErrorCode.CHUNKS_MISSING,
                    "Some chunks have not arrived. Send those in details.missingChunks, and commit again.",
                    {"missingChunks": missing},
                )
            if digest is None and upload.filled is None:
                raise SheafError(
                    ErrorCode.INVALID_REQUEST,
                    "Give the sha256 of the whole file, when the upload begins or at its commit.",
                    {"fieldPath": "sha256"},
                )
            running.extend_to(upload.size)
            if digest and running.hexdigest() != digest:
                raise SheafError(
                    ErrorCode.CHECKSUM_MISMATCH,
                    "The chunks do not add up to this sha256. Delete the wrong ones and send them again, or cancel.",
                )
            with self._catalog.write() as db:
                rows.load(db, upload_id).require_open(self._clock())
                rows.update(db, upload_id, sealed=True, sha256=running.hexdigest(), verified=bool(digest))
            return self._land(replace(upload, sha256=running.hexdigest(), verified=bool(digest)))

    def _land(self, upload: UploadRecord) -> Landing:
        assert upload.sha256 is not None
        fields, staged = upload.artifact_fields, self._staging.path(upload.id)
        media = identify(staged, fields.media_type, fields.filename)
        self._blobs.adopt(staged, upload.sha256)
        with self._catalog.write() as db:
            self._blobs.note_condition(db, upload.sha256, None)
            twin = self._artifacts.find_twin(db, upload.owner, upload.sha256, fields)
            artifact = twin or self._artifacts.create(
                db, upload.owner, upload.sha256, upload.size, media, fields, upload.verified
            )
            self._artifacts.receive(db, artifact, fields, upload.verified)
            rows.update(db, upload.id, status=UploadStatus.COMPLETED, artifact_id=artifact.id)
            announce(db, "upload.completed", upload_id=upload.id, artifact_id=artifact.id)
            manifest = self._artifacts.manifest(db, artifact.id)
        self._staging.remove(upload.id)
        return Landing(manifest, created=twin is None)

    def _already_held(self, db: Connection, upload: UploadRecord) -> UploadRecord | None:
        """Complete the upload at once if its owner has the artifact. Other owners' bytes never count."""
        fields = upload.artifact_fields
        twin = self._artifacts.find_twin(db, upload.owner, upload.sha256, fields) if upload.sha256 else None
        if twin is None or twin.size != upload.size or not self._blobs.looks_whole(db, twin.sha256, twin.size):
            return None
        self._artifacts.receive(db, twin, fields, verified=True)
        completed = replace(upload, status=UploadStatus.COMPLETED, artifact_id=twin.id)
        db.execute(uploads.insert(), asdict(completed))
        return completed

    def _already_begun(self, db: Connection, upload: UploadRecord) -> UploadRecord | None:
        if upload.sha256 is None:
            return None
        same = [
            uploads.c[name] == getattr(upload, name)
            for name in ("owner", "sha256", "size", "chunk_size", "fields", "filled")
        ]
        query = select(uploads).where(*same, _IS_PENDING, uploads.c.expires_at > self._clock())
        return fetch_one(db, UploadRecord, query)

    def _new(
        self, upload_id: str, owner: Principal, fields: ArtifactFields, size: int, chunk_size: int, digest: str | None
    ) -> UploadRecord:
        moment = self._clock()
        return UploadRecord(
            id=upload_id,
            owner=owner.subject,
            status=UploadStatus.PENDING,
            size=size,
            chunk_size=chunk_size,
            sha256=digest,
            fields=encode_fields(fields),
            sealed=False,
            verified=True,
            created_at=moment,
            expires_at=moment + self.limits.idle,
        )
