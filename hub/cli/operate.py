"""Commands that open a state folder themselves. The hub's code is loaded only when one of them runs."""

import asyncio
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hub.cli.support import StateOption, as_operator, fail, load_settings, stopped_hub, with_client
from hub.cli.terminal import count, say, warn
from sheaf import Client
from sheaf.models import SignInLink

if TYPE_CHECKING:
    from hub.wiring import Hub

commands = typer.Typer()
vectors = typer.Typer(help="Move the vectors of hybrid search to another Qdrant store. Stop the hub first.")
commands.add_typer(vectors, name="vectors", no_args_is_help=True)

_NO_EXTRA = "Search by meaning needs `pip install 'sheaf-hub[semantic]'`."


def _show_link(link: SignInLink) -> None:
    say(f"This link signs you in to the console, once and within ten minutes: {link.url}")


def _announce(hub: "Hub", url: str) -> None:
    say(f"Sheaf is listening on {url} with {count(hub.settings.workers, 'worker')}. Its state is in {hub.state.root}")
    operator = hub.tokens.authenticate(hub.state.token.read_text().strip())
    # A full disk must not keep the hub from starting.
    with suppress(OSError):
        _show_link(hub.sign_ins.link(operator, hub.settings.public_url or url))
    if obstacle := hub.pool.ocr_obstacle(hub.settings.languages):
        warn("Scans and images will not be read.", obstacle)
    if hub.settings.semantic and not find_spec("fastembed"):
        warn("Search is by keyword alone.", _NO_EXTRA)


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
    with as_operator(settings.log_level, settings.log_format):
        from hub import server

        asyncio.run(server.serve(settings, _announce))


@commands.command()
@with_client
async def console(client: Client) -> None:
    """Print a link that signs an operator in to the console."""
    _show_link(await client.sign_in_link())


@commands.command()
def reindex(state: StateOption = None) -> None:
    """Rebuild search, timeline, graph and deliveries from the Markdown. Stop the hub first."""
    with stopped_hub(state) as hub:
        for view in filter(Path.exists, (hub.state.index, hub.state.vectors)):
            shutil.rmtree(view)
        files = hub.folder.scan(unchanged_too=True)
        while hub.keywords.step():
            pass
        rejected = hub.folder.rejected()
    for path, reason in rejected.items():
        warn(f"Not served: {path}.", reason)
    say(f"Read {count(files, 'note file')}, of which {len(rejected)} cannot be served. No acknowledgement changed.")


def _require_movable(hub: "Hub") -> None:
    if not find_spec("qdrant_client"):
        fail(_NO_EXTRA)
    if hub.settings.qdrant_url:
        fail("SHEAF_QDRANT_URL says where the vectors are, and would overrule a move. Unset it first.")


@vectors.command()
def move(
    target: Annotated[str, typer.Argument(help="A Qdrant server's URL, or a folder for an embedded store.")],
    queries: Annotated[
        list[str] | None, typer.Option("--query", help="One more question to compare. Repeatable.")
    ] = None,
    state: StateOption = None,
) -> None:
    """Copy the vectors, and switch if a set of queries gives the same results on both stores."""
    with stopped_hub(state) as hub:
        _require_movable(hub)
        from hub.memory.semantic import moving

        moved = moving.move(hub.state, hub.catalog.secret("id"), target, hub.settings.qdrant_key, queries or [])
    say(f"Copied {count(moved.points, 'vector')}. All {moved.queries} queries agree, so the hub now uses {target}")


@vectors.command()
def undo(state: StateOption = None) -> None:
    """Go back to the store that was used before the last move."""
    with stopped_hub(state) as hub:
        _require_movable(hub)
        from hub.memory.semantic import moving

        say("The hub now uses", moving.undo(hub.state))
