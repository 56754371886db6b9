"""A loopback server for the hub to call."""

import asyncio
import json
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """It answers with the status that `statuses` has for the path, or 204. None means no answer at all.

    A function there is given the request, and awaited for the whole response.
    """

    def __init__(self):
        self.statuses, self.received, self.closing = {}, [], asyncio.Event()
        self._news = asyncio.Condition()

    def url(self, path="/hook"):
        return f"http://{self.host}{path}"

    def at(self, path="/hook"):
        return [it for it in self.received if it.path == path]

    async def gets(self, count, path="/hook"):
        async with asyncio.timeout(60), self._news:
            await self._news.wait_for(lambda: len(self.at(path)) >= count)
        return self.at(path)

    async def answer(self, request):
        status = self.statuses.get(request.path, 204)
        self.received.append(Received(request.path, dict(request.headers), await request.read()))
        async with self._news:
            self._news.notify_all()
        if callable(status):
            return await status(request)
        if status is None:
            await self.closing.wait()
        return web.Response(status=status or 503, headers={"Location": self.url("/elsewhere")})


@asynccontextmanager
async def receiving():
    receiver = Receiver()
    runner = web.ServerRunner(web.Server(receiver.answer, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    receiver.host = f"127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield receiver
    finally:
        receiver.closing.set()
        await runner.cleanup()
