"""Letting an SDK's ASGI application answer a request that the hub has already authenticated and read."""

from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from aiohttp import web

from hub.web.connections import until_hangup
from hub.web.drain import DRAIN

Message = MutableMapping[str, Any]
Application = Callable[
    [Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]], Awaitable[None]
]


async def answer(
    application: Application, request: web.Request, body: bytes, state: Mapping[str, Any] | None = None
) -> web.StreamResponse:
    response, unread, stopping = web.StreamResponse(), [body], request.app[DRAIN].begun

    async def receive() -> Message:
        if unread:
            return {"type": "http.request", "body": unread.pop()}
        async with until_hangup(request):
            await stopping.wait()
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
        "query_string": request.rel_url.raw_query_string.encode(errors="replace"),
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
        "state": dict(state or {}),
    }
    await application(scope, receive, send)
    return response
