"""A page cut into what a snippet takes whole: sentences, lines and rows, each with the pieces that lead to it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from hub.memory.search.matches import Span
from workers.page import BlockType

_PARAGRAPH = re.compile(r"^#{1,6} .*|\S.*(?:\n(?!#{1,6} )[^\S\n]*\S.*)*", re.MULTILINE)
_MARKDOWN_HEADER = re.compile(r"\|.*\n\|[-:| ]+\n")
_LINE = re.compile(r".+")
# It begins with one set of characters, which lets `re` skip from one of them to the next.
_STOP = re.compile(
    r"[.!?؟।。！？](?:(?<=[。！？])[」』）]?|"
    r"""["')\]”’]{0,3}(?:\^?\d{1,3}(?<!\d\.\d)(?<!\d\.\d\d)(?<!\d\.\d{3}))?\s+)"""
)
# An initial, an abbreviation or the number of an item.
_SHORT = "Mrs?|Ms|Dr|Prof|St|Nos?|Nr|Fig|Abb|Art|Vol|Inc|Co|pp|vs|al|vgl|bzw|ca|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
_NO_STOP = regex.compile(rf"(?:(?<![\w^])\p{{LC}}|^\W{{0,2}}\d{{1,2}}|\b(?:{_SHORT}))\.", regex.REVERSE)
_BEFORE_BULLET = re.compile(r"\n(?=[^\S\n]{0,8}(?:[-*•◦▪■●※\uf000-\uf8ff]|\d{1,2}[.)]|\(\w\))\s)")
# Where nothing is known of the layout, a line is wrapped if it breaks off in the middle of a sentence.
_LINE_END = regex.compile(r"\n(?![^\S\n]{0,8}[\p{Ll}\p{Lo}])(?<![^\n]{50}[\p{Ll},]\n(?=\p{L}))|\n(?=[^\n]{0,200}\t)")
_CLAUSE_END, _SPACE = regex.compile(r"[,;:]\s|[，、；]", regex.REVERSE), regex.compile(r"\s", regex.REVERSE)
# A sentence that cannot be shown whole is cut into pieces of at most this length.
_CLAUSE = 140
_LONGEST_TITLE = 60


class Part(NamedTuple):
    """A block, with what it says."""

    type: BlockType
    text: str
    # In the page's text.
    start: int
    header_rows: int = 0
    # Its lines end where the page's column does.
    is_wrapped: bool = False


class Piece(NamedTuple):
    # In the parts' texts, with a line end between each two.
    start: int
    end: int
    part: int
    type: BlockType
    # The places of its heading, of the line that introduces its list, or of its table's caption and header.
    leads: tuple[int, ...] = ()
    # The place of the header without which a row is not shown.
    header: int | None = None
    # It announces what follows, as a heading or a line that ends in a colon does.
    introduces: bool = False
    # It is less than a sentence, and the sentence goes on in the next piece.
    goes_on: bool = False


def plain_parts(text: str) -> list[Part]:
    """For a text without a layout, which may be Markdown."""

    def part(said: str, start: int) -> Part:
        if _MARKDOWN_HEADER.match(said):
            return Part(BlockType.TABLE, said, start, header_rows=2)
        return Part(BlockType.HEADING if said.lstrip("#")[:1] == " " else BlockType.PARAGRAPH, said, start)

    return [part(found[0], found.start()) for found in _PARAGRAPH.finditer(text)]


def _sentences(part: Part) -> Iterator[Span]:
    text = part.text
    ends = [found.end() for found in _BEFORE_BULLET.finditer(text)]
    ends += [] if part.is_wrapped else [found.end() for found in _LINE_END.finditer(text)]
    for stop in _STOP.finditer(text):
        at = stop.start() + 1
        if not (text[stop.end() : stop.end() + 1].islower() or _NO_STOP.match(text, max(at - 8, 0), at)):
            ends.append(stop.end())
    start = 0
    for end in [*sorted(ends), len(text)]:
        if said := text[start:end].lstrip():
            yield end - len(said), end - len(said) + len(said.rstrip())
        start = end


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _CLAUSE:
        within = (start + _CLAUSE // 3, start + _CLAUSE)
        found = _CLAUSE_END.search(text, *within) or _SPACE.search(text, *within)
        cut = found.end() if found else within[1]
        if said := text[start:cut].rstrip():
            yield start, start + len(said)
        start = cut
    yield start, end


def _is_title(part: Part) -> bool:
    """A short line without a full stop is often one, though its type does not say so."""
    is_short_line = len(part.text) < _LONGEST_TITLE and "\n" not in part.text and part.text[-1] not in ".!?。;,"
    return part.type in (BlockType.HEADING, BlockType.CAPTION) or (is_short_line and part.type != BlockType.CODE)


def _runs_on(part: Part, following: Part) -> bool:
    """Whether a sentence is parted between the two, as it is at the foot of a column."""
    is_prose = part.type in (BlockType.PARAGRAPH, BlockType.LIST_ITEM) and following.type == BlockType.PARAGRAPH
    return is_prose and part.is_wrapped and part.text[-1] not in ".!?:" and following.text[:1].islower()


class _Cutter:
    def __init__(self, longest: int) -> None:
        self.pieces: list[Piece] = []
        self._longest = longest
        self._heading: tuple[int, ...] = ()
        self._opening: tuple[int, ...] = ()

    def add_prose(self, number: int, part: Part, base: int, runs_on: bool) -> None:
        text, pieces = part.text, self.pieces
        is_title = not runs_on and _is_title(part)
        if part.type == BlockType.HEADING:
            self._heading = ()
        if part.type != BlockType.LIST_ITEM and not (pieces and pieces[-1].introduces):
            self._opening = ()
        lines = (line.span() for line in _LINE.finditer(text))
        whole = [(0, len(text.rstrip()))] if is_title else _sentences(part)
        for start, end in lines if part.type == BlockType.CODE else whole:
            leads, announces = self._heading + self._opening, text[end - 1 : end] in (":", "：")
            for low, high in _clauses(text, start, end) if end - start > self._longest else [(start, end)]:
                introduces = high == end and (is_title or announces)
                pieces.append(Piece(base + low, base + high, number, part.type, leads, None, introduces, high < end))
            if announces:
                self._opening = (len(pieces) - 1,)
        if runs_on:
            pieces[-1] = pieces[-1]._replace(goes_on=True)
        if part.type == BlockType.HEADING:
            self._heading = (len(pieces) - 1,)

    def add_table(self, number: int, part: Part, base: int) -> None:
        pieces, lines, header = self.pieces, part.text.split("\n"), None
        leads = self._heading + ((len(pieces) - 1,) if pieces and pieces[-1].introduces else ())
        if (top := "\n".join(lines[: part.header_rows])).strip():
            header = len(pieces)
            pieces.append(Piece(base, base + len(top), number, part.type, leads, introduces=True))
            leads, base = (*leads, header), base + len(top) + 1
        group: tuple[int, ...] = ()
        for line in lines[part.header_rows * (header is not None) :]:
            # A row with only its first cell names the rows below it.
            names_group = line.endswith("\t\t") and "\t" not in line.rstrip("\t")
            if line.strip():
                own = leads if names_group else leads + group
                pieces.append(Piece(base, base + len(line), number, part.type, own, header, names_group))
                group = (len(pieces) - 1,) if names_group else group
            base += len(line) + 1
        self._opening = ()


def pieces_of(parts: Sequence[Part], longest: int) -> list[Piece]:
    """A sentence that is longer than `longest` is cut. A row never is."""
    cutter, base = _Cutter(longest), 0
    for number, part in enumerate(parts):
        if part.type == BlockType.TABLE:
            cutter.add_table(number, part, base)
        elif part.text.strip():
            cutter.add_prose(number, part, base, number + 1 < len(parts) and _runs_on(part, parts[number + 1]))
        base += len(part.text) + 1
    return cutter.pieces
