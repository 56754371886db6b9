"""The stored form of the boxes of a page's words. The hub imports this, so only `encode` needs NumPy.

Each word is a record of differences from the word before it. Offsets therefore never run backwards, whatever the bytes
are. The records are transposed, so that the first bytes of all of them come first, and then compressed with zlib.
Stored pages depend on all of this: a change needs a new version of `Layout.pack`.
"""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, groupby, islice
from struct import Struct, calcsize
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Left, top, right and bottom, in fractions of the page's upright picture.
Area = tuple[float, float, float, float]

# An edge is a whole number of these steps across the picture, or down it.
STEPS = 10_000
# Further words of a page have no boxes.
MOST_WORDS = 50_000
# Added to the direction of the first word of each printed line.
STARTS_LINE = 8

# The characters since the last word, the length, the left from the last word's right, the width, the top from the last
# top, the bottom from the last bottom, and the direction.
_RECORD = Struct("<IIhhhhB")
_OFFSETS = Struct("<II9x")
_FIELD_OF_BYTE = [field for field, code in enumerate(_RECORD.format[1:]) for _ in range(calcsize(f"<{code}"))]
_SHIFT_OF_BYTE = [8 * place for code in _RECORD.format[1:] for place in range(calcsize(f"<{code}"))]
# More than zlib adds to the bytes that it cannot compress.
_OVERHEAD = 512


class Direction(IntEnum):
    """Which way a word's characters run through its box."""

    RIGHT = 0
    LEFT = 1
    DOWN = 2
    UP = 3
    # The box stands for all of them at once, as the icon of a comment does.
    NONE = 4


class WordBox(NamedTuple):
    start: int
    end: int
    box: Area
    line: int
    direction: int

    def part(self, start: int, end: int) -> Area:
        """The box of those of these characters that are in the word, taking all to be of one width."""
        length = self.end - self.start
        first, last = max(start - self.start, 0) / length, min(end - self.start, length) / length
        if self.direction in (Direction.LEFT, Direction.UP):
            first, last = 1 - last, 1 - first
        left, top, right, bottom = self.box
        if self.direction in (Direction.RIGHT, Direction.LEFT):
            return left + first * (right - left), top, left + last * (right - left), bottom
        if self.direction in (Direction.DOWN, Direction.UP):
            return left, top + first * (bottom - top), right, top + last * (bottom - top)
        return self.box


def encode(starts: NDArray[np.intp], ends: NDArray[np.intp], edges: NDArray[np.intp], flags: NDArray[np.intp]) -> bytes:
    """`edges` are the lefts, tops, rights and bottoms in steps, and `flags` the directions with `STARTS_LINE`."""
    import numpy as np

    lefts, tops, rights, bottoms = edges
    fields = np.array([starts, ends - starts, lefts, rights - lefts, tops, bottoms, flags])
    fields[[0, 2, 4, 5], 1:] -= np.array([ends, rights, tops, bottoms])[:, :-1]
    transposed = (fields[_FIELD_OF_BYTE, :MOST_WORDS] >> np.array(_SHIFT_OF_BYTE)[:, None]).astype(np.uint8)
    return _compressed(transposed.tobytes())


def decode(data: bytes) -> list[WordBox]:
    """Any bytes give words in order, with boxes inside the picture. Damaged ones give none."""
    words = []
    end = right = top = bottom = line = 0
    for gap, length, space, width, top_step, bottom_step, flags in _RECORD.iter_unpack(_records(_columns(data) or [])):
        start, left = end + gap, right + space
        end, right, top, bottom = start + length, left + width, top + top_step, bottom + bottom_step
        line += bool(flags & STARTS_LINE)
        # The end of a line may run off the page.
        if length and 0 <= left <= right <= STEPS and 0 <= top <= bottom <= STEPS and _shows(left, top, right, bottom):
            box = left / STEPS, top / STEPS, right / STEPS, bottom / STEPS
            words.append(WordBox(start, end, box, line, flags % STARTS_LINE))
    return words


def boxes_by_line(words: Sequence[WordBox], start: int, end: int) -> list[Area]:
    if start >= end:
        return []
    first = bisect_right(words, start, key=lambda word: word.end)
    last = bisect_right(words, end - 1, key=lambda word: word.start)
    boxes = []
    for _, line in groupby(words[first:last], lambda word: word.line):
        lefts, tops, rights, bottoms = zip(*(word.part(start, end) for word in line), strict=True)
        boxes.append((round(min(lefts), 5), round(min(tops), 5), round(max(rights), 5), round(max(bottoms), 5)))
    return boxes


def cut(data: bytes, length: int, most: int) -> bytes | None:
    """At most `most` of the words that end within a text of this length, or None if the bytes are damaged."""
    if (columns := _columns(data)) is None:
        return None
    # The last word ends at the sum of all gaps and lengths, which the first eight bytes hold.
    end = sum(sum(column) << shift for column, shift in zip(columns[:8], _SHIFT_OF_BYTE, strict=False))
    if end <= length and len(columns[0]) <= min(most, length):
        return data
    ends = list(accumulate(map(sum, islice(_OFFSETS.iter_unpack(_records(columns)), min(most, length)))))
    count = bisect_right(ends, length)
    return _compressed(b"".join(column[:count] for column in columns))


def _shows(left: int, top: int, right: int, bottom: int) -> bool:
    return left < STEPS and top < STEPS and right > 0 and bottom > 0


def _compressed(transposed: bytes) -> bytes:
    return transposed and zlib.compress(transposed, 1)


def _columns(data: bytes) -> list[bytes] | None:
    """The first bytes of all records, the second bytes, and so on. None if they are damaged."""
    if not data:
        return [b""] * _RECORD.size
    stream = zlib.decompressobj()
    try:
        transposed = stream.decompress(data, MOST_WORDS * _RECORD.size + 1)
    except zlib.error:
        return None
    count, rest = divmod(len(transposed), _RECORD.size)
    if rest or not stream.eof or stream.unused_data or len(data) > len(transposed) + _OVERHEAD:
        return None
    return [transposed[place * count : (place + 1) * count] for place in range(_RECORD.size)]


def _records(columns: Sequence[bytes]) -> bytearray:
    records = bytearray(sum(map(len, columns)))
    for place, column in enumerate(columns):
        records[place :: _RECORD.size] = column
    return records
