"""Reading order. PDFium follows the order of drawing, which is right but for two kinds of page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from workers.ocr.layout import Box, untangle_columns
from workers.readers.pdf.layer import Token, lines_of, words_of
from workers.readers.pdf.survey import Span

_RTL = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"[{_RTL}]+")
_RIGHT_TO_LEFT_RUN = re.compile(f"[{_RTL}](?:[{_RTL} ,.]*[{_RTL}])?")
_LONG_LINE_THAT_RUNS_ON = re.compile(r"\n[^\W\dA-Z_][^\n]{30}")
# Hebrew's final letters and Arabic's ta marbuta and alif maqsura only end words, and its article only starts them.
_WORD_ENDS = ("ך", "ם", "ן", "ף", "ץ", "ة", "ى")
_ARTICLE = "ال"


class Row(NamedTuple):
    text: str
    top: float


def may_be_out_of_order(text: str, spans: Sequence[Span]) -> bool:
    """A quick look, which spares most pages the cost of placing every word."""
    if not text.isascii() and _RIGHT_TO_LEFT.search(text):
        return True
    jumps = Counter(
        round(other.left / 4)
        for one, other in pairwise([span.box for span in spans])
        if other.left - one.right > 6 and other.top < one.bottom and one.top < other.bottom
    )
    return max(jumps.values(), default=0) >= 3 and len(_LONG_LINE_THAT_RUNS_ON.findall(text)) >= 2


def rows_of(tokens: Iterable[Token]) -> list[Row]:
    lines = untangle_columns([words_of(line) for line in lines_of(tokens)])
    rows = [Row(" ".join(word.text for word in _directed(line)), Box.around(w.box for w in line).top) for line in lines]
    if _is_backwards(" ".join(row.text for row in rows)):
        return [row._replace(text=_RIGHT_TO_LEFT_RUN.sub(lambda run: run[0][::-1], row.text)) for row in rows]
    return rows


def _directed(line: Sequence[Token]) -> Sequence[Token]:
    """In a line with both directions PDFium gets each word right, but may reverse the words of a phrase."""
    if not any(_RIGHT_TO_LEFT.search(word.text) for word in line):
        return line
    ordered: list[Token] = []
    for direction, group in groupby(line, _direction):
        phrase = list(group)
        ordered += phrase[::-1] if direction * (phrase[-1].box.left - phrase[0].box.left) < 0 else phrase
    return ordered


def _direction(word: Token) -> int:
    return -1 if _RIGHT_TO_LEFT.search(word.text) else int(any(map(str.isalpha, word.text)))


def _is_backwards(text: str) -> bool:
    """PDFium takes right-to-left text to be stored as it is seen, and so reverses what was stored as it is typed."""

    def evidence(words: Iterable[str]) -> int:
        return sum(word.endswith(_WORD_ENDS) + word.startswith(_ARTICLE) for word in words if len(word) > 2)

    words = _RIGHT_TO_LEFT.findall(text)
    return evidence(word[::-1] for word in words) > max(1, 3 * evidence(words))
