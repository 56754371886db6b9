"""Printing. Names and text come from strangers, so nothing that is printed can control the terminal."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

# Control characters but for tab and newline, the overrides of writing direction, and bytes that were no text.
_DANGEROUS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def safe(text: str) -> str:
    return _DANGEROUS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return safe(str(text)).replace("\n", "\\n").replace("\t", "\\t")


def say(*parts: object, style: str = "") -> None:
    out.print(Text(" ".join(map(one_line, parts)), style))


def warn(*parts: object) -> None:
    err.print(Text(" ".join(map(one_line, parts))))


def show_text(text: str) -> None:
    print(safe(text).encode(out.encoding, errors="backslashreplace").decode(out.encoding), flush=True)


def show_marked(text: str, highlights: Iterable[tuple[int, int]]) -> None:
    line, position = Text("  "), 0
    for start, end in highlights:
        line.append(one_line(text[position:start])).append(one_line(text[start:end]), "bold yellow")
        position = end
    out.print(line.append(one_line(text[position:])))


def show_json(value: BaseModel | Sequence[object]) -> None:
    print(json.dumps(to_jsonable_python(value), indent=2))


def show_table(heading: str, rows: Iterable[Sequence[object]], empty: str) -> None:
    """Nothing is wrapped or cut, so an id can be copied whole."""
    lines = [heading.upper().split(), *([one_line(cell) for cell in row] for row in rows)]
    if len(lines) == 1:
        warn(empty)
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        say("  ".join([*map(set_cell_size, line[:-1], widths), line[-1]]), style="" if number else "bold")


def local_time(moment: datetime | None) -> str:
    if moment is None:
        return "-"
    # The first and the last day of the calendar have no local time in some zones.
    return f"{moment.astimezone() if 1 < moment.year < 9999 else moment:%Y-%m-%d %H:%M}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
