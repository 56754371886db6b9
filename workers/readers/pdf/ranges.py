"""Where the lines and words of a text layer start and end among its characters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from workers.readers.pdf.geometry import Indices
from workers.readers.pdf.text_page import JOINER, LINE_END_HYPHEN, TextPage

# The start and end of one word.
Range = tuple[int, int]

_LINE = re.compile(f"[^\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
# By a character's code. The last entry stands for all that are higher.
_IS_SPACE = np.array([chr(code) in " \t\xa0\r\n" for code in range(256)])


class Ranges(NamedTuple):
    """The words of some lines, as a table."""

    starts: Indices
    ends: Indices
    # How many words each line has. One without any is a blank line.
    counts: list[int]

    @classmethod
    def of(cls, lines: Sequence[Sequence[Range]]) -> Ranges:
        starts, ends = np.fromiter(chain.from_iterable(chain.from_iterable(lines)), np.intp).reshape(-1, 2).T
        return cls(starts, ends, list(map(len, lines)))

    def by_line(self) -> list[list[Range]]:
        words = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [list(islice(words, count)) for count in self.counts]


def find_words(page: TextPage) -> tuple[Indices, Ranges]:
    """Where each line starts, and the words. A word ends at a space or with its line, and has no joiner at its ends."""
    line_starts, line_ends, _ = Ranges.of([list(map(re.Match.span, _LINE.finditer(page.characters)))])
    codes = page.codes
    is_hyphen, is_space = codes == ord(LINE_END_HYPHEN), _IS_SPACE.take(codes, mode="clip")
    # A hyphen that has nothing before it ends no line.
    is_space |= is_hyphen
    is_space[line_ends - 1] &= ~is_hyphen[line_ends - 1]
    letters = (~is_space & (codes != ord(JOINER))).nonzero()[0]
    # The letters of a word have the same number of spaces and hyphens before them.
    numbers = (is_space | is_hyphen).cumsum()[letters] - is_hyphen[letters]
    parted = np.ones(len(letters) + 1, bool)
    parted[1:-1] = numbers[1:] != numbers[:-1]
    starts, ends = letters[parted[:-1]], letters[parted[1:]] + 1
    return line_starts, Ranges(
        starts, ends, (starts.searchsorted(line_ends) - starts.searchsorted(line_starts)).tolist()
    )
