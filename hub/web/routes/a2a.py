"""The door for A2A: its card, and its two bindings. The SDK takes a second to load, so it is loaded when asked for."""

import hashlib
import json
import logging
from functools import partial
from importlib import import_module

from aiohttp import hdrs, web

from hub.protocols.a2a.failures import details, http_json_error
from hub.protocols.a2a.parts import check_params, is_legacy
from hub.protocols.a2a.services import A2aServices
from hub.protocols.asgi import answer
from hub.web.admission import admit_stream, admit_wait
from hub.web.connections import until_hangup
from hub.web.parsing import invalid, json_bytes, json_value
from hub.web.routing import JSON, SERVICES, Routes, base_url
from ingest.access import Principal
from ingest.correlation import correlation_id
from ingest.threads import offload
from sheaf.errors import ErrorCode, SheafError

log = logging.getLogger(__name__)

routes = Routes()

_STREAMS = ("SendStreamingMessage", "SubscribeToTask", "message/stream", "tasks/resubscribe")
_WAITS = ("SendMessage", "message/send")
_CARD_SECONDS = 300
_TASK, _CONFIGS = "/a2a/tasks/{task}", "/a2a/tasks/{task}/pushNotificationConfigs"
# Its failures are named, since they do not come in the hub's envelope.
_http_json_route = partial(
    routes.add, statuses=(200, 400, 401, 403, 404, 408, 409, 413, 415, 429, 500, 503, 507), writes="*/*"
)


def restate(request: web.Request, failure: web.Response, error: SheafError) -> None:
    """Over HTTP+JSON every failure has A2A's form, also one of authentication or of a limit."""
    if request.path.startswith("/a2a/") and request.path != "/a2a/":
        failure.body = json.dumps(http_json_error(error)).encode()


def _admit(request: web.Request, caller: Principal, method: str) -> None:
    log.info("A2A %.40a from %s", method, caller.subject)
    if method in _STREAMS:
        admit_stream(request, caller.subject)
    elif method in _WAITS:
        admit_wait(request, caller.subject)


def _rpc_error(identifier: object, code: int, error: SheafError) -> web.Response:
    failure = {"code": code, "message": error.message} | ({} if code == -32700 else {"data": details(error)})
    return web.json_response({"jsonrpc": "2.0", "id": identifier, "error": failure})


@routes.add("GET", "/.well-known/agent-card.json", statuses=(200, 304), writes=JSON)
def agent_card(services: A2aServices, request: web.Request) -> web.Response:
    """The hub's A2A Agent Card, for versions 1.0 and 0.3 at once."""
    from hub.protocols.a2a.card import hub_card

    card = json.dumps(hub_card(base_url(request), services.push_configs.are_offered))
    tag = hashlib.sha256(card.encode()).hexdigest()[:32]
    headers = {hdrs.ETAG: f'"{tag}"', hdrs.CACHE_CONTROL: f"max-age={_CARD_SECONDS}"}
    if any(known.value in (tag, "*") for known in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    return web.json_response(text=card, headers=headers)


@routes.add("POST", "/a2a", "/a2a/", reads=JSON, writes="*/*")
async def a2a(services: A2aServices, caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over JSON-RPC, versions 1.0 and 0.3."""
    try:
        data = await json_bytes(request)
    except SheafError as error:
        if error.code != ErrorCode.UNSUPPORTED_MEDIA_TYPE:
            raise
        return _rpc_error(None, -32005, error)
    try:
        call = await offload(json_value, data)
    except SheafError as error:
        return _rpc_error(None, -32700, error)
    await offload(import_module, "hub.protocols.a2a.bindings")
    from hub.protocols.a2a.bindings import json_rpc
    from hub.protocols.a2a.handler import Handler
    from hub.protocols.a2a.legacy import check_translation

    method = call["method"] if isinstance(call, dict) and isinstance(call.get("method"), str) else ""
    if isinstance(call, dict):
        identifier = call.get("id") if isinstance(call.get("id"), str | int) else None
        correlation_id.set(str(identifier)[:100])
        _admit(request, caller, method)

        def checked() -> bytes:
            check_params(method, call.get("params"))
            check_translation(method, call)
            return json.dumps(call).encode()

        try:
            data = await offload(checked)
        except SheafError as error:
            return _rpc_error(identifier, -32602, error)
    handler = Handler(services, caller, base_url(request), is_legacy(method), partial(until_hangup, request))
    return await answer(json_rpc(handler), request, data)


async def _http_json(method: str, caller: Principal, request: web.Request, **path: str) -> web.StreamResponse:
    def checked(data: bytes) -> bytes:
        params = json_value(data) if data.strip() else dict(request.query)
        if not isinstance(params, dict):
            raise invalid("", "The body must be a JSON object.")
        check_params(method, params)
        return json.dumps(params).encode()

    body = await json_bytes(request) if request.method == hdrs.METH_POST else b""
    _admit(request, caller, method)
    body = await offload(checked, body)
    await offload(import_module, "hub.protocols.a2a.bindings")
    from hub.protocols.a2a.bindings import http_json
    from hub.protocols.a2a.handler import Handler

    services = request.app[SERVICES][A2aServices]
    handler = Handler(services, caller, base_url(request), False, partial(until_hangup, request))
    return await answer(http_json(handler, method, path), request, body)


@_http_json_route("POST", "/a2a/message:send", reads=JSON)
async def a2a_send(caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over HTTP+JSON: send a message."""
    return await _http_json("SendMessage", caller, request)


@_http_json_route("POST", "/a2a/message:stream", reads=JSON)
async def a2a_stream(caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over HTTP+JSON: send a message, and follow its task."""
    return await _http_json("SendStreamingMessage", caller, request)


@_http_json_route("GET", "/a2a/tasks")
async def a2a_list_tasks(caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over HTTP+JSON: list tasks."""
    return await _http_json("ListTasks", caller, request)


# The specification's text has POST, and its protobuf file has GET.
@_http_json_route("GET", f"{_TASK}:subscribe")
@_http_json_route("POST", f"{_TASK}:subscribe")
async def a2a_subscribe(caller: Principal, request: web.Request, task: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: follow a task. GET does the same."""
    return await _http_json("SubscribeToTask", caller, request, id=task)


@_http_json_route("POST", f"{_TASK}:cancel")
async def a2a_cancel(caller: Principal, request: web.Request, task: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: cancel a task."""
    return await _http_json("CancelTask", caller, request, id=task)


@_http_json_route("GET", _TASK)
async def a2a_get_task(caller: Principal, request: web.Request, task: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: get a task."""
    return await _http_json("GetTask", caller, request, id=task)


@_http_json_route("POST", _CONFIGS, reads=JSON)
async def a2a_create_push_config(caller: Principal, request: web.Request, task: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: ask for push notifications about a task."""
    return await _http_json("CreateTaskPushNotificationConfig", caller, request, id=task)


@_http_json_route("GET", _CONFIGS)
async def a2a_list_push_configs(caller: Principal, request: web.Request, task: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: list the caller's push configurations for a task."""
    return await _http_json("ListTaskPushNotificationConfigs", caller, request, id=task)


@_http_json_route("GET", f"{_CONFIGS}/{{config}}")
async def a2a_get_push_config(caller: Principal, request: web.Request, task: str, config: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: get a push configuration, without its secrets."""
    return await _http_json("GetTaskPushNotificationConfig", caller, request, id=task, push_id=config)


@_http_json_route("DELETE", f"{_CONFIGS}/{{config}}")
async def a2a_delete_push_config(caller: Principal, request: web.Request, task: str, config: str) -> web.StreamResponse:
    """A2A over HTTP+JSON: delete a push configuration."""
    return await _http_json("DeleteTaskPushNotificationConfig", caller, request, id=task, push_id=config)


@_http_json_route("GET", "/a2a/extendedAgentCard")
async def a2a_extended_card(caller: Principal, request: web.Request) -> web.StreamResponse:
    """A2A over HTTP+JSON: always UnsupportedOperationError, since the hub has only its public card."""
    return await _http_json("GetExtendedAgentCard", caller, request)
