"""Letting an SDK's ASGI application answer a request that the hub has already authenticated and read."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from aiohttp import web

from ingest.threads import wait_at_most

Message = MutableMapping[str, Any]
Application = Callable[
    [Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]], Awaitable[None]
]

# aiohttp tells a handler nothing when its client leaves, so the connection is looked at.
_LOOK_SECONDS = 1


class Bridge:
    def __init__(self) -> None:
        self._stopping = asyncio.Event()

    def hang_up(self) -> None:
        """End every stream, as if its client had left."""
        self._stopping.set()

    async def call(
        self, application: Application, request: web.Request, body: bytes, state: Mapping[str, Any] | None = None
    ) -> web.StreamResponse:
        response, unread = web.StreamResponse(), [body]

        async def receive() -> Message:
            if unread:
                return {"type": "http.request", "body": unread.pop()}
            while request.transport and not request.transport.is_closing() and not self._stopping.is_set():
                await wait_at_most(self._stopping, _LOOK_SECONDS)
            return {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            with suppress(ConnectionError):
                if message["type"] == "http.response.start":
                    response.set_status(message["status"])
                    for name, value in message["headers"]:
                        if name.lower() not in (b"connection", b"cache-control"):
                            response.headers.add(name.decode(), value.decode("latin-1"))
                    await response.prepare(request)
                elif message.get("body"):
                    await response.write(message["body"])

        scope = {
            "type": "http",
            "asgi": {"version": "3.0"},
            "method": request.method,
            "scheme": request.scheme,
            "path": request.path,
            "query_string": b"",
            "headers": [(name.lower(), value) for name, value in request.raw_headers],
            "state": dict(state or {}),
        }
        await application(scope, receive, send)
        return response
