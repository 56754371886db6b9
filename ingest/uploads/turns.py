"""One writer at a time for each chunk, and a way for a new connection to take over from a stalled one."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from ingest.threads import wait_at_most
from sheaf.errors import ErrorCode, SheafError

# A writer loses its turn to a newcomer once it has been silent, or has kept them waiting, for this many seconds.
_SILENCE = 1.0
_PATIENCE = 5.0


class Turn:
    def __init__(self) -> None:
        self.began_at = self.heard_at = time.monotonic()
        self.over = asyncio.Event()
        self._displaced = False
        self._listening: asyncio.Timeout | None = None

    async def guard(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """The body, until the turn is lost. Only waiting for the network is interrupted, never a write."""
        while not self._displaced:
            try:
                async with asyncio.timeout(None) as self._listening:
                    piece = await anext(body, None)
            except TimeoutError:
                break
            finally:
                self._listening = None
            if piece is None:
                return
            self.heard_at = time.monotonic()
            yield piece
        raise SheafError(
            ErrorCode.STATE_CONFLICT,
            "Another connection has taken these bytes over. Send them again if they are still missing.",
            retryable=True,
        )

    def displace(self) -> None:
        if self._listening and not self._displaced:
            self._listening.reschedule(0)
        self._displaced = True


class Turns:
    def __init__(self) -> None:
        self._held: dict[Hashable, Turn] = {}

    @asynccontextmanager
    async def take(self, key: Hashable) -> AsyncIterator[Turn]:
        """Begins only when the writer before has left, so a displaced writer can write no more."""
        arrived_at = time.monotonic()
        while holder := self._held.get(key):
            deadline = min(holder.heard_at + _SILENCE, max(arrived_at, holder.began_at) + _PATIENCE)
            if deadline > time.monotonic():
                await wait_at_most(holder.over, deadline - time.monotonic())
            else:
                holder.displace()
                await holder.over.wait()
        turn = self._held[key] = Turn()
        try:
            yield turn
        finally:
            del self._held[key]
            turn.over.set()
