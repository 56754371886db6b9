"""A page's text layer: as one string, and on demand as words with their places."""

from __future__ import annotations

import math
import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Sequence
from ctypes import c_float, c_ushort, string_at
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby, pairwise, repeat
from statistics import mode
from struct import Struct

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from workers.ocr.layout import Box
from workers.readers.pdf import bindings as c
from workers.readers.pdf.spans import Span
from workers.readers.pdf.spelling import JOINER, join_spaced, turn_ligatures
from workers.readers.pdf.survey import Survey

# PDFium puts this in place of a hyphen and the line end after it.
_LINE_END_HYPHEN = "\x02"
_LINE = re.compile(f"[^\r\n{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_WORD = re.compile("[^ \t\xa0]+")
_UNKNOWN = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")
# In degrees: the lean of the lines on a crooked scan.
_LEAST_SLANT, _MOST_SLANT = 0.1, 15
_RECTANGLE, _EDGES = (c_float * 4)(), Struct("4f").unpack


@dataclass(eq=False)
class Token:
    """A word, or the part of it that one span draws. It is of use only while its page is open."""

    text: str
    span: Span
    layer: Layer
    line: int
    # Its place among the page's characters.
    start: int
    end: int

    @cached_property
    def box(self) -> Box:
        return self.layer.box(self.start, self.end - 1)

    def part(self, start: int, end: int) -> Box:
        """The box of some of its characters, or of all if they do not count as the page's do."""
        if len(self.text) != self.end - self.start:
            return self.box
        return self.layer.box(self.start + start, self.start + end - 1)


class Layer:
    def __init__(self, page: pdfium.PdfPage, survey: Survey) -> None:
        self._survey, self._characters = survey, ""
        self._tokens_by_line: dict[int, list[Token]] = {}
        self._load(page)
        angles, rotation = self._sample_of_angles(), page.get_rotation()
        upright = mode(-90 * round(angle / 90) % 360 for angle in angles) if angles else rotation
        # What stands the text upright, in degrees anticlockwise.
        self.turn = (rotation - upright) % 360
        if self.turn:
            # PDFium orders text as the page is displayed, and so reverses lines that stand on their side.
            self._text_page.close()
            page.set_rotation(upright)
            self._load(page)
            page.set_rotation(rotation)
        self._characters = join_spaced(turn_ligatures(self._characters, self._place), self._place, self._is_drawn)
        slanted = sum(_LEAST_SLANT < abs((angle + 45) % 90 - 45) < _MOST_SLANT for angle in angles)
        self._is_crooked = slanted > len(angles) / 3 and not _RIGHT_TO_LEFT.search(self._characters)
        self.text = text_of(self.tokens) if self._is_crooked else _as_text(self._characters).replace("\r\n", "\n")

    def close(self) -> None:
        """The layer and its tokens refer to each other, which would keep the whole page for the garbage collector."""
        self._tokens_by_line.clear()
        vars(self).pop("tokens", None)

    def _load(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._handle = c.handle_of(self._text_page.raw)
        self._characters = self._read_characters()

    def _sample_of_angles(self) -> list[float]:
        sample = range(0, len(self._characters), len(self._characters) // 16 + 1)
        angles = [c.character_angle(self._handle, index) for index in sample if self._characters[index] > " "]
        return [math.degrees(angle) for angle in angles if math.isfinite(angle)]

    def _place(self, index: int) -> Box:
        return self.box(index, index)

    def _is_drawn(self, index: int) -> bool:
        return bool(raw.FPDFText_IsGenerated(self._text_page, index) != 1)

    def _read_characters(self) -> str:
        """One character for each of PDFium's, so that both count alike."""
        count = max(self._text_page.count_chars(), 0)
        # ctypes makes a new type for each length of array, so lengths are rounded up.
        buffer = (c_ushort * (2 << count.bit_length()))()
        written = raw.FPDFText_GetText(self._text_page, 0, count, buffer) - 1
        text = string_at(buffer, 2 * max(written, 0)).decode("utf-16-le", "surrogatepass")
        if not len(text) == written == count:
            return "".join(map(self._character, range(count)))
        # U+FFFE stands both for a hyphen and for a character that maps to nothing.
        return re.sub("\ufffe", lambda match: self._character(match.start()), text)

    def _character(self, index: int) -> str:
        code = c.character(self._handle, index)
        if code == ord(_LINE_END_HYPHEN) and raw.FPDFText_IsHyphen(self._text_page, index) != 1:
            return "\0"
        return chr(code) if code <= 0x10FFFF else "\0"

    @cached_property
    def _lines(self) -> list[re.Match[str]]:
        return list(_LINE.finditer(self._characters))

    @cached_property
    def _owners(self) -> list[int]:
        """For each character the address of the span that draws it, or 0."""
        return list(map(c.character_object, repeat(self._handle), range(len(self._characters))))

    @cached_property
    def _span_indices(self) -> dict[int | None, int]:
        return {handle.value: index for index, handle in enumerate(self._survey.spans.handles)}

    @cached_property
    def tokens(self) -> list[Token]:
        tokens = self._tokens_in(range(len(self._lines)))
        return _as_drawn(tokens) if self._is_crooked else tokens

    def tokens_of(self, spans: Iterable[Span]) -> list[Token]:
        """What these spans draw. Only their own lines are taken apart into words."""
        if not (addresses := {span.handle.value for span in spans}):
            return []
        starts = [line.start() for line in self._lines]
        drawn = compress(range(len(self._owners)), map(addresses.__contains__, self._owners))
        numbers = sorted({after - 1 for after in set(map(bisect, repeat(starts), drawn)) if after})
        tokens = self.tokens if self._is_crooked else self._tokens_in(numbers)
        return [token for token in tokens if token.span.handle.value in addresses]

    def unspoken(self) -> list[Span]:
        """The spans that have no character in the layer."""
        silent = self._span_indices.keys() - self._owners
        return self._survey.spans.take(np.array([self._span_indices[address] for address in silent], np.intp))

    def in_order(self, tokens: Collection[Token]) -> list[Token]:
        if self._is_crooked:
            return [token for token in self.tokens if token in tokens]
        return sorted(tokens, key=lambda token: token.start)

    def text_without(self, tokens: Collection[Token]) -> str:
        if self._is_crooked:
            return text_of(token for token in self.tokens if token not in tokens)
        lines = [line[0] for line in self._lines]
        for number in {token.line for token in tokens}:
            lines[number] = text_of(token for token in self._tokens_by_line[number] if token not in tokens)
        return _as_text("\n".join(filter(None, lines)).replace(_LINE_END_HYPHEN + "\n", _LINE_END_HYPHEN))

    def _tokens_in(self, numbers: Sequence[int]) -> list[Token]:
        """Each token is made once, so that sets of them can be compared."""
        new = {number: self._lines[number] for number in numbers if number not in self._tokens_by_line}
        owners = {owner for line in new.values() for owner in self._owners[line.start() : line.end()]}
        known = list(owners & self._span_indices.keys())
        indices = np.array([self._span_indices[owner] for owner in known], np.intp)
        spans = dict(zip(known, self._survey.spans.take(indices), strict=True))
        for number, line in new.items():
            self._tokens_by_line[number] = [
                Token(_as_word(self._characters[start:end]), spans[owner], self, number, start, end)
                for owner, start, end in self._pieces(line)
                if owner in spans
            ]
        return [token for number in numbers for token in self._tokens_by_line[number]]

    def _pieces(self, line: re.Match[str]) -> Iterator[tuple[int, int, int]]:
        """The line's words, cut where another span takes over: the owner, start and end of each piece."""
        owners = self._owners
        for word in _WORD.finditer(self._characters, *line.span()):
            start, end = word.span()
            owner = owners[start]
            if owners[start:end].count(owner) < end - start:
                for index in range(start + 1, end):
                    if owners[index] not in (owner, 0):
                        yield owner, start, index
                        owner, start = owners[index], index
            yield owner, start, end

    def box(self, first: int, last: int) -> Box:
        left, top, right, bottom = self._edges(first)
        if last == first:
            return self._survey.matrix.box(left, bottom, right, top)
        start, high, end, low = self._edges(last)
        return self._survey.matrix.box(min(left, start), min(bottom, low), max(right, end), max(top, high))

    def _edges(self, index: int) -> tuple[float, ...]:
        return _EDGES(_RECTANGLE) if c.character_box(self._handle, index, _RECTANGLE) else (0, 0, 0, 0)

    def sample_of_long_lines(self, count: int) -> Iterator[list[Box]]:
        """The places of the words in a few lines that are long enough to cross a gutter."""
        lines = [line for line in self._lines if len(line[0]) > 40]
        for line in lines[len(lines) // (2 * count) :: max(len(lines) // count, 1)][:count]:
            yield [self.box(word.start(), word.end() - 1) for word in _WORD.finditer(self._characters, *line.span())]

    def has_unmapped_runs(self) -> bool:
        """Whether two neighbours in a sample have no Unicode value. PDFium gives their glyph numbers in its place."""
        step = 8 if len(self._characters) > 64 else 1
        sample = range(0, len(self._characters), step)
        unmapped = compress(sample, map(c.is_unmapped, repeat(self._handle), sample))
        return any(c.is_unmapped(self._handle, index + 1) == 1 for index in unmapped)

    def unmapped(self, token: Token) -> int:
        return sum(c.is_unmapped(self._handle, index) == 1 for index in range(token.start, token.end))


def _as_text(characters: str) -> str:
    if _SURROGATE.search(characters):
        characters = characters.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _UNKNOWN.sub("\ufffd", characters).replace(_LINE_END_HYPHEN, "-\n").replace(JOINER, "")


def _as_word(characters: str) -> str:
    return characters if characters.isprintable() else _as_text(characters).rstrip("\n")


def _as_drawn(tokens: list[Token]) -> list[Token]:
    """On a crooked page a line ends level with the start of the next, and PDFium shuffles the two together."""
    drawn = sorted(tokens, key=lambda token: token.span.order)
    if drawn != tokens:
        for one, other in pairwise(drawn):
            other.line = one.line + (not one.box.grown(2 * min(one.box.width, one.box.height)).meets(other.box))
    return drawn


def lines_of(tokens: Iterable[Token]) -> list[list[Token]]:
    return [list(line) for _, line in groupby(tokens, lambda token: token.line)]


def box_of(tokens: Iterable[Token]) -> Box:
    return Box.around(token.box for token in tokens)


def words_of(line: Sequence[Token]) -> list[Token]:
    """The tokens of a line, with the parts of each word put together."""
    words: list[Token] = []
    for token in line:
        if words and (last := words[-1]).end == token.start:
            words[-1] = replace(last, text=last.text + token.text, end=token.end)
        else:
            words.append(token)
    return words


def text_of(tokens: Iterable[Token]) -> str:
    parts, line, end = [], None, None
    for token in tokens:
        parts += ["\n" if token.line != line else "" if token.start == end else " ", token.text]
        line, end = token.line, token.end
    return "".join(parts[1:])
