"""The end of an upload: verify it, seal it, take it into the store, and make its manifest.

Sealing records that the staged bytes are verified and about to enter the store. Nothing writes to a sealed upload,
since its file may be a blob already, and whoever finds one finishes it, or drops it if it came in one piece.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, bindparam, select

from ingest.artifacts import Artifacts
from ingest.blob_removal import await_removal
from ingest.blobs import Blobs, condemn_blob, lock_blob, note_condition
from ingest.catalog import Catalog, announce, fetch_all, for_update
from ingest.clock import Clock
from ingest.lookup import writable_collection
from ingest.media import identify
from ingest.records import ArtifactRecord
from ingest.space import Space
from ingest.uploads import rows
from ingest.uploads.losses import Losses
from ingest.uploads.places import has_place_changed, lock_place
from ingest.uploads.record import UploadRecord, chunks_missing
from ingest.uploads.rows import IS_PENDING
from ingest.uploads.staging import Piece, Staging
from ingest.uploads.tables import appends, pieces, uploads
from ingest.uploads.twins import find_twin
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Manifest, UploadStatus

_FORGET_STAGED = [table.delete().where(table.c.upload_id == bindparam("id")) for table in (appends, pieces)]
_SEALED = select(uploads).where(
    uploads.c.owner == bindparam("owner"), uploads.c.sha256 == bindparam("digest"), IS_PENDING, uploads.c.sealed
)


@dataclass(frozen=True)
class Completion:
    manifest: Manifest
    created: bool


def _changed() -> SheafError:
    return SheafError(ErrorCode.STATE_CONFLICT, "A chunk changed during the commit. Commit again.", retryable=True)


def _is_overtaken(db: Connection, upload: UploadRecord) -> bool:
    """Its twin or its path has been trashed, its path has got other bytes, or its sender may no longer write there."""
    fields = upload.artifact_fields
    try:
        if fields.collection_id:
            writable_collection(db, upload.sender, fields.collection_id)
    except SheafError:
        return True
    is_stale = upload.twin_id is not None or has_place_changed(db, upload)
    return is_stale and find_twin(db, upload) is None


class Completer:
    def __init__(
        self,
        catalog: Catalog,
        staging: Staging,
        blobs: Blobs,
        artifacts: Artifacts,
        space: Space,
        losses: Losses,
        clock: Clock,
    ) -> None:
        self._catalog = catalog
        self._staging = staging
        self._blobs = blobs
        self._artifacts = artifacts
        self._space = space
        self._losses = losses
        self._clock = clock

    def finish(self, upload_id: str, digest: str | None) -> Completion | None:
        """None if someone else has completed the upload meanwhile."""
        with self._staging.running_hash(upload_id).lock:
            with self._catalog.read() as db:
                upload = rows.load(db, upload_id)
                missing, staged = rows.missing(db, upload), rows.pieces_of(db, upload_id)
            if upload.status == UploadStatus.COMPLETED:
                self._staging.clear(upload_id)
                return None
            if not upload.sealed:
                self._require_ready(upload, missing, digest)
            expected = upload.sha256 if upload.sealed else digest
            with self._losses.assembled(upload, staged, expected) as found:
                if found and expected in (None, found):
                    return self.complete(upload if upload.sealed else self._seal(upload, staged, found, bool(digest)))
            self._refuse(upload, mismatch=found is not None and not upload.sealed)
            return None

    def complete(self, upload: UploadRecord, *, current_acl_only: bool = False) -> Completion | None:
        """For a sealed upload whose file is here. The caller holds its running hash's lock."""
        assert upload.sha256 is not None
        fields, staged = upload.artifact_fields, self._staging.path(upload.id)
        media = identify(staged, fields.media_type, fields.filename)
        await_removal(self._catalog, upload.sha256, self._clock)
        self._blobs.adopt(staged, upload.sha256)
        with self._catalog.write() as db:
            lock_blob(db, upload.sha256)
            current = rows.load(db, upload.id, locked=True)
            if current.status != UploadStatus.PENDING:
                return None
            if not current.sealed or current.sha256 != upload.sha256:
                raise _changed()
            note_condition(db, upload.sha256, None)
            before = lock_place(db, current)
            twin = self._twin_or_room(db, current, current_acl_only)
            artifact = twin or self._artifacts.create(db, current, media, before)
            self._artifacts.start_derivation(db, artifact, fields, upload.verified)
            self._record(db, upload, artifact.id)
            manifest = self._artifacts.manifest(db, artifact.id)
        for upload_id in {upload.id, *upload.part_ids}:
            self._staging.clear(upload_id)
        return Completion(manifest, created=twin is None)

    def settle(self, upload_id: str) -> None:
        """For a sealed upload whose commit was interrupted. It never undoes what has been done since."""
        with self._catalog.read() as db:
            upload = rows.load(db, upload_id)
            wanted = rows.is_resumable(db, upload) and not _is_overtaken(db, upload)
        if upload.sealed and wanted:
            self.finish(upload_id, None)
        elif upload.sealed:
            self.drop(upload_id)

    def drop(self, upload_id: str) -> None:
        """End an upload that came in one piece, or was sealed, and was not completed.

        Its sender was told of no success, and sends it anew. Were it finished later, it could bring back what they
        have trashed by then.
        """
        with self._staging.running_hash(upload_id).lock:
            self._staging.discard_file(upload_id)
            self._expire(upload_id)

    def _expire(self, upload_id: str) -> None:
        with self._catalog.write() as db:
            if digest := db.scalar(for_update(select(uploads.c.sha256).where(uploads.c.id == upload_id, IS_PENDING))):
                rows.close(db, upload_id, UploadStatus.EXPIRED)
                condemn_blob(db, digest)

    def _require_ready(self, upload: UploadRecord, missing: list[tuple[int, int]], digest: str | None) -> None:
        upload.require_open(self._clock())
        if upload.is_partial:
            raise SheafError(ErrorCode.STATE_CONFLICT, "A partial upload makes no artifact. Join it to a final one.")
        if upload.length_deferred:
            raise SheafError(ErrorCode.STATE_CONFLICT, "The upload has no length yet. Give Upload-Length in a PATCH.")
        if missing:
            raise chunks_missing(missing)
        if digest is None and upload.filled is None:
            raise SheafError(
                ErrorCode.INVALID_REQUEST,
                "Give the sha256 of the whole file, when the upload begins or at its commit.",
                {"fieldPath": "sha256"},
            )

    def _seal(self, upload: UploadRecord, staged: Sequence[Piece], found: str, verified: bool) -> UploadRecord:
        with self._catalog.write() as db:
            lock_blob(db, found)
            current = rows.load(db, upload.id, locked=True)
            # Another hub has sealed the same bytes.
            if current.sealed and current.sha256 == found:
                return current
            current.require_open(self._clock())
            if rows.pieces_of(db, upload.id) != staged:
                raise _changed()
            # Already here, so that an upload that has no place or no room can still be canceled.
            lock_place(db, current)
            twin = self._twin_or_room(db, replace(current, sha256=found))
            rows.update(
                db,
                upload.id,
                sealed=True,
                sha256=found,
                verified=verified,
                twin_id=twin and twin.id,
                over_quota=current.over_quota and twin is not None,
                expires_at=self._clock(),
            )
        return replace(upload, sha256=found, verified=verified)

    def _twin_or_room(
        self, db: Connection, upload: UploadRecord, current_acl_only: bool = False
    ) -> ArtifactRecord | None:
        twin = find_twin(db, upload, current_acl_only=current_acl_only, locked=True)
        if twin is None and upload.over_quota:
            self._space.require_quota(db, upload)
        return twin

    def _record(self, db: Connection, upload: UploadRecord, artifact_id: str) -> None:
        rows.update(db, upload.id, status=UploadStatus.COMPLETED, artifact_id=artifact_id)
        for statement in _FORGET_STAGED:
            db.execute(statement, {"id": upload.id})
        for part_id in set(upload.part_ids):
            # Its share of the quota passes to one artifact only.
            rows.load(db, part_id, locked=True).require_open(self._clock())
            rows.close(db, part_id, UploadStatus.CANCELED)
        # This may be the second try of an upload that was interrupted. `settle` must know.
        for other in fetch_all(db, UploadRecord, _SEALED, owner=upload.owner, digest=upload.sha256):
            if twin := find_twin(db, other):
                rows.update(db, other.id, twin_id=twin.id)
        announce(db, "upload.completed", upload.id, artifact_id=artifact_id)

    def _refuse(self, upload: UploadRecord, mismatch: bool) -> None:
        """The staged bytes are gone, or are not those expected. Says why, unless the upload is completed by now."""
        with self._catalog.read() as db:
            resumable = rows.is_resumable(db, upload)
        if upload.sealed and not resumable:
            self._expire(upload.id)
        self._losses.take_back(upload.id, failed_seal=upload.sealed)
        with self._catalog.read() as db:
            current = rows.load(db, upload.id)
            missing = rows.missing(db, current)
        if current.status == UploadStatus.COMPLETED:
            return
        current.require_open(self._clock())
        if missing:
            raise chunks_missing(missing)
        if not mismatch:
            raise _changed()
        raise SheafError(
            ErrorCode.CHECKSUM_MISMATCH,
            "The chunks do not add up to this sha256. Delete the wrong ones and send them again, or cancel.",
        )
