"""What carries one request to a hub, and its reply back. Credentials, errors and retries are left to `Connection`."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

# Gives the hub's address and the token, as they are now.
Locate = Callable[[], tuple[str, str]]

CONNECT_SECONDS = 10
# A reply may be held back for the longest `wait` that the hub allows.
READ_SECONDS = 330
BLOCK_BYTES = 1 << 20


class NoAnswer(Exception):
    """The hub could not be reached, or broke off. The argument names the cause."""


class Payload(NamedTuple):
    content: bytes | AsyncIterator[bytes]
    media_type: str = "application/octet-stream"


class Call(NamedTuple):
    method: str
    # The hub's address, as `Locate` gave it.
    url: str
    path: str
    parameters: Mapping[str, str]
    headers: Mapping[str, str]
    content: bytes | AsyncIterator[bytes] | None


class Reply(NamedTuple):
    status: int
    # Their names are in small letters.
    headers: Mapping[str, str]
    blocks: AsyncIterator[bytes]

    async def read(self) -> bytes:
        return b"".join([block async for block in self.blocks])


class Transport(Protocol):
    def send(self, call: Call) -> AbstractAsyncContextManager[Reply]:
        """Follows no redirect. Raises `NoAnswer`, while the reply is read too.

        It locates the hub again between connecting and sending, since a local hub may have died meanwhile, and
        whoever has taken its port must not get the token.
        """

    async def close(self) -> None: ...
