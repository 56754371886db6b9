"""Words with their places, and the order in which to read them. OCR and text layers share these."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Protocol, TypeVar

# Of a picture that is to be read. Tesseract's coordinates have 16 bits.
LONGEST_SIDE = 32_000


class Box(NamedTuple):
    """A rectangle, measured from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        left, top, right, bottom = self
        return (right - left) * (bottom - top) if right > left and bottom > top else 0

    @property
    def core(self) -> Box:
        """The middle of a word, clear of its neighbours."""
        return self.grown(-0.25 * min(self.width, self.height))

    def meets(self, other: Box) -> bool:
        return self[0] < other[2] and other[0] < self[2] and self[1] < other[3] and other[1] < self[3]

    def within(self, other: Box) -> Box:
        """The part inside `other`. It has no area where the two do not meet."""
        (a, b, c, d), (p, q, r, s) = self, other
        # Called for most objects of a page, and twice as quick as `min` and `max`.
        return Box(a if a > p else p, b if b > q else q, c if c < r else r, d if d < s else s)

    def share_in(self, other: Box) -> float:
        return self.within(other).area / area if (area := self.area) else float(self.meets(other))

    def scaled(self, factor: float) -> Box:
        return Box(self.left * factor, self.top * factor, self.right * factor, self.bottom * factor)

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)


class Placed(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def box(self) -> Box: ...


P = TypeVar("P", bound=Placed)

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_FEWEST_ROWS = 3


def untangle_columns(rows: Sequence[Sequence[P]]) -> list[Sequence[P]]:
    """Where rows run across columns of prose, give one column after the other. Tables keep their rows."""
    ordered: list[Sequence[P]] = []
    start = 0
    while start < len(rows):
        end, columns = start + 1, None
        for gutter in _gaps(rows[start]):
            if columns := _columns_from(rows[start:], *gutter):
                break
        if columns:
            end = start + len(columns[0])
            for column in columns:
                ordered += untangle_columns([row for row in column if row])
        else:
            ordered.append(rows[start])
        start = end
    return ordered


def _gaps(row: Sequence[Placed]) -> list[tuple[float, float, float]]:
    """The left, right and least width of each space that is too wide to be one between words."""
    boxes = sorted(word.box for word in row)
    least = 0.8 * max((box.height for box in boxes), default=0)
    return [(one.right, other.left, least) for one, other in pairwise(boxes) if other.left - one.right > least]


def _columns_from(rows: Sequence[Sequence[P]], left: float, right: float, least: float) -> list[list[list[P]]] | None:
    """Follow a gutter down until a row crosses it, and return both sides if they are prose."""
    sides: list[list[list[P]]] = [[], []]
    for row in rows:
        before = [word for word in row if word.box.left < right - least]
        after = [word for word in row if word.box.left >= right - least]
        left = max([left, *(word.box.right for word in before)])
        right = min([right, *(word.box.left for word in after)])
        if right - left < least:
            break
        sides[0].append(before)
        sides[1].append(after)
    if not all(_is_prose([row for row in side if row]) for side in sides):
        return None
    words = [word.text for side in sides for row in side for word in row]
    return sides[::-1] if sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words) > len(words) / 2 else sides


def _is_prose(rows: Sequence[Sequence[Placed]]) -> bool:
    """Prose has long lines of words, and its sentences run on from one line to the next."""
    if len(rows) < _FEWEST_ROWS:
        return False
    lines = [" ".join(word.text for word in row) for row in rows]
    lengths = [len(line.split()) + len(_UNSPACED.findall(line)) / 2 for line in lines]
    letters = sum(character.isalpha() for line in lines for character in line)
    run_on = sum(line[:1].isalpha() and not line[0].isupper() for line in lines[1:])
    return median(lengths) >= 4 and letters > 0.65 * sum(map(len, lines)) and run_on >= 0.4 * (len(lines) - 1)
