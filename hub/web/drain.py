"""Seeing the requests that are under way through to their end. aiohttp's own shutdown stops reading their bodies."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from ingest.threads import wait_at_most
from sheaf.errors import ErrorCode, SheafError


class Drain:
    def __init__(self) -> None:
        # For streams, which would otherwise never end.
        self.begun = asyncio.Event()
        self._under_way = 0
        self._quiet = asyncio.Event()
        self._quiet.set()

    @contextmanager
    def admitting(self) -> Iterator[None]:
        if self.begun.is_set():
            raise SheafError(ErrorCode.UNAVAILABLE, "The hub is stopping. Try again in a moment.")
        self._under_way += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._under_way -= 1
            if not self._under_way:
                self._quiet.set()

    async def run(self, seconds: float) -> None:
        self.begun.set()
        await wait_at_most(self._quiet, seconds)


DRAIN = web.AppKey("drain", Drain)
