"""One order from the hits by keyword and those by meaning."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from hub.memory.search.hits import Candidate
from hub.memory.search.ranking import Scored

# So many hits of each kind.
FUSED = 100
# A new note gains about one place on an old one, and half of that after a month.
_RECENCY, _HALF_LIFE = 0.02, timedelta(days=30)


def fused(
    by_keyword: Iterator[Scored], by_meaning: Sequence[Scored], now: datetime, only_reorder: bool
) -> Iterator[Candidate]:
    """A page's two scores are added, each as a share of the best of its kind. Ranks would hide how clear a lead is.

    With `only_reorder`, meaning adds no hit of its own: it would lack a phrase that is required.
    """
    first = list(itertools.islice(by_keyword, FUSED))
    # A match in a margin earns no place among these.
    head = [it for it in first if it.score]
    merged = {found.pointer: found for found, _ in (head if only_reorder else (*by_meaning, *head))}
    shares = dict.fromkeys(merged, 0.0)
    for ranking in (head, by_meaning):
        best = max((it.relevance for it in ranking), default=0) or 1
        for it in ranking:
            if it.candidate.pointer in shares:
                shares[it.candidate.pointer] += it.relevance / best

    def merit(found: Candidate) -> tuple[bool, float]:
        freshness: float = 0.5 ** max((now - found.admitted.recorded_at) / _HALF_LIFE, 0)
        return found.exact, shares[found.pointer] * (1 + _RECENCY * freshness)

    yield from sorted(merged.values(), key=merit, reverse=True)
    yield from (found for found, _ in itertools.chain(first, by_keyword) if found.pointer not in merged)
