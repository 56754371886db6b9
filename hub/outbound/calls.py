"""The one way in which the hub calls out. It follows no redirect, and bounds the time and size of each reply."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from sheaf import __version__


@dataclass(frozen=True)
class Call:
    method: str
    url: URL
    # They may hold a token.
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes = field(repr=False)


class CallFailed(Exception):
    """Its message is the hub's own. It holds no URL, no secret and nothing that the other side has said."""


class Calls:
    """Whoever makes a `Call` has checked that the operator listed its host."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    async def make(self, call: Call, seconds: float, most_bytes: int = 0) -> Answer:
        """With no `most_bytes`, only the status is read."""
        try:
            async with (
                asyncio.timeout(seconds),
                self._opened().request(
                    call.method, call.url, headers=call.headers, data=call.body, allow_redirects=False
                ) as response,
            ):
                return Answer(response.status, await _read(response, most_bytes) if most_bytes else b"")
        except TimeoutError:
            raise CallFailed(f"It did not answer within {seconds:g} seconds.") from None
        except aiohttp.ClientSSLError:
            raise CallFailed("Its TLS certificate was not accepted.") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise CallFailed(f"It could not be reached ({type(error).__name__}).") from None

    async def close(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()

    def _opened(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # With a limit, those who never answer could use up the connections of those who do.
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": f"sheaf/{__version__}", "Accept-Encoding": "identity"},
                auto_decompress=False,
            )
        return self._session


async def _read(response: aiohttp.ClientResponse, most_bytes: int) -> bytes:
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if len(body) > most_bytes:
            raise CallFailed(f"Its answer is longer than {most_bytes:,} bytes.")
    return bytes(body)
