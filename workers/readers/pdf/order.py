"""Reading order. PDFium follows the order of drawing, which is right but for two kinds of page."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from workers.ocr.layout import untangle_columns
from workers.readers.pdf.layer import Layer, Token, box_of, lines_of, words_of
from workers.readers.pdf.spans import Spans

_RTL = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"[{_RTL}]+")
_RIGHT_TO_LEFT_RUN = re.compile(f"[{_RTL}](?:[{_RTL} ,.]*[{_RTL}])?")
_LONG_LINE_THAT_RUNS_ON = re.compile(r"\n[^\W\dA-Z_][^\n]{30}")
# Hebrew's final letters and Arabic's ta marbuta and alif maqsura only end words, and its article only starts them.
_WORD_ENDS = ("ך", "ם", "ן", "ף", "ץ", "ة", "ى")
_ARTICLE = "ال"
# In points.
_GUTTER, _NARROWEST_COLUMN = 7, 70


class Row(NamedTuple):
    text: str
    top: float


def may_be_out_of_order(layer: Layer, spans: Spans) -> bool:
    """A quick look, which spares most pages the cost of placing every word."""
    if not layer.text.isascii() and _RIGHT_TO_LEFT.search(layer.text):
        return True
    if len(_LONG_LINE_THAT_RUNS_ON.findall(layer.text)) < 2:
        return False
    if max(Counter(_gutters(zip(*spans.boxes.tolist(), strict=True))).values(), default=0) >= 3:
        return True
    # One span may draw a whole row, gutter and all.
    crossings = (any(_gutters(words)) for words in layer.sample_of_long_lines(3))
    first, second = next(crossings, False), next(crossings, False)
    return first if first == second else next(crossings, False)


def _gutters(boxes: Iterable[Sequence[float]]) -> Iterator[int]:
    """Roughly where a row goes on after a wide gap, with the length of a few words on both sides of it."""
    phrases: list[list[float]] = []
    last = [math.inf] * 4
    for left, top, right, bottom in boxes:
        if top < last[3] and last[1] < bottom and -_GUTTER < left - last[2] <= _GUTTER:
            last[2] = right
        elif right > left:
            phrases.append(last := [left, top, right, bottom])
    for one, other in pairwise(phrases):
        beside = other[0] > one[2] and other[1] < one[3] and one[1] < other[3]
        if beside and min(one[2] - one[0], other[2] - other[0]) > _NARROWEST_COLUMN:
            yield round(other[0] / 4)


def rows_of(tokens: Iterable[Token]) -> list[Row]:
    lines = untangle_columns([words_of(line) for line in lines_of(tokens)])
    rows = [Row(" ".join(word.text for word in _directed(line)), box_of(line).top) for line in lines]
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
