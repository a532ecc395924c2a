"""Cells within cells, in which like vectors fall together: a residual quantiser (Chen et al., 2010).

A cell's key has a digit for each level. So in a table that is sorted by key, a cell of any depth is one run
of rows, and the same table serves ten pictures or ten million.
"""

import math
from dataclasses import dataclass

import numpy as np

from oakgall.records.arrays import Array, Floats

FEW = 8  # so few are picked one at a time in a third of the time that a partition takes


@dataclass(frozen=True, slots=True)
class Cells:
    levels: tuple[Floats, ...]  # the centres of each level, for what the levels above leave unexplained

    def count(self, depth: int) -> int:
        return math.prod(len(centres) for centres in self.levels[:depth])

    def span(self, depth: int) -> int:
        """Return how many keys a cell of this depth covers."""
        return math.prod(len(centres) for centres in self.levels[depth:])

    def keys(self, vectors: Floats) -> Array:
        """Return the key under which each vector is stored."""
        return self.nearest(vectors, len(self.levels), 1)[:, 0]

    def nearest(self, vectors: Floats, depth: int, probes: int) -> Array:
        """Return, for each vector, the first keys of the cells of this depth that lie nearest to it."""
        rows = np.arange(len(vectors))[:, None]
        rests, keys = vectors[:, None], np.zeros((len(vectors), 1), np.int64)
        errors = np.zeros(keys.shape, np.float32)  # squared, less the vector's own square
        for centres in self.levels[:depth]:
            options = keys.shape[1] * len(centres)
            tried = rests.reshape(-1, centres.shape[1]) @ (-2 * centres.T)
            tried += (centres * centres).sum(axis=1)
            tried += errors.reshape(-1, 1)
            best, errors = _least(tried.reshape(-1, options), min(probes, options))
            parent, child = np.divmod(best, len(centres))
            rests, keys = rests[rows, parent] - centres[child], keys[rows, parent] * len(centres) + child
        return keys * self.span(depth)


def _least(values: Floats, count: int) -> tuple[Array, Floats]:
    """Return the places and values of each row's least."""
    if count > FEW:
        places = values.argpartition(count - 1)[:, :count]
        return places, np.take_along_axis(values, places, axis=1)
    rows = np.arange(len(values))
    places, least = np.empty((len(values), count), np.int64), np.empty((len(values), count), np.float32)
    for turn in range(count):
        places[:, turn] = place = values.argmin(axis=1)
        least[:, turn] = values[rows, place]
        values[rows, place] = np.inf
    return places, least
