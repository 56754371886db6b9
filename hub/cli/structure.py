"""A document's outline, tables and passages."""

import json
import sys
from typing import Annotated

import typer

from hub.cli.support import ArtifactName, AsJson, fail, with_client
from hub.cli.terminal import say, show_json, show_table, show_text, warn
from hub.protocols.names import artifact_id
from sheaf import Client
from sheaf.models import JobStatus
from sheaf.models.structure import Derived

commands = typer.Typer()


def _warn_if_incomplete(found: Derived) -> None:
    if found.status != JobStatus.COMPLETED:
        warn(f"Text is missing, since the status of {found.job_id} is {found.status}.")


@commands.command()
@with_client
async def outline(client: Client, artifact: ArtifactName, as_json: AsJson = False) -> None:
    """List an artifact's headings."""
    found = await client.outline(await artifact_id(client, artifact))
    if as_json:
        show_json(found.headings)
    else:
        rows = ((heading.page, "  " * (heading.level - 1) + heading.text) for heading in found.headings)
        show_table("page heading", rows, "No headings were found.")
    _warn_if_incomplete(found)


@commands.command()
@with_client
async def tables(
    client: Client,
    artifact: ArtifactName,
    number: Annotated[int | None, typer.Argument(min=1, help="The table to print, with tabs between cells.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print that table as CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """List an artifact's tables, or print one."""
    if as_csv and (as_json or number is None):
        fail("--csv needs the number of a table, and does not go with --json.")
    identifier = await artifact_id(client, artifact)
    if number is None:
        await _list_tables(client, identifier, as_json)
        return
    table = await client.table(identifier, number, limit=1 if as_csv else None)
    if as_csv and sys.stdout.isatty():
        show_text((await client.table_csv(identifier, number)).rstrip("\r\n"))
    elif as_csv:
        sys.stdout.buffer.write((await client.table_csv(identifier, number)).encode("utf-8-sig"))
    elif as_json:
        show_json(table)
    else:
        show_text("\n".join(map("\t".join, table.header + table.rows)))
    if table.warnings:
        warn("Its pages have warnings:", *table.warnings)
    _warn_if_incomplete(table)


async def _list_tables(client: Client, identifier: str, as_json: bool) -> None:
    found = await client.tables(identifier)
    if as_json:
        show_json(found.tables)
    else:
        rows = (
            (
                table.table,
                "-".join(map(str, dict.fromkeys(table.pages))),
                table.row_count,
                table.caption or ", ".join(cell for row in table.header for cell in row if cell) or "-",
            )
            for table in found.tables
        )
        show_table("table pages rows title", rows, "No tables were found.")
    _warn_if_incomplete(found)


@commands.command()
@with_client
async def passages(
    client: Client,
    artifact: ArtifactName,
    max_chars: Annotated[int, typer.Option(help="The most that one passage holds.")] = 2000,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each passage.")] = False,
) -> None:
    """Print an artifact as passages of Markdown, for a retrieval pipeline."""
    async for reply in client.passage_lists(await artifact_id(client, artifact), max_chars=max_chars):
        for passage in reply.passages:
            if as_json:
                print(json.dumps(passage.model_dump(mode="json")))
            else:
                say(f"--- {' > '.join([f'Page {passage.page}', *passage.section])} ---", style="dim")
                show_text(passage.text)
        for problem in reply.problems:
            warn(f"Text of page {problem.page} is missing ({problem.code}).")
        if not reply.next_cursor:
            _warn_if_incomplete(reply)
