"""Both transports, held to the same promises."""

import asyncio
import os
import re

import pytest
from aiohttp import web

from sheaf import SheafError
from sheaf._connection import Connection, aiohttp_transport
from sheaf._light_transport import LightTransport
from sheaf._transport import Payload
from sheaf.models.quotations import LocateQuery

LARGE = os.urandom(1 << 20) * 20 + b"end"


@pytest.fixture(params=[aiohttp_transport, LightTransport])
async def connect(request):
    made = []

    def make(url):
        locate = url if callable(url) else lambda: (url, "secret")
        made.append(Connection(locate, 0, request.param))
        return made[-1]

    yield make
    for connection in made:
        await connection.close()


@pytest.fixture
async def answering():
    """Starts a server that says these bytes to the head of a request, and hangs up when it is told to."""
    servers, heard = [], []

    async def start(answer, hang_up=True):
        async def serve(reader, writer):
            heard.append(await reader.read(1000))
            writer.write(answer)
            ends.append(writer)
            if hang_up:
                writer.close()

        servers.append(await asyncio.start_server(serve, "127.0.0.1", 0))
        return f"http://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"

    start.heard, ends = heard, []
    yield start
    for end in (*ends, *servers):
        end.close()


async def fetch(hub, *call, **more):
    async with hub.open(*call or ("GET", "/"), **more) as reply:
        return await reply.read()


async def test_calls_arrive_whole_and_share_a_connection(connect, aiohttp_server):
    seen = []

    async def echo(request):
        seen.append(request)
        reply = web.StreamResponse(headers={"X-Long": "n" * 20_000})
        body = await request.content.read()
        await reply.prepare(request)
        await reply.write(body)
        return reply

    app = web.Application()
    app.router.add_route("*", "/{any:.*}", echo)
    hub = connect(str((await aiohttp_server(app)).make_url("/behind")))
    quote = "a+b & c=d; 100% #ü\n"
    assert await fetch(hub, "GET", "/a%2Fb", query=LocateQuery(quote=quote)) == b""
    assert await fetch(hub, "PUT", "/large?force=true", Payload(LARGE)) == LARGE
    assert await fetch(hub, "POST", "/empty") == b""
    assert (seen[0].rel_url.raw_path, dict(seen[0].query)) == ("/behind/a%2Fb", {"quote": quote})
    assert seen[1].query["force"] == "true"
    assert {request.headers["Authorization"] for request in seen} == {"Bearer secret"}
    assert len({id(request.protocol) for request in seen}) == 1
    bodies = [bytes([number]) * 100_000 for number in range(5)]
    assert await asyncio.gather(*(fetch(hub, "PUT", "/", Payload(body)) for body in bodies)) == bodies
    with pytest.raises(ValueError, match=r"(?i)control character|newline"):
        await fetch(hub, "GET", "/", headers={"Idempotency-Key": "a\r\nX-Other: b"})


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (b"", "does not answer"),
        (b"SSH-2.0\r\n\r\n", "does not answer"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", "does not answer"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n", "does not answer"),
        (b"HTTP/1.1 307 Moved\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n", "(HTTP 307) is not a Sheaf hub's"),
    ],
)
async def test_what_is_no_whole_reply_is_an_error(connect, answering, answer, complaint):
    with pytest.raises(SheafError, match=re.escape(complaint)):
        await fetch(connect(await answering(answer)))
    assert not any(b"/other" in head for head in answering.heard)


async def test_a_refusal_is_heard_while_the_body_is_still_being_sent(connect, answering):
    hub = connect(await answering(b"HTTP/1.1 413 No\r\nContent-Length: 0\r\n\r\n", hang_up=False))
    with pytest.raises(SheafError, match="HTTP 413"):
        await fetch(hub, "PUT", "/", Payload(LARGE))


async def test_a_connection_that_the_hub_has_closed_is_not_used_again(connect, answering):
    hub = connect(await answering(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"))
    assert await fetch(hub) == b"ok"
    await asyncio.sleep(0.05)
    assert await fetch(hub) == b"ok"


async def test_silence_ends_in_an_error(connect, answering, monkeypatch):
    for module in ("_aiohttp_transport", "_light_transport"):
        monkeypatch.setattr(f"sheaf.{module}.READ_SECONDS", 0.05)
    for answer in (b"", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"):
        with pytest.raises(SheafError, match="Timeout"):
            await fetch(connect(await answering(answer, hang_up=False)))


async def test_no_token_is_sent_if_the_hub_has_moved_while_connecting(connect, answering):
    old, new = await answering(b""), await answering(b"")
    addresses = iter([old, old])
    with pytest.raises(SheafError, match="does not answer"):
        await fetch(connect(lambda: (next(addresses, new), "secret")))
    while not answering.heard:
        await asyncio.sleep(0.01)
    assert not any(answering.heard)


@pytest.mark.parametrize("url", ["http://", "http://127.0.0.1:port", "http://[::1"])
async def test_a_malformed_address_is_named(connect, url):
    with pytest.raises(SheafError, match=re.escape(f"The hub at {url} does not answer")):
        await fetch(connect(url))
