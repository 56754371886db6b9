"""The `sheaf` command. Commands that need no hub of their own are thin layers on `sheaf.Client`."""

from typing import Annotated

import typer

from hub.cli import artifacts, demo, doctor, jobs, mcp, memory, operate, tokens, trash, upkeep, upload
from sheaf import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (demo, operate, doctor, upload, artifacts, trash, jobs, memory, tokens, mcp, upkeep):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sheaf {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """A hub where agents hand over large files and later ask what they say."""


def main() -> None:
    app(prog_name="sheaf")
