"""From the parts of a request to validated models, or to an error that names the field."""

import asyncio
import base64
import codecs
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, get_origin

import pydantic_core
from aiohttp import HttpVersion11, hdrs, web
from aiohttp.http_exceptions import HttpProcessingError
from pydantic import BaseModel, ValidationError

from sheaf.errors import ErrorCode, SheafError

M = TypeVar("M", bound=BaseModel)

MAX_JSON_BYTES = 1 << 20
MAX_JSON_DEPTH = 64
SILENCE_SECONDS = 60
_SLOWEST_RATE = 1000  # bytes a second
# The last two are what clients send when nobody has chosen a type, as `curl -d` does.
_JSON_TYPES = ("application/json", "+json", "application/octet-stream", "application/x-www-form-urlencoded")


def invalid(field: str, message: str) -> SheafError:
    return SheafError(ErrorCode.INVALID_REQUEST, message, {"fieldPath": field})


@contextmanager
def validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        # The members of a union are named in a location, and are no fields.
        steps = [str(step)[:100] for step in first["loc"] if step != "DeriveOptions"]
        field = ".".join(steps)
        cause = "There is no such field" if first["type"] == "extra_forbidden" else first["msg"]
        raise invalid(field, f"{field or 'The body'}: {cause}.") from None


def media_type(request: web.Request) -> str:
    """Without its parameters, which the hub never needs and on which `request.content_type` may raise."""
    named = request.headers.get(hdrs.CONTENT_TYPE, "").partition(";")[0].strip().lower()
    return named if named.count("/") == 1 else "application/octet-stream"


async def stream(request: web.Request) -> AsyncIterator[bytes]:
    """The body. A client that asked whether to go on is told so only now, when every earlier check has passed."""
    if request.version == HttpVersion11 and request.headers.get(hdrs.EXPECT, "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0
    # Waiting uses the allowance up and bytes give it back, so a trickle ends as silence does.
    allowance: float = SILENCE_SECONDS
    while True:
        began = time.monotonic()
        try:
            async with asyncio.timeout(allowance):
                piece = await request.content.readany()
        except TimeoutError:
            raise SheafError(
                ErrorCode.REQUEST_TIMEOUT, "The body stopped, or came too slowly. Send it again."
            ) from None
        except (ConnectionError, HttpProcessingError, web.RequestPayloadError):
            raise SheafError(ErrorCode.INVALID_REQUEST, "The body broke off. Send it again.", retryable=True) from None
        if not piece:
            return
        allowance = min(allowance - (time.monotonic() - began) + len(piece) / _SLOWEST_RATE, SILENCE_SECONDS)
        yield piece


async def json_bytes(request: web.Request, limit: int = MAX_JSON_BYTES) -> bytes:
    too_large = SheafError(
        ErrorCode.REQUEST_TOO_LARGE,
        f"A JSON body holds {limit:,} bytes at most. Send a large file in chunks, or raw.",
        {"limit": limit},
    )
    if (request.content_length or 0) > limit:
        raise too_large
    plain = request.headers.get(hdrs.CONTENT_ENCODING, "identity").lower() == "identity"
    if request.body_exists and not (plain and media_type(request).endswith(_JSON_TYPES)):
        raise SheafError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, "Send this body as application/json, uncompressed.")
    data = bytearray()
    async for piece in stream(request):
        data += piece
        if len(data) > limit:
            raise too_large
    return bytes(data).removeprefix(codecs.BOM_UTF8)


def json_value(data: bytes) -> object:
    too_deep = invalid("", f"The body is nested more than {MAX_JSON_DEPTH} levels deep.")
    try:
        value = pydantic_core.from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise invalid("", f"The body is not JSON in UTF-8, of {MAX_JSON_DEPTH} levels at most: {error}.") from None
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        level = [member for container in containers for member in container]
        if any(isinstance(item, float) and math.isinf(item) for item in level):
            raise invalid("", "The body holds a number that is too large.")
    if any(isinstance(item, dict | list) for item in level):
        raise too_deep
    return value


def from_body(model: type[M], data: bytes) -> M:
    data = data.strip() or b"{}"
    json_value(data)
    with validating():
        return model.model_validate_json(data, strict=True, by_alias=True, by_name=False)


@cache
def keyed_fields(model: type[BaseModel]) -> set[str]:
    """Those that are dictionaries. In a query, each of their entries is a parameter, such as `meta.year`."""
    return {field.alias or name for name, field in model.model_fields.items() if get_origin(field.annotation) is dict}


def from_query(model: type[M], request: web.Request) -> M:
    for name in request.query:
        if len(request.query.getall(name)) > 1:
            raise invalid(name[:100], "A parameter is given more than once.")
    given = dict[str, Any]()
    for name, value in request.query.items():
        field, _, key = name.partition(".")
        if field in keyed_fields(model):
            given.setdefault(field, {})[key] = value
        else:
            given[name] = value
    with validating():
        return model.model_validate(given, by_alias=True, by_name=False)


def from_headers(model: type[M], request: web.Request) -> M:
    names = [field.alias for field in model.model_fields.values() if field.alias]
    with validating():
        return model.model_validate({name: request.headers[name] for name in names if name in request.headers})


def decode_base64(text: str, field: str) -> bytes:
    """Line breaks are allowed, since the `base64` command makes them."""
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise invalid(field, f"{field} is not base64.") from None
