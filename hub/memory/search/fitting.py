"""How likely each piece of a page is to hold the answer to a question."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import pairwise
from operator import or_

import regex

from hub.memory.search.matches import Match
from hub.memory.search.pieces import Piece
from hub.memory.search.question import Question
from workers.page import BlockType

# Only the rarest count, so that a set of terms is a small number with a bit for each.
_MOST_TERMS = 30
# A term counts for less the more pieces of the page have it, by this power of their number.
_COMMONNESS = 0.35
# What a term counts for that the piece lacks, but its heading or header has, or a sentence beside it.
_FROM_LEAD, _FROM_NEIGHBOUR = 0.7, 0.35
# A piece that only announces something is seldom the answer, and a footnote less often than the text.
_INTRODUCTION, _FOOTNOTE = 0.65, 0.8
_RIGHT_KIND, _NEW_TERM = 1.3, 0.5
# The share of a piece's worth that the next one has: after an introduction, in a paragraph, and in a new one.
_ANNOUNCED, _NEXT, _NEXT_PARAGRAPH = 0.85, 0.65, 0.45
_PREVIOUS, _PREVIOUS_PARAGRAPH = 0.45, 0.3
_LEADING = 0.6

# How a question asks for a number, a time or a name, and what such an answer looks like.
_KINDS = [
    (regex.compile(rf"\b(?:{asking})\b", regex.IGNORECASE), regex.compile(answer))
    for asking, answer in (
        (
            r"how (?:many|much|long|old|far|large|big|high|often)|percent\w*|number|size|costs?|price|amount"
            r"|combien|pourcentage|wie ?viele?|cu[aá]nt[oa]s?|quant[oiae]s?|hoeveel|сколько|몇",
            r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|twice|half|hundred|million)\b",
        ),
        (
            r"when|date|year|decade|deadline|quand|année|wann|jahr|cu[aá]ndo|quando|wanneer|когда|언제",
            r"\b(?:1\d|20)\d\d|\d[/.:]\d\d|\b\d\d?\.? \p{L}{3}|\b\p{Lu}\p{Ll}{2,8}\.? \d|day\b",
        ),
        (r"who|whom|whose|where|qui|où|wer|wo|qui[eé]n|d[oó]nde|кто|где", r"[\p{Ll},:]\s\p{Lu}\p{Ll}"),
    )
]


@lru_cache(maxsize=16)
def _kinds_asked(text: str) -> list[regex.Pattern[str]]:
    return [answer for asking, answer in _KINDS if asking.search(text)]


def _terms_in(pieces: Sequence[Piece], matches: Sequence[Match], question: Question) -> tuple[list[int], list[float]]:
    """For each piece its terms, as bits, and for each bit its weight on this page."""
    starts, places = [piece.start for piece in pieces], defaultdict[int, set[int]](set)
    for match in matches:
        places[match.term].add(max(bisect_right(starts, match.start) - 1, 0))
    weights = dict[int, float]()
    for term, found in places.items():
        asked = question.terms[term]
        weights[term] = asked.weight * (1 + (asked.required or asked.is_identifier)) / len(found) ** _COMMONNESS
    rarest, held = heapq.nlargest(_MOST_TERMS, weights, key=weights.__getitem__), [0] * len(pieces)
    for bit, term in enumerate(rarest):
        for place in places[term]:
            held[place] |= 1 << bit
    return held, [weights[term] for term in rarest]


def _share_of_next(text: str, piece: Piece, following: Piece) -> float:
    """How much of a piece's worth passes on to the one that follows."""
    if piece.introduces or piece.goes_on:
        return _ANNOUNCED
    if BlockType.TABLE in (piece.type, following.type) or following.type == BlockType.HEADING:
        return 0
    # A line of code belongs with the next, and so does a sentence that breaks off at the foot of a column.
    if piece.type == following.type and (piece.type == BlockType.CODE or text[piece.end - 1].isalpha()):
        return _ANNOUNCED
    return _NEXT if piece.part == following.part else _NEXT_PARAGRAPH


def _spread(text: str, pieces: Sequence[Piece], scores: list[float]) -> list[float]:
    """The answer often stands beside the sentence that has the question's words, and more often after it."""
    shares = [_share_of_next(text, *pair) for pair in pairwise(pieces)]
    onwards, back = scores.copy(), scores.copy()
    for at, share in enumerate(shares):
        onwards[at + 1] = max(onwards[at + 1], onwards[at] * share)
    for at in reversed(range(len(shares))):
        if shares[at] and pieces[at + 1].type != BlockType.TABLE:
            share = _PREVIOUS if pieces[at].part == pieces[at + 1].part else _PREVIOUS_PARAGRAPH
            back[at] = max(back[at], back[at + 1] * (_ANNOUNCED if pieces[at].goes_on else share))
    return list(map(max, onwards, back))


def worth_of(text: str, pieces: Sequence[Piece], matches: Sequence[Match], question: Question) -> list[float]:
    """A number for each piece. It is 0 for one that has nothing to do with the question."""
    held, weights = _terms_in(pieces, matches, question)
    kinds = _kinds_asked(question.text)

    @cache
    def weight(terms: int) -> float:
        return sum(each for bit, each in enumerate(weights) if terms >> bit & 1)

    scores, known = [0.0] * len(pieces), held.copy()
    for at, piece in enumerate(pieces):
        own, led, beside = held[at], 0, 0
        for lead in piece.leads:
            led |= held[lead]
        if not (own or led):
            continue
        for other in (at - 1, at + 1) if own and piece.type != BlockType.TABLE else ():
            if 0 <= other < len(pieces) and pieces[other].part == piece.part:
                beside |= held[other]
        known[at] = own | led
        score = weight(own) + _FROM_LEAD * weight(led & ~own) + _FROM_NEIGHBOUR * weight(beside & ~known[at])
        scores[at] = score * (
            _INTRODUCTION if piece.introduces else _FOOTNOTE if piece.type == BlockType.FOOTNOTE else 1
        )
    best = max(range(len(pieces)), key=scores.__getitem__)
    given = reduce(or_, (held[lead] for lead in pieces[best].leads), 0)
    # A piece with what the best one lacks may answer the question's other half.
    for at, own in enumerate(held):
        if new := own & ~known[best]:
            scores[at] += min(_NEW_TERM * weight(new), (scores[best] - scores[at]) / 2)
        elif pieces[at].header == pieces[best].header is not None and not own & ~given and held[best] & ~given:
            # Only its header and headings fit, as they do for every row of the table.
            scores[at] = 0
        elif pieces[at].type == BlockType.TABLE and scores[at]:
            # A row that fits worse than the best is about something else, where a sentence may still add to it.
            scores[at] *= (scores[at] / scores[best]) ** 2
    worth = _spread(text, pieces, scores)
    # A hit names its headings anyway.
    for lead in pieces[best].leads:
        if pieces[lead].type != BlockType.HEADING:
            worth[lead] = max(worth[lead], scores[best] * _LEADING)
    for at, piece in enumerate(pieces if kinds else ()):
        if worth[at] * 4 > scores[best] and any(kind.search(text, piece.start, piece.end) for kind in kinds):
            worth[at] *= 1 if piece.introduces else _RIGHT_KIND
    return worth
