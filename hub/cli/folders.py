"""What `sheaf sync` and `sheaf export` share: a progress bar, and remarks on files."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.filesize import decimal

from hub.cli.terminal import warn
from hub.sync import Remark

CollectionName = Annotated[
    str, typer.Argument(metavar="COLLECTION", help="The name of a collection of yours, or the id of any.")
]


@contextmanager
def file_bar(label: str) -> Iterator[Callable[..., None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    def update(files: int, all_files: int, size: int = 0, all_size: int = 0) -> None:
        figures = f"{files:,} of {all_files:,} files" + (
            f", {decimal(size)} of {decimal(all_size)}" if all_size else ""
        )
        bars.update(bar, description=figures, completed=size if all_size else files, total=all_size or all_files)

    columns = (TextColumn(label), BarColumn(), TextColumn("{task.description}"), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("", total=None)
        yield update


def show_remarks(word: str, remarks: Sequence[Remark], most: int | None = None) -> None:
    for remark in remarks[:most]:
        warn(f"{word:7} {remark.path}: {remark.reason}")
    if most and len(remarks) > most:
        warn(f"{word:7} {len(remarks) - most:,} more, which --json lists.")
