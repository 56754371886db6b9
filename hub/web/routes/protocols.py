"""The doors for A2A and MCP. Each SDK takes a second and some 30 MB to load, so it is loaded when first asked for."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from importlib import import_module

from aiohttp import hdrs, web
from yarl import URL

from hub.protocols.a2a.parts import BadPart, check_parts
from hub.protocols.a2a.services import A2aServices
from hub.protocols.asgi import Application, answer
from hub.web import cors
from hub.web.admission import admit_stream, admit_wait
from hub.web.connections import until_hangup
from hub.web.parsing import json_bytes, json_value
from hub.web.routing import JSON, Routes, base_url
from ingest.access import Principal
from ingest.correlation import correlation_id
from ingest.threads import offload
from sheaf.errors import ErrorCode, SheafError

log = logging.getLogger(__name__)

routes = Routes()

_A2A_STREAMS = ("SendStreamingMessage", "SubscribeToTask", "message/stream", "tasks/resubscribe")
_A2A_WAITS = ("SendMessage", "message/send")
_MCP_STREAM = "subscriptions/listen"


class _Doors:
    def __init__(self) -> None:
        self.serving: asyncio.Task[None] | None = None
        self._mcp: asyncio.Future[Application] | None = None

    async def mcp(self) -> Application:
        await offload(import_module, "hub.protocols.mcp.http")
        from hub.protocols.mcp.http import serve

        if self._mcp is None:
            self._mcp = asyncio.get_running_loop().create_future()
            self.serving = asyncio.create_task(serve(self._mcp))
        return await asyncio.shield(self._mcp)


_DOORS = web.AppKey("doors", _Doors)


def attach(app: web.Application) -> None:
    doors = app[_DOORS] = _Doors()

    async def lifetime(_: web.Application) -> AsyncIterator[None]:
        yield
        if doors.serving:
            doors.serving.cancel()
            await asyncio.wait([doors.serving])

    app.cleanup_ctx.append(lifetime)


def _method_of(call: object) -> str:
    method = call.get("method") if isinstance(call, dict) else None
    return method if isinstance(method, str) else ""


def _mcp_method(data: bytes) -> str:
    """Read as the SDK reads it, which takes more than `json_value` does, and itself answers what is no JSON."""
    with suppress(ValueError, RecursionError):
        return _method_of(json.loads(data))
    return ""


def _rpc_error(identifier: object, code: int, message: str) -> web.Response:
    return web.json_response({"jsonrpc": "2.0", "id": identifier, "error": {"code": code, "message": message}})


@routes.add("GET", "/.well-known/agent-card.json", writes=JSON)
def agent_card(request: web.Request) -> web.Response:
    """The hub's A2A Agent Card, for versions 1.0 and 0.3 at once."""
    from hub.protocols.a2a.card import hub_card

    return web.json_response(hub_card(base_url(request)))


@routes.add("POST", "/a2a", "/a2a/", reads=JSON, writes="*/*")
async def a2a(services: A2aServices, caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over JSON-RPC, versions 1.0 and 0.3."""
    data = await json_bytes(request)
    try:
        call = await offload(json_value, data)
    except SheafError as error:
        return _rpc_error(None, -32700, error.message)
    await offload(import_module, "hub.protocols.a2a.handler")
    from hub.protocols.a2a.handler import application
    from hub.protocols.a2a.legacy import untranslatable

    if isinstance(call, dict):
        identifier, method = call.get("id") if isinstance(call.get("id"), str | int) else None, _method_of(call)
        correlation_id.set(str(identifier)[:100])
        log.info("A2A %.40a from %s", method, caller.subject)
        if method in _A2A_STREAMS:
            admit_stream(request, caller.subject)
        elif method in _A2A_WAITS:
            admit_wait(request, caller.subject)
        try:
            data = await offload(lambda: json.dumps(check_parts(call)).encode())
        except BadPart as error:
            return _rpc_error(identifier, -32602, str(error))
        if cause := await offload(untranslatable, method, call):
            return _rpc_error(identifier, -32602, cause)
    serving = application(services, caller, base_url(request), call, partial(until_hangup, request))
    return await answer(serving, request, data)


@routes.add("POST", "/mcp", "/mcp/", statuses=(200, 202, 400, 404, 406), reads=JSON, writes="*/*")
async def mcp(caller: Principal, request: web.Request) -> web.StreamResponse:
    """MCP over Streamable HTTP, without sessions. Its own refusals are JSON-RPC errors."""
    origin = request.headers.get(hdrs.ORIGIN)
    if origin and not cors.is_listed(request) and origin != base_url(request):
        raise SheafError(ErrorCode.SCOPE_DENIED, "Pages of this origin may not call the hub. See SHEAF_CORS_ORIGINS.")
    data, doors = await json_bytes(request), request.app[_DOORS]
    if await offload(_mcp_method, data) == _MCP_STREAM:
        admit_stream(request, caller.subject)
    # Tools are clients of the hub like any other, and reach it where this request did.
    host, port = request.get_extra_info("sockname", ("127.0.0.1", 0))[:2]
    addresses = {"own": str(URL.build(scheme="http", host=host, port=port)), "public": base_url(request)}
    return await answer(await doors.mcp(), request, data, addresses)
