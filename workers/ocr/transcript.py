"""What an OCR engine read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from workers.ocr.layout import Box

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no spaces between words, but Tesseract reports them in pieces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float


class Line(NamedTuple):
    words: Sequence[Word]
    opens_paragraph: bool = False

    @property
    def box(self) -> Box:
        return Box.around(word.box for word in self.words)

    @property
    def text(self) -> str:
        box = self.box
        thickness = min(box.width, box.height)
        parts = [self.words[0].text]
        for one, other in pairwise(self.words):
            unspaced = _UNSPACED.match(one.text[-1]) or _UNSPACED.match(other.text[0])
            parts += ["" if unspaced and one.box.grown(1.5 * thickness).meets(other.box) else " ", other.text]
        return "".join(parts)


@dataclass(frozen=True)
class Transcript:
    """Lines in reading order. None is empty."""

    lines: Sequence[Line] = ()

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def text(self) -> str:
        return "\n".join("\n" * line.opens_paragraph + line.text for line in self.lines).strip()

    @property
    def length(self) -> int:
        return sum(len(word.text) for word in self.words)

    @property
    def confidence(self) -> float:
        """From 0 to 1, each word weighing by its length."""
        return sum(word.confidence * len(word.text) for word in self.words) / max(self.length, 1)

    @property
    def merit(self) -> float:
        """About how many letters and digits are right, less a toll for noise. It ranks readings of one picture."""
        return self.confidence * sum(word.confidence**2 * sum(map(str.isalnum, word.text)) for word in self.words)

    def keeping(self, wanted: Callable[[Word], bool]) -> Transcript:
        lines = (line._replace(words=[word for word in line.words if wanted(word)]) for line in self.lines)
        return Transcript([line for line in lines if line.words])

    def moved(self, move: Callable[[Box], Box]) -> Transcript:
        return Transcript(
            [line._replace(words=[word._replace(box=move(word.box)) for word in line.words]) for line in self.lines]
        )
