"""The aiohttp application: the routes, and what holds for every request."""

import logging
import secrets
import time

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from hub.logs import correlation_id, trace_id
from hub.web import cors, failures, openapi
from hub.web.routes import access, artifacts, jobs, memory, protocols, tasks, tus, uploads
from hub.web.routing import HUB, JSON, Route, Routes
from hub.wiring import Hub

log = logging.getLogger(__name__)

# Uploads come before artifacts, or `/chunks` and `/raw` would be taken for ids.
_MODULES = (access, uploads, tus, artifacts, jobs, memory, tasks, protocols)
_own = Routes()


@_own.add("GET", "/openapi.json", writes=JSON)
def openapi_document() -> web.Response:
    """This description of the API."""
    return web.json_response(text=openapi.document(ROUTES))


ROUTES: tuple[Route, ...] = (*(route for module in _MODULES for route in module.routes), *_own)


@web.middleware
async def _every_request(request: web.Request, handler: Handler) -> web.StreamResponse:
    trace_id.set(secrets.token_hex(16))
    correlation_id.set("")
    began = time.perf_counter()
    try:
        response = await handler(request)
    except Exception as error:
        if request.writer.output_size:
            # Too late for an envelope. The connection is broken off, so that no one takes a part for the whole.
            raise
        response = failures.envelope(failures.explain(error))
    resource = request.match_info.route.resource
    # The route's pattern and not the URL, which holds queries.
    route = resource.canonical if resource else "(no route)"
    log.debug("%s %s %d %.1f ms", request.method, route, response.status, (time.perf_counter() - began) * 1000)
    return response


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    # Nothing may be cached past the gate, or be run by a browser as something that it is not.
    response.headers.setdefault(hdrs.CACHE_CONTROL, "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Trace-Id"] = trace_id.get()
    response.headers[hdrs.SERVER] = "sheaf"


async def _answer_later(request: web.Request) -> None:
    """`Expect: 100-continue` is answered when the body is first read, so a refusal comes before any byte is sent."""


def make_app(hub: Hub) -> web.Application:
    app = web.Application(middlewares=[_every_request, cors.preflight])
    app[HUB] = hub
    app.on_response_prepare.extend([_add_headers, cors.add_headers, tus.add_headers])
    protocols.attach(app)
    methods = {(route.method, route.path) for route in ROUTES}
    for route in ROUTES:
        app.router.add_route(route.method, route.path, route.serve, expect_handler=_answer_later)
        if route.method == hdrs.METH_GET and (hdrs.METH_HEAD, route.path) not in methods:
            app.router.add_route(hdrs.METH_HEAD, route.path, route.serve)
    return app
