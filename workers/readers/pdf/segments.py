"""The segments of many paths, as one table. A drawing has thousands, and is asked about them all at once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from workers.readers.pdf import bindings as c
from workers.readers.pdf.bindings import Handle
from workers.readers.pdf.geometry import Indices


class Segments:
    """The first `counts` of each path, one path after the other."""

    def __init__(self, paths: Sequence[Handle], counts: Indices) -> None:
        sizes = counts.tolist()
        parents, places = chain.from_iterable(map(repeat, paths, sizes)), chain.from_iterable(map(range, sizes))
        self._handles = c.handles_at(map(c.path_segment, parents, places))
        # For each segment, the number of its path.
        self.paths = np.arange(len(paths)).repeat(counts)

    def points(self) -> NDArray[np.float64]:
        """Rows for the x and y at which each ends, in its path's own units."""
        return c.floats(c.segment_point, self._handles, 2).astype(float)

    def kinds(self) -> Indices:
        return np.fromiter(map(c.segment_type, self._handles), np.intp, len(self._handles))
