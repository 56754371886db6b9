"""The pages that are closest to a question in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hub.memory.search.entries import Pointer

# Below this cosine a passage has nothing to do with the question, and is only the least far of those there are.
LEAST_SIMILARITY = 0.2
# How far feedback moves the question, with Rocchio's usual constant.
_PULL = 0.75


class Passage(NamedTuple):
    offset: int
    vector: Sequence[float]


@dataclass(frozen=True)
class Neighbours:
    question: Sequence[float]
    # The closest of each page.
    passages: dict[Pointer, Passage]

    def scores(self, towards: Sequence[Pointer] = ()) -> dict[Pointer, float]:
        """Each page's cosine beyond the least, once the question has been moved towards some of the pages."""
        if not self.passages:
            return {}
        vectors = np.array([passage.vector for passage in self.passages.values()])
        aim = np.array(self.question) / np.linalg.norm(self.question)
        if towards:
            aim += _PULL * np.mean([self.passages[pointer].vector for pointer in towards], axis=0)
        cosines = vectors @ aim / np.linalg.norm(aim)
        return dict(zip(self.passages, np.maximum(cosines - LEAST_SIMILARITY, 0).tolist(), strict=True))
