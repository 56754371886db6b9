"""The end of an upload: verify it, seal it, take it into the store, and make its manifest.

Sealing records that the staged bytes are verified and about to enter the store. Nothing writes to a sealed upload,
since its file may be a blob already, and whoever finds one finishes it, or drops it if it came in one piece.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import select

from ingest.artifacts import Artifacts
from ingest.blobs import Blobs, condemn_blob, note_condition
from ingest.catalog import Catalog, announce
from ingest.catalog.schema import pieces, uploads
from ingest.clock import Clock
from ingest.media import identify
from ingest.uploads import rows
from ingest.uploads.record import UploadRecord
from ingest.uploads.staging import Piece, Staging
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import Manifest, UploadStatus


@dataclass(frozen=True)
class Landing:
    manifest: Manifest
    created: bool


class Lander:
    def __init__(self, catalog: Catalog, staging: Staging, blobs: Blobs, store: Artifacts, clock: Clock) -> None:
        self._catalog = catalog
        self._staging = staging
        self._blobs = blobs
        self._artifacts = store
        self._clock = clock

    def finish(self, upload_id: str, digest: str | None) -> Landing | None:
        """None if someone else has completed the upload meanwhile."""
        with self._staging.running_hash(upload_id).lock:
            with self._catalog.read() as db:
                upload = rows.load(db, upload_id)
                missing, staged = rows.missing(db, upload), rows.pieces_of(db, upload_id)
            if upload.status == UploadStatus.COMPLETED:
                self._staging.remove(upload_id)
                return None
            if not upload.sealed:
                self._require_ready(upload, missing, digest)
            try:
                with self._staging.assembled(upload_id, upload.size, staged) as found:
                    if upload.sealed and found != upload.sha256:
                        return self._give_up(upload_id)
                    return self.land(upload if upload.sealed else self._seal(upload, staged, found, digest))
            except FileNotFoundError:
                return self._give_up(upload_id)

    def land(self, upload: UploadRecord) -> Landing | None:
        """For a sealed upload whose file is here. The caller holds its running hash's lock."""
        assert upload.sha256 is not None
        fields, staged = upload.artifact_fields, self._staging.path(upload.id)
        media = identify(staged, fields.media_type, fields.filename)
        self._blobs.adopt(staged, upload.sha256)
        with self._catalog.write() as db:
            if rows.load(db, upload.id).status != UploadStatus.PENDING:
                return None
            note_condition(db, upload.sha256, None)
            twin = self._artifacts.find_twin(db, upload.owner, upload.sha256, fields)
            artifact = twin or self._artifacts.create(
                db, upload.owner, upload.sha256, upload.size, media, fields, upload.verified
            )
            self._artifacts.receive(db, artifact, fields, upload.verified)
            rows.update(db, upload.id, status=UploadStatus.COMPLETED, artifact_id=artifact.id)
            db.execute(pieces.delete().where(pieces.c.upload_id == upload.id))
            announce(db, "upload.completed", upload_id=upload.id, artifact_id=artifact.id)
            manifest = self._artifacts.manifest(db, artifact.id)
        # It is stored, whatever becomes of this. The sweep takes what a failing bucket keeps.
        with suppress(SheafError):
            self._staging.remove(upload.id)
        return Landing(manifest, created=twin is None)

    def drop(self, upload_id: str) -> None:
        """End an upload that came in one piece and did not land.

        Its sender was told of no success, and sends it anew. Were it finished later, it would bring back an ACL that
        they may have narrowed by then.
        """
        pending = select(uploads.c.sha256).where(uploads.c.id == upload_id, uploads.c.status == UploadStatus.PENDING)
        with self._staging.running_hash(upload_id).lock:
            self._staging.discard_file(upload_id)
            with self._catalog.write() as db:
                if digest := db.scalar(pending):
                    rows.close(db, upload_id, UploadStatus.EXPIRED)
                    condemn_blob(db, digest)

    def _require_ready(self, upload: UploadRecord, missing: list[tuple[int, int]], digest: str | None) -> None:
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

    def _seal(self, upload: UploadRecord, staged: Sequence[Piece], found: str, digest: str | None) -> UploadRecord:
        if digest and found != digest:
            raise SheafError(
                ErrorCode.CHECKSUM_MISMATCH,
                "The chunks do not add up to this sha256. Delete the wrong ones and send them again, or cancel.",
            )
        with self._catalog.write() as db:
            current = rows.load(db, upload.id)
            # Another hub has sealed the same bytes.
            if current.sealed and current.sha256 == found:
                return current
            current.require_open(self._clock())
            if rows.pieces_of(db, upload.id) != staged:
                raise SheafError(ErrorCode.STATE_CONFLICT, "A chunk changed during the commit. Commit again.")
            rows.update(db, upload.id, sealed=True, sha256=found, verified=bool(digest), expires_at=self._clock())
        return replace(upload, sha256=found, verified=bool(digest))

    def _give_up(self, upload_id: str) -> Landing | None:
        """The staged bytes are gone. That is as it should be if the upload has ended meanwhile."""
        with self._catalog.write() as db:
            status = rows.load(db, upload_id).status
            if status == UploadStatus.PENDING:
                rows.close(db, upload_id, UploadStatus.EXPIRED)
        self._staging.remove(upload_id)
        if status != UploadStatus.COMPLETED:
            raise SheafError(ErrorCode.STATE_CONFLICT, "The upload has ended, or its bytes are gone. Begin a new one.")
        return None
