"""Hashing uploads while they arrive. It is only a head start: a commit hashes whatever this has not."""

import asyncio
import logging
from collections.abc import Callable

from ingest.threads import offload

log = logging.getLogger(__name__)


class Hashers:
    def __init__(self, step: Callable[[str], bool]) -> None:
        """`step` hashes an upload's next chunk, and says whether there was one."""
        self._step = step
        self._at_work: dict[str, tuple[asyncio.Task[None], asyncio.Lock]] = {}

    async def keep_pace(self, upload_id: str) -> None:
        """Senders that outrun the hash each take a step of it, so that little is left for the commit."""
        if upload_id in self._at_work:
            await self._take_step(upload_id, self._at_work[upload_id][1])
        self.start(upload_id)

    def start(self, upload_id: str) -> None:
        if upload_id not in self._at_work:
            turn = asyncio.Lock()
            self._at_work[upload_id] = asyncio.create_task(self._run(upload_id, turn)), turn

    async def close(self) -> None:
        tasks = [task for task, _ in self._at_work.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, upload_id: str, turn: asyncio.Lock) -> None:
        try:
            while await self._take_step(upload_id, turn):
                pass
        finally:
            del self._at_work[upload_id]

    async def _take_step(self, upload_id: str, turn: asyncio.Lock) -> bool:
        try:
            async with turn:
                return await offload(self._step, upload_id)
        except OSError as error:
            log.debug("Hashing ahead in %s stopped: %s", upload_id, error.strerror)
            return False
