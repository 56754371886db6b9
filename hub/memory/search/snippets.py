"""The part of a page that best shows why it was found."""

import re
from collections import Counter
from typing import NamedTuple

from hub.memory.search.matches import Match, matches_in
from hub.memory.search.question import Question

_LENGTH = 280
_WHOLE = 1 << 30
_SPACE = re.compile(r"\s+")


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    # Where in the whole text the matches lie for which it was chosen.
    found: tuple[int, int]


def _richest(matches: list[Match]) -> tuple[int, int]:
    """The stretch with the most different terms, where one that is rare on the page counts for more."""
    # Whole numbers, so that the score gathers no rounding error as terms come and go.
    worth = {term: _WHOLE + _WHOLE // count for term, count in Counter(match.term for match in matches).items()}
    inside: Counter[int] = Counter()
    best, best_score, score, first = (matches[0].start, matches[0].end), 0, 0, 0
    for match in matches:
        score += 0 if inside[match.term] else worth[match.term]
        inside[match.term] += 1
        while match.end - (leaving := matches[first]).start > _LENGTH * 0.8 and leaving is not match:
            inside[leaving.term] -= 1
            score -= 0 if inside[leaving.term] else worth[leaving.term]
            first += 1
        if score > best_score:
            best, best_score = (matches[first].start, match.end), score
    return best


def snippet(text: str, question: Question, otherwise_at: int = 0) -> Snippet:
    matches = matches_in(text, question)
    low, high = _richest(matches) if matches else (otherwise_at, otherwise_at)
    start = max(0, min(low - (_LENGTH - high + low) // 3, len(text) - _LENGTH, low)) if matches else low
    end = max(high, min(len(text), start + _LENGTH))
    # Begin and end between words, where there is a space near.
    if start and (space := _SPACE.search(text, start - 1, min(low, start + 30))):
        start = space.end()
    if end < len(text) and (spaces := list(_SPACE.finditer(text, max(high, end - 30), end + 1))):
        end = spaces[-1].start()
    shown, highlights, position = "", list[tuple[int, int]](), start
    for match in matches:
        if match.start < start or match.end > end or match.end <= position:
            continue
        shown += _SPACE.sub(" ", text[position : match.start])
        begins = highlights.pop()[0] if highlights and match.start <= position else len(shown)
        shown += _SPACE.sub(" ", text[max(position, match.start) : match.end])
        highlights.append((begins, len(shown)))
        position = match.end
    shown += _SPACE.sub(" ", text[position:end])
    indent = len(shown) - len(shown.lstrip())
    return Snippet(shown.strip(), [(first - indent, last - indent) for first, last in highlights], (low, high))
