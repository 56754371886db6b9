"""Where on a page the wanted words stand."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby

import regex

from workers.ocr.layout import Box, P, Placed

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = r"[\p{L}\p{N}\p{M}]"
_SPACED_LETTER = rf"[{_LETTER}--{_UNSPACED}]"
_PIECE = regex.compile(rf"(?V1)(?P<run>{_UNSPACED}+)|{_SPACED_LETTER}+")
# Accents, vowel points, the tatweel and format characters.
_IGNORED = regex.compile(r"[\p{Inherited}\p{Cf}\u0640[\p{Hebrew}&&\p{Mn}]]", regex.V1)
_DIVISION = "(?:[-\u2010]\n)?"
_RIGHT_TO_LEFT = regex.compile(r"[\p{Hebrew}\p{Arabic}]")

# A word with a box, and the start and end of some of its characters.
Part = Callable[[P, int, int], Box]


def find_marks(wanted: Iterable[str], lines: Iterable[Sequence[P]], part: Part[P]) -> list[Box]:
    """A box for each place where a wanted word stands, and two where a line end divides it."""
    # The longest first, so that a short run does not take the start of a longer one.
    patterns = sorted({_pattern(word) for word in wanted} - {""}, key=len, reverse=True)
    if not patterns:
        return []
    lines = list(lines)
    text, origins = _folded(lines)
    marks = []
    for match in regex.finditer("|".join(patterns), text, regex.V1):
        for number, in_line in groupby(filter(None, origins[match.start() : match.end()]), lambda origin: origin[0]):
            boxes = []
            for place, in_word in groupby(in_line, lambda origin: origin[1]):
                offsets = [origin[2] for origin in in_word]
                boxes.append(part(lines[number][place], offsets[0], offsets[-1] + 1))
            marks.append(Box.around(boxes))
    return marks


def evenly(turn: int) -> Part[Placed]:
    """For words whose letters have no boxes of their own, on a page that stands upright after this turn."""

    def part(word: Placed, start: int, end: int) -> Box:
        first, last = start / len(word.text), end / len(word.text)
        if (turn in (180, 270)) != is_right_to_left(word.text):
            first, last = 1 - last, 1 - first
        box = word.box
        if turn in (90, 270):
            return box._replace(top=box.top + first * box.height, bottom=box.top + last * box.height)
        return box._replace(left=box.left + first * box.width, right=box.left + last * box.width)

    return part


def is_right_to_left(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) / 2


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    # The trade mark sign would decompose into letters, and join the word before it.
    if character in "™\u200b":
        return " "
    return _IGNORED.sub("", unicodedata.normalize("NFKD", character).casefold())


def _folded(lines: Sequence[Sequence[Placed]]) -> tuple[str, list[tuple[int, int, int] | None]]:
    """The page without case or accents, and the line, word and character that each of its characters came from."""
    parts: list[str] = []
    origins: list[tuple[int, int, int] | None] = []
    for number, line in enumerate(lines):
        for place, word in enumerate(line):
            is_last = place == len(line) - 1
            for offset, character in enumerate(word.text):
                divides = character == "\u00ad" and is_last and offset == len(word.text) - 1
                parts.append("-" if divides else _fold(character))
                origins += [(number, place, offset)] * len(parts[-1])
            parts.append("\n" if is_last else " ")
            origins.append(None)
    return "".join(parts), origins


def _pattern(word: str) -> str:
    pieces = [
        r"\s*".join(piece[0])
        if piece["run"]
        else f"(?<!{_SPACED_LETTER}){_DIVISION.join(piece[0])}(?!{_SPACED_LETTER})"
        for piece in _PIECE.finditer("".join(map(_fold, word)))
    ]
    return f"[^{_LETTER}]{{0,3}}".join(pieces)
