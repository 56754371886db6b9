"""The transport of programs that run for long: the Python client, the MCP server and the fleet."""

import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
from yarl import URL

from sheaf._transport import BLOCK_BYTES, CONNECT_SECONDS, READ_SECONDS, Call, Locate, NoAnswer, Reply
from sheaf.errors import SheafError

# A download's headers hold its filename, at up to 13 bytes a character.
_HEADER_BYTES = 32_768


class _Connector(aiohttp.TCPConnector):
    """Looks for the hub again between connecting and sending. aiohttp also reconnects by itself, unasked."""

    def __init__(self, locate: Locate) -> None:
        super().__init__()
        self._locate = locate

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(req, *args, **kwargs)
        with suppress(SheafError, ValueError):
            if URL(self._locate()[0]).origin() == req.url.origin():
                return connection
        connection.close()
        raise aiohttp.ServerDisconnectedError


class AiohttpTransport:
    def __init__(self, locate: Locate) -> None:
        self._session = aiohttp.ClientSession(
            connector=_Connector(locate),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS, sock_read=READ_SECONDS),
            max_field_size=_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def send(self, call: Call) -> AsyncIterator[Reply]:
        # As a file, a large body is sent in pieces, and does not hold up the loop.
        content = call.content
        data = io.BytesIO(content) if isinstance(content, bytes) and len(content) > BLOCK_BYTES else content
        try:
            async with self._session.request(
                call.method,
                call.url + call.path,
                data=data,
                params=call.parameters,
                headers=call.headers,
                allow_redirects=False,
            ) as response:
                headers = {name.lower(): value for name, value in response.headers.items()}
                yield Reply(response.status, headers, response.content.iter_chunked(BLOCK_BYTES))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NoAnswer(type(error).__name__) from error
