"""The upload state machine. Each method is one blocking step.

pending ──commit──▶ sealed ──▶ completed
   └──▶ canceled, expired
"""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, exists, select

from ingest.access import PRIVATE, Principal, not_found
from ingest.artifacts import Artifacts
from ingest.blobs import Blobs
from ingest.catalog import Catalog, announce, fetch_one, new_id
from ingest.catalog.paging import newest_first
from ingest.catalog.schema import artifacts, chunks, pieces, uploads
from ingest.clock import Clock
from ingest.records import ArtifactRecord
from ingest.space import Space
from ingest.uploads import rows
from ingest.uploads.landing import Lander, Landing
from ingest.uploads.record import UploadRecord, encode_fields
from ingest.uploads.staging import Piece, Staging
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import ArtifactFields, Commit, Scope, Upload, UploadList, UploadRequest, UploadStatus
from sheaf.models._base import Paging
from sheaf.models.artifacts import MAX_CHUNKS

# How long an upload that is over can still be looked at, and its commit replayed.
_REMEMBERED = timedelta(days=7)
_IS_PENDING = uploads.c.status == UploadStatus.PENDING
_IS_RESUMABLE = uploads.c.filled.is_not(None) | exists().where(chunks.c.upload_id == uploads.c.id)
_PENDING_IDS = select(uploads.c.id).where(_IS_PENDING)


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
        self._lander = Lander(catalog, staging, blobs, store, clock)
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
        # Before the transaction, since a bucket may be slow to answer.
        with self._catalog.read() as db:
            twin = self._twin(db, upload)
        held = twin and self._blobs.whole(self._catalog, twin.sha256, twin.size)
        try:
            with self._catalog.write() as db:
                twin = self._twin(db, upload)
                earlier = self._complete_at_once(db, upload, twin) if twin and held else self._already_begun(db, upload)
                if earlier:
                    return rows.describe(db, earlier, self._clock()), False
                self._space.reserve(db, upload.id, upload.owner, upload.size, healing=bool(twin))
                if self._staging.in_place:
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
        query = select(uploads).where(uploads.c.owner == principal.subject, _IS_PENDING, self._is_current())
        with self._catalog.read() as db:
            found = newest_first(db, UploadRecord, query, paging)
            return UploadList(
                uploads=[rows.describe(db, row, self._clock()) for row in found.rows], next_cursor=found.next_cursor
            )

    def slot(self, principal: Principal, upload_id: str, index: int) -> Slot:
        with self._catalog.read() as db:
            upload = rows.own(db, principal, upload_id)
            upload.require_chunk(index)
            digest = rows.chunk_digest(db, upload_id, index)
        # A late repeat of an acknowledged chunk is harmless, even after the commit.
        if digest is None or upload.status_at(self._clock()) == UploadStatus.EXPIRED:
            upload.require_open(self._clock())
        return Slot(upload.offset(index), upload.offset(index + 1) - upload.offset(index), digest)

    def acknowledge(
        self, principal: Principal, upload_id: str, index: int, digest: str, piece: Piece | None
    ) -> str | None:
        """The caller has the chunk's turn, and has synced its bytes. If another hub was first, gives its digest."""
        with self._catalog.write() as db:
            upload = rows.own(db, principal, upload_id)
            if piece and (earlier := rows.chunk_digest(db, upload_id, index)):
                return earlier
            upload.require_open(self._clock())
            db.execute(chunks.insert(), {"upload_id": upload_id, "number": index, "sha256": digest})
            rows.add_piece(db, upload_id, piece)
            rows.update(db, upload_id, expires_at=self._clock() + self.limits.idle)
        return None

    def record(self, principal: Principal, upload_id: str) -> UploadRecord:
        with self._catalog.read() as db:
            upload = rows.own(db, principal, upload_id)
        return replace(upload, status=upload.status_at(self._clock()))

    def fill(self, principal: Principal, upload_id: str, filled: int, piece: Piece | None) -> None:
        """The caller has the upload's turn, and has synced its bytes up to here."""
        with self._catalog.write() as db:
            upload = rows.own(db, principal, upload_id)
            upload.require_open(self._clock())
            # Another hub has taken bytes meanwhile.
            if piece and piece.start != upload.filled:
                raise upload.wrong_offset()
            rows.add_piece(db, upload_id, piece)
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
            db.execute(pieces.delete().where(pieces.c.upload_id == upload_id, pieces.c.start == upload.offset(index)))

    def hash_ahead(self, upload_id: str) -> bool:
        """Take the running hash over the next chunk, if it has come, so that little is left for the commit."""
        running = self._staging.running_hash(upload_id)
        with running.lock:
            with self._catalog.read() as db:
                upload = rows.load(db, upload_id)
                index = running.length // upload.chunk_size
                present = rows.chunk_digest(db, upload_id, index)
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
            if landing := self._lander.finish(upload_id, digest or upload.sha256):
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
        upload = replace(upload, sealed=True, verified=verified, expires_at=upload.created_at)
        with self._staging.running_hash(upload_id).lock:
            with self._catalog.write() as db:
                self._space.reserve(db, upload_id, principal.subject, size)
                db.execute(uploads.insert(), asdict(upload))
            self._space.release(upload_id)
            if landing := self._lander.land(upload):
                return landing
        raise SheafError(ErrorCode.STATE_CONFLICT, "The upload was interrupted. Send it again.", retryable=True)

    def abandon(self, upload_id: str) -> None:
        """Drop what was meant for `land_whole`. If the catalog fails too, the sweep does."""
        self._space.release(upload_id)
        with suppress(OSError, SheafError):
            self._lander.drop(upload_id)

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
        """Expire idle uploads, and settle sealed ones that a crash or a failing disk interrupted."""
        with self._catalog.write() as db:
            moment = self._clock()
            idle = db.scalars(
                select(uploads.c.id).where(_IS_PENDING, ~uploads.c.sealed, uploads.c.expires_at <= moment)
            ).all()
            for upload_id in idle:
                rows.close(db, upload_id, UploadStatus.EXPIRED)
            db.execute(uploads.delete().where(~_IS_PENDING, uploads.c.expires_at < moment - _REMEMBERED))
            left = uploads.c.sealed & (uploads.c.expires_at <= moment - self._staging.patience)
            sealed = db.execute(_PENDING_IDS.add_columns(_IS_RESUMABLE).where(left)).all()
        for upload_id in idle:
            self._staging.remove(upload_id)
        for upload_id, is_resumable in sealed:
            if is_resumable:
                self._lander.finish(upload_id, None)
            else:
                self._lander.drop(upload_id)
        self._staging.sweep_pieces(self._pending_ids)

    def recover(self) -> None:
        """Before any request: remove the staged files that no upload accounts for, and the reverse."""
        with self._catalog.write() as db:
            pending = set(db.scalars(_PENDING_IDS))
            for upload_id in pending if self._staging.in_place else ():
                if not self._staging.path(upload_id).exists():
                    rows.close(db, upload_id, UploadStatus.EXPIRED)
        self._staging.sweep(keep=pending if self._staging.in_place else ())

    def _is_current(self) -> ColumnElement[bool]:
        return uploads.c.sealed | (uploads.c.expires_at > self._clock())

    def _pending_ids(self) -> set[str]:
        with self._catalog.read() as db:
            return set(db.scalars(_PENDING_IDS))

    def _twin(self, db: Connection, upload: UploadRecord) -> ArtifactRecord | None:
        """The owner's own artifact that this upload would end in. Other owners' bytes never count."""
        if upload.sha256 is None or upload.filled is not None:
            return None
        twin = self._artifacts.find_twin(db, upload.owner, upload.sha256, upload.artifact_fields)
        return twin if twin and twin.size == upload.size else None

    def _complete_at_once(self, db: Connection, upload: UploadRecord, twin: ArtifactRecord) -> UploadRecord:
        self._artifacts.receive(db, twin, upload.artifact_fields, verified=True)
        completed = replace(upload, status=UploadStatus.COMPLETED, artifact_id=twin.id)
        db.execute(uploads.insert(), asdict(completed))
        return completed

    def _already_begun(self, db: Connection, upload: UploadRecord) -> UploadRecord | None:
        if upload.sha256 is None or upload.filled is not None:
            return None
        same = [
            uploads.c[name] == getattr(upload, name)
            for name in ("owner", "sha256", "size", "chunk_size", "fields", "filled")
        ]
        query = select(uploads).where(*same, _IS_PENDING, self._is_current())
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
