"""Right-to-left text. PDFium gets the letters of a word in order, but not the words and signs of a line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from itertools import pairwise

from workers.layout.box import Box
from workers.layout.words import RIGHT_TO_LEFT, Line, Word
from workers.readers.pdf.ranges import Range
from workers.readers.pdf.text_page import JOINER

_LETTER = RIGHT_TO_LEFT.pattern
_WORD = re.compile(f"{_LETTER}+")
_OTHER = f"(?:(?!{_LETTER})[\\w\u0300-\u036f{JOINER}])+"
_PIECE = re.compile(
    f"{_LETTER}(?:{_LETTER}|[\u200c\u200d{JOINER}])*"
    f"|[$£€#+]?{_OTHER}(?:[-.,:/@'\u066b\u066c]{{1,3}}{_OTHER})*[%\u066a]?"
    "|[\ud800-\udfff]+|(.)\\1*"
)
_BRACKET, _MIRRORED = re.compile(r"[()\[\]]"), str.maketrans("()[]", ")(][")
# Hebrew's final letters and Arabic's ta marbuta and alif maqsura only end words, and its article only starts them.
_WORD_ENDS = ("ך", "ם", "ן", "ף", "ץ", "ة", "ى")
_ARTICLE = "ال"
# In heights of a line: the widest gap inside a word, and inside a phrase.
_IN_WORD, _IN_PHRASE = 0.12, 1.5


class _Kind(Enum):
    LEFTWARD = auto()
    RIGHTWARD = auto()
    NUMBER = auto()
    SIGN = auto()


def in_pieces(characters: str, line: Sequence[Range]) -> Sequence[Range]:
    """The words of a line that has right-to-left text, cut into pieces that each have one direction or none."""
    if not any(RIGHT_TO_LEFT.search(characters, *word) for word in line):
        return line
    return [piece.span() for word in line for piece in _PIECE.finditer(characters, *word)]


def in_reading_direction(lines: Sequence[Line], upright: Callable[[Box], Box]) -> list[Line]:
    """Put those pieces in order by their places, and join them into words again."""
    pieces = [word for line in lines for word in line.words]
    backwards, leftward = _is_backwards(" ".join(piece.text for piece in pieces)), _is_leftward(pieces)
    return [
        line._replace(words=_ordered(line.words, upright, leftward, backwards))
        if any(RIGHT_TO_LEFT.search(word.text) for word in line.words)
        else line
        for line in lines
    ]


def _ordered(pieces: Sequence[Word], upright: Callable[[Box], Box], leftward: bool, backwards: bool) -> list[Word]:
    places = [upright(piece.box) for piece in pieces]
    if not all(one.top < other.bottom and other.top < one.bottom for one, other in pairwise(places)):
        # The line is not level, so places tell nothing of its order.
        return _joined(item for piece in pieces for item in ([piece] if piece.joined else [None, piece]))
    # From left to right, with None for a space. A phrase ends at a wide gap.
    phrases: list[list[Word | None]] = []
    before = None
    for at in sorted(range(len(pieces)), key=lambda at: places[at].left + places[at].right):
        gap = 0 if before is None else (places[at].left - places[before].right) / (places[at].height or 1)
        if before is None or gap > _IN_PHRASE:
            phrases.append([None])
        elif not _is_one_word(pieces, before, at, gap):
            phrases[-1].append(None)
        phrases[-1].append(pieces[before := at])
    seen = [item for phrase in phrases for item in phrase]
    if backwards:
        return _joined(it and it._replace(text=_WORD.sub(lambda run: run[0][::-1], it.text)) for it in seen)
    if leftward or _is_leftward(pieces) or _is_label([item for item in phrases[-1] if item]):
        read = [item for phrase in phrases for item in _with_runs_reversed(phrase, _Kind.RIGHTWARD)][::-1]
    else:
        read = _with_runs_reversed(seen, _Kind.LEFTWARD)
    return _with_brackets_facing(_joined(read))


def _is_one_word(pieces: Sequence[Word], one: int, other: int, gap: float) -> bool:
    if abs(one - other) == 1 and pieces[max(one, other)].joined:
        return gap < 2 * _IN_WORD
    # PDFium may have moved a sign to another word.
    return gap < _IN_WORD and _Kind.SIGN in (_kind(pieces[one]), _kind(pieces[other]))


def _with_runs_reversed(seen: Sequence[Word | None], kind: _Kind) -> list[Word | None]:
    """Reverse what runs against its line: from a word of this kind to the last that follows before the other kind."""
    items, first, last = list(seen), None, 0
    for at, found in enumerate([*(_kind(item) if item else _Kind.SIGN for item in seen), None]):
        # A number belongs with the Latin word before it, as in "Windows 11".
        if found is kind or (found is _Kind.NUMBER and kind is _Kind.RIGHTWARD and first is not None):
            first, last = at if first is None else first, at
        elif found not in (_Kind.SIGN, _Kind.NUMBER) and first is not None:
            items[first : last + 1], first = items[first : last + 1][::-1], None
    return items


def _joined(items: Iterable[Word | None]) -> list[Word]:
    words: list[list[Word]] = [[]]
    for item in items:
        if item:
            words[-1].append(item)
        else:
            words.append([])
    return [
        word[0]._replace(text="".join(it.text for it in word), box=Box.around(it.box for it in word), joined=False)
        for word in words
        if word
    ]


def _with_brackets_facing(words: list[Word]) -> list[Word]:
    """PDFium mirrors brackets only where it has taken the text to run leftward."""
    brackets = "".join(_BRACKET.findall("".join(word.text for word in words)))
    if brackets.startswith((")", "]")) and brackets.endswith(("(", "[")):
        return [word._replace(text=word.text.translate(_MIRRORED)) for word in words]
    return words


def _kind(piece: Word) -> _Kind:
    if RIGHT_TO_LEFT.search(piece.text):
        return _Kind.LEFTWARD
    if any(map(str.isalpha, piece.text)):
        return _Kind.RIGHTWARD
    return _Kind.NUMBER if any(map(str.isdigit, piece.text)) else _Kind.SIGN


def _is_leftward(pieces: Iterable[Word]) -> bool:
    kinds = list(map(_kind, pieces))
    return kinds.count(_Kind.LEFTWARD) >= kinds.count(_Kind.RIGHTWARD)


def _is_label(phrase: Sequence[Word]) -> bool:
    """A form's label has its colon on the left, and is read before its value, whatever the script of that."""
    return phrase[0].text == ":" and _kind(phrase[-1]) is _Kind.LEFTWARD


def _is_backwards(text: str) -> bool:
    """PDFium takes right-to-left text to be stored as it is seen, and so reverses what was stored as it is typed."""

    def evidence(words: Iterable[str]) -> int:
        return sum(word.endswith(_WORD_ENDS) + word.startswith(_ARTICLE) for word in words if len(word) > 2)

    words = _WORD.findall(text)
    return evidence(word[::-1] for word in words) > max(1, 3 * evidence(words))
