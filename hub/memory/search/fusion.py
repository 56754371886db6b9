"""One order from the hits by keyword and those by meaning."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from hub.memory.search.hits import Candidate
from hub.memory.search.ranking import Scored

# Reciprocal rank fusion, over this many hits of each kind, with its usual constant.
FUSED, _DAMPING = 100, 60
# A new note gains about one place on an old one, and half of that after a month.
_RECENCY, _HALF_LIFE = 0.02, timedelta(days=30)


def fused(
    by_keyword: Iterator[Scored], by_meaning: Sequence[Candidate], now: datetime, only_reorder: bool
) -> Iterator[Candidate]:
    """With `only_reorder`, meaning adds no hit of its own: it would lack a phrase that is required."""
    first = list(itertools.islice(by_keyword, FUSED))
    # A match in a margin earns nothing.
    head = [found for found, score in first if score]
    merged = {found.pointer: found for found in (head if only_reorder else (*by_meaning, *head))}
    scores = dict.fromkeys(merged, 0.0)
    for ranking in (head, by_meaning):
        for rank, found in enumerate(ranking, _DAMPING + 1):
            if found.pointer in scores:
                scores[found.pointer] += 1 / rank

    def merit(found: Candidate) -> tuple[bool, float]:
        freshness: float = 0.5 ** max((now - found.admitted.recorded_at) / _HALF_LIFE, 0)
        return found.exact, scores[found.pointer] * (1 + _RECENCY * freshness)

    yield from sorted(merged.values(), key=merit, reverse=True)
    yield from (found for found, _ in itertools.chain(first, by_keyword) if found.pointer not in merged)
