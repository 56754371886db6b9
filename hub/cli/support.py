"""What the commands share: common options, a client, and a plain message for every mistake."""

import asyncio
import errno
import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from pydantic import ValidationError

from hub.cli.mistakes import cause_of
from hub.cli.terminal import warn
from hub.runtime import logs
from sheaf import Client, SheafError
from sheaf._connection import PATIENCE_SECONDS, Connection
from sheaf._light_transport import LightTransport
from sheaf._state import Locator

if TYPE_CHECKING:
    from hub.runtime.settings import Settings
    from hub.runtime.wiring import Hub


class Ocr(StrEnum):
    AUTO = "auto"
    FORCE = "force"
    OFF = "off"


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
StateOption = Annotated[Path | None, typer.Option("--state", metavar="DIR", help="The hub's state folder.")]
ArtifactName = Annotated[
    str, typer.Argument(metavar="ARTIFACT", help="An artifact's id, filename or path, or COLLECTION/PATH.")
]
Languages = Annotated[
    list[str] | None, typer.Option("--language", "-l", help="An OCR language, such as fra. Repeatable.")
]
OcrOption = Annotated[Ocr | None, typer.Option(help="When to use OCR. The default is auto.")]
Readers = Annotated[
    list[str] | None,
    typer.Option("--reader", metavar="READER", help="A subject or group:NAME who may read. Repeatable."),
]
IncludeRunning = Annotated[
    bool, typer.Option("--include-running", help="Also the pages that are read so far, while a job runs.")
]
PeerName = Annotated[str | None, typer.Option("--peer", help="It lies at this peer, and is named by its id.")]
Wait = Annotated[bool, typer.Option(help="Wait until the text has been read.")]


class CommandClient(Client):
    _source = "cli"

    def __init__(self, *, state: Path | None) -> None:
        self._hub = Connection(Locator.from_environment(None, None, state).locate, PATIENCE_SECONDS, LightTransport)


class OperatorClient(Client):
    """Of the hub that runs in this state folder, whatever `SHEAF_URL` and `SHEAF_TOKEN` say."""

    def __init__(self, state: Path) -> None:
        self._hub = Connection(Locator(state).locate, PATIENCE_SECONDS)


def fail(message: str, *further_lines: str) -> NoReturn:
    warn("sheaf:", message)
    for line in further_lines:
        warn(line)
    raise typer.Exit(1)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (SheafError, OSError, ValueError) as error:
        # Whoever reads our output has stopped, as `head` does. Typer ends quietly on that.
        if isinstance(error, OSError) and error.errno == errno.EPIPE:
            raise
        if isinstance(error, SheafError) and "candidates" in error.details:
            fail(*error.message.split("\n"))
        fail(cause_of(error))


def with_client(command: Callable[..., Awaitable[None]], *, of_group: bool = False) -> Callable[..., None]:
    """Make a command of an async function, whose first parameter is given a client."""

    @functools.wraps(command)
    def run(context: typer.Context, state: Path | None, **options: Any) -> None:
        async def connected() -> None:
            async with CommandClient(state=state or context.obj) as client:
                await command(client, **options)

        if of_group and context.invoked_subcommand:
            context.obj = state
            return
        with plain_errors():
            asyncio.run(connected())

    parameters = [
        inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context),
        *list(inspect.signature(command).parameters.values())[1:],
        inspect.Parameter("state", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=StateOption),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def without_subcommand(command: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """What a group of commands does when none of them is named."""
    return with_client(command, of_group=True)


def load_settings(**options: Any) -> "Settings":
    """Options that were given win over the environment."""
    from hub.runtime.settings import Settings

    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        fail(f"{'--' + name.replace('_', '-') if name in given else 'SHEAF_' + name.upper()}: {first['msg']}.")


def split_languages(languages: list[str] | None) -> list[str] | None:
    return [name for given in languages for name in given.replace(",", "+").split("+")] if languages else None


@contextmanager
def as_operator(log_level: str, log_format: logs.LogFormat = "text") -> Iterator[None]:
    if advice := libmagic_advice():
        fail(advice)
    logs.configure(log_level, log_format)
    os.umask(0o077)
    with plain_errors():
        yield


@contextmanager
def stopped_hub(state: Path | None) -> Iterator["Hub"]:
    settings = load_settings(state=state, workers=0)
    with as_operator("error"):
        from hub.runtime.wiring import open_hub
        from hub.storage.state import State

        if settings.database_url is None:
            State(settings.state).require_existing()
        with open_hub(settings) as hub:
            yield hub


def libmagic_advice() -> str | None:
    try:
        import_module("magic")
    except ImportError:
        commands = "`apt-get install libmagic1`, `dnf install file-libs` or `brew install libmagic`"
        return f"A hub needs libmagic. Install it ({commands})."
    return None
