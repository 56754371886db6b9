"""A page's text layer: as one string, and on demand as words with their places."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_float, c_ushort
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from statistics import mode

import pypdfium2 as pdfium
from pypdfium2 import raw

from workers.ocr.layout import Box
from workers.readers.pdf import bindings as c
from workers.readers.pdf.survey import Span, Survey

# PDFium puts this in place of a hyphen and the line end after it.
_LINE_END_HYPHEN = "\x02"
_LINE = re.compile(f"[^\r\n{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_WORD = re.compile("[^ \t\xa0]+")
_UNKNOWN = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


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


class Layer:
    def __init__(self, page: pdfium.PdfPage, survey: Survey) -> None:
        self._survey = survey
        self._load(page)
        if (upright := self._upright_rotation()) not in (None, rotation := page.get_rotation()):
            # PDFium orders text as the page is displayed, and so reverses lines that stand on their side.
            self._text_page.close()
            page.set_rotation(upright)
            self._load(page)
            page.set_rotation(rotation)
        self.text = _as_text(self._characters).replace("\r\n", "\n")

    def _load(self, page: pdfium.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._handle = c.handle_of(self._text_page.raw)
        self._characters = self._read_characters()

    def _upright_rotation(self) -> int | None:
        """The rotation of the page at which most of its text is level."""
        sample = range(0, len(self._characters), len(self._characters) // 16 + 1)
        angles = [c.character_angle(self._handle, index) for index in sample if self._characters[index] > " "]
        return mode(-90 * round(math.degrees(angle) / 90) % 360 for angle in angles) if angles else None

    def _read_characters(self) -> str:
        """One character for each of PDFium's, so that both count alike."""
        count = max(self._text_page.count_chars(), 0)
        buffer = (c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._text_page, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * max(written, 0)].decode("utf-16-le", "surrogatepass")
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
    def tokens(self) -> list[Token]:
        spans = {span.handle.value: span for span in self._survey.spans}
        tokens = []
        for number, line in enumerate(_LINE.finditer(self._characters)):
            for word in _WORD.finditer(self._characters, *line.span()):
                for owner, start, end in self._owners(*word.span()):
                    if owner in spans:
                        text = self._characters[start:end]
                        text = text if text.isprintable() else _as_text(text).rstrip("\n")
                        tokens.append(Token(text, spans[owner], self, number, start, end))
        return tokens

    def _owners(self, start: int, end: int) -> Iterator[tuple[int | None, int, int]]:
        """The address of each span that draws a part of these characters, with the start and end of that part."""
        owner = c.character_object(self._handle, start)
        if owner != c.character_object(self._handle, end - 1):
            for index in range(start + 1, end):
                if (following := c.character_object(self._handle, index)) != owner:
                    yield owner, start, index
                    owner, start = following, index
        yield owner, start, end

    def box(self, first: int, last: int) -> Box:
        one, other = (c_float * 4)(), (c_float * 4)()
        c.character_box(self._handle, first, one)
        c.character_box(self._handle, last, other)
        lefts, tops, rights, bottoms = zip(one[:], other[:], strict=True)
        return self._survey.matrix.box(min(lefts), min(bottoms), max(rights), max(tops))

    def sample_of_long_lines(self, count: int) -> Iterator[list[Box]]:
        """The places of the words in a few lines that are long enough to cross a gutter."""
        lines = [line for line in _LINE.finditer(self._characters) if len(line[0]) > 40]
        for line in lines[len(lines) // (2 * count) :: max(len(lines) // count, 1)][:count]:
            yield [self.box(word.start(), word.end() - 1) for word in _WORD.finditer(self._characters, *line.span())]

    def has_unmapped_runs(self) -> bool:
        """Whether two neighbours in a sample have no Unicode value. PDFium gives their glyph numbers in its place."""
        step = 8 if len(self._characters) > 64 else 1
        return any(
            c.is_unmapped(self._handle, index) == 1 and c.is_unmapped(self._handle, index + 1) == 1
            for index in range(0, len(self._characters), step)
        )

    def unmapped(self, token: Token) -> int:
        return sum(c.is_unmapped(self._handle, index) == 1 for index in range(token.start, token.end))


def _as_text(characters: str) -> str:
    if _SURROGATE.search(characters):
        characters = characters.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _UNKNOWN.sub("\ufffd", characters).replace(_LINE_END_HYPHEN, "-\n")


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
