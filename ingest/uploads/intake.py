"""Streaming bytes into staging, a few MiB at a time."""

from collections.abc import AsyncIterator, Callable
from contextlib import closing
from dataclasses import replace

from ingest.access import Principal
from ingest.threads import offload
from ingest.uploads.completion import Completion
from ingest.uploads.hashers import Hashers
from ingest.uploads.service import Uploads
from ingest.uploads.staging import Sink, Staging
from ingest.uploads.turns import Turns
from sheaf.errors import ErrorCode, SheafError
from sheaf.models import ArtifactFields, ChunkReceipt, Scope

BUFFER_BYTES = 2 << 20


async def _pour(
    body: AsyncIterator[bytes], sink: Sink, check_size: Callable[[int], None], write: Callable[[list[bytes]], None]
) -> list[bytes]:
    """Write the body as it comes. Its tail is returned, to be written in the same thread hop as the sync."""
    pieces: list[bytes] = []
    received = 0
    async for piece in body:
        received += len(piece)
        check_size(received)
        pieces.append(piece)
        if received - sink.size >= BUFFER_BYTES:
            await offload(write, pieces)
            pieces = []
    return pieces


class Intake:
    def __init__(self, uploads: Uploads, staging: Staging) -> None:
        self._uploads = uploads
        self._staging = staging
        self._turns = Turns()
        self._hashers = Hashers(uploads.hash_ahead)

    async def chunk(
        self,
        principal: Principal,
        upload_id: str,
        index: int,
        body: AsyncIterator[bytes],
        length: int | None = None,
        digest: str | None = None,
    ) -> ChunkReceipt:
        principal.require(Scope.ARTIFACT_WRITE)
        # The subject is part of the key, so that no one can displace the writer of another's upload.
        async with self._turns.take((principal.subject, upload_id, index)) as turn:
            slot = await offload(self._uploads.slot, principal, upload_id, index)
            wrong_size = SheafError(ErrorCode.ARTIFACT_CONFLICT, f"Chunk {index} must be exactly {slot.size} bytes.")
            if length not in (None, slot.size):
                raise wrong_size

            def check_size(received: int) -> None:
                if received > slot.size:
                    raise wrong_size

            def finish(tail: list[bytes]) -> bool:
                sink.write(tail)
                if sink.size != slot.size:
                    raise wrong_size
                sink.verify(digest)
                earlier = slot.sha256 or self._uploads.acknowledge(
                    principal, upload_id, index, sink.hexdigest(), sink.sync()
                )
                if earlier not in (None, sink.hexdigest()):
                    raise SheafError(
                        ErrorCode.ARTIFACT_CONFLICT, f"Chunk {index} holds other bytes. Delete it to send it anew."
                    )
                return earlier is not None

            # An acknowledged chunk is never written again. A repeat is only hashed.
            with closing(Sink(None) if slot.sha256 else self._staging.sink(upload_id, slot.offset)) as sink:
                try:
                    duplicate = await offload(finish, await _pour(turn.guard(body), sink, check_size, sink.write))
                except FileNotFoundError:
                    # The upload was canceled or expired meanwhile, and asking again says which. Else its file was lost.
                    await offload(self._uploads.slot, principal, upload_id, index)
                    message = f"Chunk {index} could not be kept. Send it again."
                    raise SheafError(ErrorCode.STATE_CONFLICT, message, retryable=True) from None
        if self._staging.in_place:
            await self._hashers.keep_pace(upload_id)
        return ChunkReceipt(upload_id=upload_id, index=index, sha256=sink.hexdigest(), duplicate=duplicate)

    async def whole(
        self,
        principal: Principal,
        fields: ArtifactFields,
        body: AsyncIterator[bytes],
        length: int | None = None,
        digest: str | None = None,
    ) -> Completion:
        self._uploads.admit(principal, fields, length or 0)
        upload = replace(self._uploads.draft(principal, fields, length or 0, digest), length_deferred=length is None)

        def write(pieces: list[bytes]) -> None:
            if length is None:
                self._uploads.reserve_whole(replace(upload, size=sink.size + sum(map(len, pieces))))
            sink.write(pieces)

        def finish(tail: list[bytes]) -> Completion:
            sink.write(tail)
            return self._uploads.complete_whole(upload, sink)

        with closing(Sink(self._staging.path(upload.id))) as sink:
            try:
                upload = await offload(self._uploads.reserve_whole, upload)
                await offload(self._staging.create, upload.id, resumable=False)
                tail = await _pour(body, sink, lambda received: self._uploads.admit(principal, fields, received), write)
                return await offload(finish, tail)
            except BaseException:
                await offload(self._uploads.abandon, upload.id)
                raise

    async def inline(
        self,
        principal: Principal,
        fields: ArtifactFields,
        data: bytes,
        digest: str | None = None,
        *,
        current_acl_only: bool = False,
    ) -> Completion:
        """With `current_acl_only`, it ends in an earlier artifact only if that has the ACL of `fields` now."""
        self._uploads.admit(principal, fields, len(data))
        upload = self._uploads.draft(principal, fields, len(data), digest)
        try:
            return await offload(self._uploads.store, upload, data, current_acl_only=current_acl_only)
        except BaseException:
            await offload(self._uploads.abandon, upload.id)
            raise

    def hash_ahead(self, upload_id: str) -> None:
        if self._staging.in_place:
            self._hashers.start(upload_id)

    async def close(self) -> None:
        await self._hashers.close()
