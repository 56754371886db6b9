"""Unseen text over a picture: either a scanner's reading of it, which is kept, or something smuggled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from PIL import Image

from workers.ocr.ink import find_print, part
from workers.ocr.layout import Box
from workers.readers.pdf.layer import Token, lines_of, text_of

_INK_CONTRAST = 32
_SOME_LETTERS = 20


@dataclass(frozen=True)
class Fit:
    # The tokens that lie on print, with no other text on top of them.
    fitting: set[Token]
    # They are all the tokens there are, and leave little of the print unread.
    complete: bool


def fit_to_print(tokens: Sequence[Token], picture: Image.Image, scale: float) -> Fit:
    """Hold the tokens against a picture of the page without its text. No word is read, so this is quick."""
    found = find_print(picture)
    boxes = {token: token.box.scaled(scale) for token in tokens}
    if found.letters < _SOME_LETTERS:
        return Fit(set(), complete=False)
    pixels = np.asarray(picture)
    depth = np.zeros_like(pixels)
    for box in boxes.values():
        part(depth, _core(box))[:] += 1

    def fits(token: Token) -> bool:
        under = part(pixels, boxes[token])
        inked = under.size and np.ptp(under) >= _INK_CONTRAST
        return bool(inked and part(depth, _core(boxes[token])).mean() < 1.5)

    # A scanner places a line or a word at a time, and not always exactly. A stray short word is no message.
    spans = [list(span) for _, span in groupby(tokens, lambda token: token.span.order)]
    fitting: set[Token] = set()
    for placed, group in groupby(spans, lambda span: sum(map(fits, span)) >= len(span) / 2):
        run = [token for span in group for token in span]
        if placed or sum(map(str.isalnum, text_of(run))) < 4:
            fitting.update(run)
    covered = found.share_under(boxes[token] for token in fitting)
    # Pictures have ink everywhere, so a layer with far more letters than the print does not belong to it.
    if sum(len(token.text) for token in fitting) > 4 * found.letters * covered + _SOME_LETTERS:
        return Fit(set(), complete=False)
    return Fit(fitting, complete=len(fitting) == len(tokens) and covered >= 0.7)


def _core(box: Box) -> Box:
    return box.grown(-0.25 * min(box.width, box.height))


class Witness:
    """A text, asked whether it holds another. It compares short runs of letters, so a misread one costs little."""

    def __init__(self, text: str) -> None:
        self._letters = _letters(text)
        self._runs = set(_runs(self._letters))

    def confirms(self, text: str) -> float:
        """The share of `text` that it holds."""
        runs = _runs(letters := _letters(text))
        return sum(run in self._runs for run in runs) / len(runs) if runs else float(letters in self._letters)

    def denied(self, tokens: Sequence[Token], least: float) -> set[Token]:
        """The lines of which it holds less than the share `least`."""
        return {token for line in lines_of(tokens) if self.confirms(text_of(line)) < least for token in line}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _runs(letters: str) -> list[str]:
    return [letters[start : start + 4] for start in range(len(letters) - 3)]
