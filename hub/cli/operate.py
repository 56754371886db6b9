"""Commands that open a state folder themselves. The hub's code is loaded only when one of them runs."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from hub import logs
from hub.cli.doctor import libmagic_finding
from hub.cli.support import StateOption, fail, load_settings, plain_errors
from hub.cli.terminal import count, say, warn

if TYPE_CHECKING:
    from hub.wiring import Hub

commands = typer.Typer()


@contextmanager
def _as_operator(log_level: str) -> Iterator[None]:
    if not (libmagic := libmagic_finding()).ok:
        fail(libmagic.detail)
    logs.configure(log_level)
    with plain_errors():
        yield


def _announce(hub: "Hub", url: str) -> None:
    say(f"Sheaf is listening on {url} with {count(hub.settings.workers, 'worker')}. Its state is in {hub.state.root}")
    if obstacle := hub.pool.ocr_obstacle(hub.settings.languages):
        warn("Scans and images will not be read.", obstacle)


@commands.command()
def serve(
    state: StateOption = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on. The default is 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="The default is 8787, and 0 takes a free one.")] = None,
    workers: Annotated[int | None, typer.Option(help="Worker processes. The default is one for each CPU.")] = None,
    rate_limit: Annotated[
        str | None, typer.Option(help="For each principal: 6000/minute (the default), or off.")
    ] = None,
) -> None:
    """Run a hub and its workers."""
    settings = load_settings(state=state, host=host, port=port, workers=workers, rate_limit=rate_limit)
    with _as_operator(settings.log_level):
        from hub import server

        asyncio.run(server.serve(settings, _announce))


@commands.command()
def reindex(state: StateOption = None) -> None:
    """Rebuild search, timeline, graph and deliveries from the Markdown. Stop the hub first."""
    settings = load_settings(state=state, workers=0)
    with _as_operator("error"):
        from hub.state import State
        from hub.wiring import open_hub

        State(settings.state).require_existing()
        with open_hub(settings) as hub:
            if hub.state.index.exists():
                shutil.rmtree(hub.state.index)
            files = hub.folder.scan(unchanged_too=True)
            while hub.keywords.step():
                pass
            rejected = hub.folder.rejected()
    for path, reason in rejected.items():
        warn(f"Not served: {path}.", reason)
    say(f"Read {count(files, 'note file')}, of which {len(rejected)} cannot be served. No acknowledgement changed.")
