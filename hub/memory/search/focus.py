"""The stretch of a very long page or note in which a snippet is looked for, so that its cost is bounded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hub.memory.search.matches import Match
from hub.memory.search.pieces import Part
from hub.memory.search.question import Question
from workers.page import BlockType

# More than any printed page has.
LONGEST = 16_000
_STEP = 200


def richest_place(matches: Sequence[Match], question: Question) -> int:
    """Where the rarest terms stand together, within a sentence or two."""
    terms_near = defaultdict[int, set[int]](set)
    for match in matches:
        for step in (match.start // _STEP, match.start // _STEP + 1):
            terms_near[step].add(match.term)
    return _STEP * max(terms_near, key=lambda step: sum(question.terms[term].weight for term in terms_near[step]))


def _cut(part: Part, low: int, high: int) -> Part:
    """A table keeps its header, and its rows stay whole."""
    text = part.text
    if part.type != BlockType.TABLE:
        return part._replace(text=text[low:high])
    header = "".join(f"{line}\n" for line in text.split("\n", part.header_rows)[: part.header_rows])
    start, end = max(text.rfind("\n", 0, low) + 1, len(header)), text.find("\n", high)
    return part._replace(text=header + text[start : end if end >= 0 else None])


def around(parts: Sequence[Part], place: int, before: int) -> Iterator[Part]:
    """The stretch that begins `before` characters ahead of a place in the parts' texts."""
    base = 0
    for part in parts:
        low, high = place - before - base, place - before + LONGEST - base
        if high <= 0:
            return
        if low < len(part.text):
            yield _cut(part, max(low, 0), high)
        base += len(part.text) + 1
