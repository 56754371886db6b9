"""Moving artifacts and notes to the trash, and out of it either way."""

from typing import Annotated

import typer
from rich.filesize import decimal

from hub.cli.support import AsJson, artifact_id, with_client, without_subcommand
from hub.cli.terminal import local_time, say, show_json, show_table
from sheaf import Client

commands = typer.Typer()
trash = typer.Typer()
commands.add_typer(trash, name="trash")

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Artifacts or notes.")]


@commands.command()
@with_client
async def rm(client: Client, names: Ids) -> None:
    """Move artifacts, with their text, or notes to the trash."""
    for name in names:
        if name.startswith("mem_"):
            await client.trash_note(name)
        else:
            await client.trash(await artifact_id(client, name))
        say(name, "is in the trash")


async def list_trash(client: Client, as_json: AsJson = False) -> None:
    """List what you have in the trash."""
    found = [item async for item in client.trashed()]
    if as_json:
        show_json(found)
        return
    rows = (
        (
            item.id,
            local_time(item.expires_at),
            "-" if item.size_bytes is None else decimal(item.size_bytes),
            item.name or "-",
        )
        for item in found
    )
    show_table("id expires size name", rows, "Your trash is empty.")


trash.callback(invoke_without_command=True, help="List, restore or erase what is in the trash.")(
    without_subcommand(list_trash)
)
trash.command("list")(with_client(list_trash))


@trash.command()
@with_client
async def restore(client: Client, names: Ids) -> None:
    """Take artifacts or notes out of the trash."""
    for name in names:
        await (client.restore_note if name.startswith("mem_") else client.restore)(name)
        say(name, "is restored")


@trash.command()
@with_client
async def erase(
    client: Client,
    names: Ids,
    force: Annotated[bool, typer.Option("--force", help="For an admin: even an unacknowledged note.")] = False,
) -> None:
    """Erase artifacts or notes that are in the trash, now and for good."""
    for name in names:
        await client.erase(name, force=force)
        say(name, "is erased")
