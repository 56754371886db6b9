"""The options that say what a file is, and the filters that ask for it."""

import functools
import inspect
import re
from collections.abc import Awaitable, Callable
from datetime import date, datetime, time
from typing import Annotated, Any

import typer

from hub.cli.support import fail
from hub.cli.terminal import warn
from hub.protocols.names import collection_id
from sheaf import Client
from sheaf.models import Filters

# Stricter than JSON, so that a postcode such as 01234, a digest such as 12e34 and a long serial number stay text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,17})?")

Meta = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="Metadata. A number, true and false are stored as such. Repeatable."),
]
MetaText = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="Metadata that is text, whatever it looks like.")
]


def _pairs(given: list[str]) -> dict[str, str]:
    found = dict[str, str]()
    for text in given:
        key, equals, value = text.partition("=")
        if not (key and equals):
            fail(f"{text!r} is not KEY=VALUE: write year=2024, for example.")
        if key in found:
            fail(f"The key {key} is given twice: give it one value.")
        found[key] = value
    return found


def _typed(text: str) -> str | float | bool:
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return {"true": True, "false": False}.get(text, text)


def metadata_of(meta: list[str] | None, meta_text: list[str] | None) -> dict[str, str | float | bool]:
    texts = _pairs(meta_text or [])
    everything = _pairs([*(meta or ()), *(meta_text or ())])
    return {key: value if key in texts else _typed(value) for key, value in everything.items()}


def _moment(text: str | None, time_of_day: time) -> datetime | None:
    """In local time, as listings show it, unless it names a zone."""
    if text is None:
        return None
    try:
        is_day = len(text) <= len("2024-12-31")
        moment = datetime.combine(date.fromisoformat(text), time_of_day) if is_day else datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.astimezone()
    except (ValueError, OverflowError):
        fail(f"{text!r} is no date: write 2024-12-31, or 2024-12-31T17:30 for a time.")


async def _filters(
    client: Client,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="Only in this collection.")] = None,
    path: Annotated[
        str | None, typer.Option("--path", metavar="PATH", help="Only this folder or file of a collection.")
    ] = None,
    media_type: Annotated[str | None, typer.Option(metavar="TYPE", help="Such as application/pdf.")] = None,
    tag: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Only with this tag.")] = None,
    meta: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Or KEY.from=VALUE and KEY.to=VALUE for a range. Repeatable."),
    ] = None,
    created_from: Annotated[str | None, typer.Option(metavar="DATE", help="From this day or time on.")] = None,
    created_to: Annotated[str | None, typer.Option(metavar="DATE", help="Up to and with this day or time.")] = None,
    superseded: Annotated[bool, typer.Option("--superseded", help="Earlier versions too.")] = False,
) -> Filters:
    if tag and len(set(tag)) > 1:
        warn(f"Only one --tag counts, and that is the last: {tag[-1]}.")
    return Filters(
        collection_id=None if collection is None else await collection_id(client, collection),
        path=path,
        media_type=media_type,
        tag=tag[-1] if tag else None,
        meta=dict(_pairs(meta or [])),
        created_from=_moment(created_from, time.min),
        created_to=_moment(created_to, time.max),
        include_superseded=superseded,
    )


def with_filters(command: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """Give a command the options of the filters, in place of its parameter `filters`."""
    options = list(inspect.signature(_filters).parameters.values())[1:]
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "filters"]

    @functools.wraps(command)
    async def run(client: Client, **given: Any) -> None:
        filters = await _filters(client, **{option.name: given.pop(option.name) for option in options})
        await command(client, filters=filters, **given)

    run.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
    return run
