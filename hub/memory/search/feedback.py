"""What the first hits are about, by the relevance model RM3."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from hub.memory.search.question import is_stop_word
from hub.memory.search.terms import stems

_WORDS = 10
# Of each text, so many characters are read, and so many of their commonest words are stemmed.
_MOST_CHARACTERS, _MOST_WORDS = 4000, 80
_WORD = re.compile(r"[^\W\d_]{3,40}")


@lru_cache(maxsize=1 << 14)
def _telling_stem(word: str, languages: tuple[str, ...]) -> str | None:
    found = () if is_stop_word(word, languages) else stems(word)
    return found[0] if len(found) == 1 else None


def shared_words(texts: Sequence[tuple[str, float]], languages: tuple[str, ...]) -> dict[str, float]:
    """The commonest stems of these texts, each of which counts by its score. Their shares add up to 1.

    The stop words of English and of `languages` are left out.
    """
    weights = defaultdict[str, float](float)
    for text, score in texts:
        words = _WORD.findall(text[:_MOST_CHARACTERS].lower())
        for word, count in Counter(words).most_common(_MOST_WORDS):
            if stem := _telling_stem(word, languages):
                weights[stem] += score * count / len(words)
    chosen = heapq.nlargest(_WORDS, filter(weights.get, weights), key=weights.__getitem__)
    total = sum(weights[stem] for stem in chosen)
    return {stem: weights[stem] / total for stem in chosen}
