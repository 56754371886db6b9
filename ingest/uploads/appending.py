"""Uploads that grow at their end, by any number of bytes at a time. This is what tus needs."""

from collections.abc import AsyncIterator
from contextlib import closing, suppress
from typing import NamedTuple

from ingest.access import Principal, not_found
from ingest.threads import offload
from ingest.uploads.intake import BUFFER_BYTES, Intake
from ingest.uploads.ledger import Uploads
from ingest.uploads.record import UploadRecord
from ingest.uploads.staging import Sink, Staging
from ingest.uploads.turns import Turns
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import UploadRequest, UploadStatus

# A crash in the middle of one long request loses no more than this.
_KEEP_EVERY = 32 << 20


class Checksum(NamedTuple):
    algorithm: str
    hexdigest: str


class Appender:
    def __init__(self, uploads: Uploads, staging: Staging, intake: Intake) -> None:
        self._uploads = uploads
        self._staging = staging
        self._intake = intake
        self._turns = Turns()

    def begin(self, principal: Principal, request: UploadRequest, memo: str) -> UploadRecord:
        return self._settled(principal, self._uploads.begin(principal, request, memo)[0].upload_id)

    async def look(self, principal: Principal, upload_id: str) -> UploadRecord:
        """Whoever asks is about to resume, so a stalled writer is first made to leave what it has, and go."""
        async with self._turns.take((principal.subject, upload_id)):
            return await offload(self._settled, principal, upload_id)

    async def append(
        self, principal: Principal, upload_id: str, offset: int, body: AsyncIterator[bytes], checksum: Checksum | None
    ) -> UploadRecord:
        """With a checksum the body counts whole or not at all. Without one, what arrives before a break is kept."""
        async with self._turns.take((principal.subject, upload_id)) as turn:
            upload = await offload(self._settled, principal, upload_id)
            if offset != upload.filled:
                raise upload.wrong_offset()
            sink = self._staging.sink(upload_id, offset, checksum.algorithm if checksum else None)
            # The file goes when the upload is canceled or expires, and looking again says so.
            with closing(sink), suppress(FileNotFoundError):
                await self._receive(principal, upload, offset, turn.guard(body), sink, checksum)
            return await offload(self._settled, principal, upload_id)

    async def _receive(
        self,
        principal: Principal,
        upload: UploadRecord,
        offset: int,
        body: AsyncIterator[bytes],
        sink: Sink,
        checksum: Checksum | None,
    ) -> None:
        pieces: list[bytes] = []
        received = kept = 0

        async def keep() -> None:
            nonlocal kept
            if received > kept:
                await offload(self._keep, principal, upload.id, offset, sink, pieces, checksum)
                pieces.clear()
                kept = received
                self._intake.hash_ahead(upload.id)

        while True:
            try:
                piece = await anext(body, None)
            except SheafError:
                if checksum is None:
                    await keep()
                raise
            if piece is None:
                return await keep()
            received += len(piece)
            if offset + received > upload.size:
                raise SheafError(ErrorCode.REQUEST_TOO_LARGE, f"The upload was begun with a length of {upload.size}.")
            pieces.append(piece)
            if checksum is None and received - kept >= _KEEP_EVERY:
                await keep()
            elif received - sink.size >= BUFFER_BYTES:
                await offload(sink.write, pieces)
                pieces.clear()

    def _keep(
        self,
        principal: Principal,
        upload_id: str,
        offset: int,
        sink: Sink,
        tail: list[bytes],
        checksum: Checksum | None,
    ) -> None:
        sink.write(tail)
        if checksum and sink.hexdigest() != checksum.hexdigest:
            raise SheafError(
                ErrorCode.CHECKSUM_MISMATCH, "These bytes do not have the checksum that was given. Send them again."
            )
        self._uploads.fill(principal, upload_id, offset + sink.size, sink.sync())

    def _settled(self, principal: Principal, upload_id: str) -> UploadRecord:
        """A client takes a full offset for success, so one is told only while the artifact exists."""
        upload = self._uploads.record(principal, upload_id)
        if upload.filled is None or upload.status in (UploadStatus.CANCELED, UploadStatus.EXPIRED):
            raise not_found("upload")
        if upload.filled < upload.size:
            return upload
        try:
            # Again for a completed one, which is not found once its artifact is in the trash.
            self._uploads.commit(principal, upload_id, None)
        except SheafError as error:
            if error.code != ErrorCode.CHECKSUM_MISMATCH:
                raise
            self._uploads.cancel(principal, upload_id)
            raise SheafError(
                error.code, "The file does not have the sha256 of its metadata. Begin a new upload."
            ) from None
        return self._uploads.record(principal, upload_id)
