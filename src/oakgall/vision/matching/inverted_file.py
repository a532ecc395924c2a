"""Turn descriptors into binary codes, file them by cell, and find the nearest by Hamming distance."""

import hashlib
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from oakgall.vision.arrays import Array, Floats

# -- Cells within cells, in which like vectors fall together: a residual quantiser (Chen et al., 2010).
# A cell's key has a digit for each level. So in a table that is sorted by key, a cell of any depth is one
# run of rows, and the same table serves ten pictures or ten million.

MAX_PICKED_SINGLY = 8  # so few are picked one at a time in a third of the time that a partition takes


@dataclass(frozen=True, slots=True)
class ResidualQuantiser:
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
    if count > MAX_PICKED_SINGLY:
        places = values.argpartition(count - 1)[:, :count]
        return places, np.take_along_axis(values, places, axis=1)
    rows = np.arange(len(values))
    places, least = np.empty((len(values), count), np.int64), np.empty((len(values), count), np.float32)
    for turn in range(count):
        places[:, turn] = place = values.argmin(axis=1)
        least[:, turn] = values[rows, place]
        values[rows, place] = np.inf
    return places, least


# -- The learned projections that turn histograms into short vectors, and those into binary codes.


@dataclass(frozen=True, slots=True)
class Projection:
    mean: Floats
    axes: Floats  # bins x dimensions
    spread: Floats  # dimensions x bits
    cells: ResidualQuantiser

    def vectors(self, descriptors: Floats) -> Floats:
        """Return a unit vector for each histogram, as rows."""
        vectors = (descriptors.reshape(-1, len(self.mean)) - self.mean) @ self.axes
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def codes(self, vectors: Floats) -> Array:
        """Return the side of each plane on which each vector lies, in words of 64 bits."""
        return np.packbits(vectors @ self.spread > 0, axis=1).view(np.int64)


@dataclass(frozen=True, slots=True)
class LearnedCodes:
    keypoint: Projection
    outline: Projection
    version: str  # changes with the numbers above, so that an index of older codes is rebuilt


@cache
def learned() -> LearnedCodes:
    """Return what `training.codes` learned, from the file that ships in the package."""
    content = (files("oakgall.vision") / "learned" / "codes.npz").read_bytes()
    with np.load(io.BytesIO(content)) as stored:
        keypoint, outline = (
            Projection(
                stored[f"{name}_mean"],
                stored[f"{name}_axes"],
                stored[f"{name}_spread"],
                ResidualQuantiser(
                    tuple(np.split(stored[f"{name}_centres"], stored[f"{name}_levels"].cumsum()[:-1]))
                ),
            )
            for name in ("spot", "outline")
        )
    return LearnedCodes(keypoint, outline, hashlib.sha256(content).hexdigest()[:12])


# -- Find the stored codes that are nearest to a query's, in tables that may be too large for memory.
# A table is an array of 64-bit integers, sorted by its first column. A row is a cell's key, a label and a
# code. What is found does not depend on how the rows are shared among tables.

KEY, LABEL, CODE = 0, 1, 2  # columns


@dataclass(frozen=True, slots=True)
class ProbeBudget:
    """How much of the tables is read for each code of a query, however long they are."""

    rows: int
    min_probes: int  # cells. With fewer, a neighbour is too often just over a border
    max_probes: int

    def plan(self, projection: Projection, stored: int) -> tuple[int, int]:
        """Return the depth and the number of the cells to read, among this many stored codes."""
        if stored <= self.rows:
            return 0, 1
        for depth in range(1, len(projection.cells.levels) + 1):
            if (probes := self.rows * projection.cells.count(depth) // stored) >= self.min_probes:
                return depth, min(probes, self.max_probes)
        return depth, self.min_probes


@dataclass(frozen=True, slots=True)
class Neighbours:
    """Pairs of like codes, one row for each."""

    query: Array  # which of the query's codes
    label: Array
    distance: Array  # Hamming, in bits

    def __getitem__(self, rows: Array) -> "Neighbours":
        return Neighbours(self.query[rows], self.label[rows], self.distance[rows])

    def nearest(self, count: int) -> "Neighbours":
        """Return at most this many for each code, nearest first, and of those as near the lowest labels."""
        order = np.lexsort((self.label, (self.query << 10 | self.distance).astype(np.uint32)))
        query, kept = self.query[order], np.ones(len(order), bool)
        kept[count:] = query[count:] != query[:-count]
        return self[order[kept]]


def inverted_lists(projection: Projection, descriptors: Floats, labels: Array) -> Array:
    vectors = projection.vectors(descriptors)
    return merged([np.column_stack([projection.cells.keys(vectors), labels, projection.codes(vectors)])])


def merged(tables: Sequence[Array]) -> Array:
    rows = np.concatenate(tables)
    return rows.take(np.argsort(rows[:, KEY], kind="stable"), axis=0)


def find_neighbours(
    projection: Projection, descriptors: Floats, tables: Sequence[Array], plan: tuple[int, int], within: int
) -> Neighbours:
    """Return the stored codes, in the cells that are planned, that differ in at most `within` bits."""
    vectors = projection.vectors(descriptors)
    codes, keys = projection.codes(vectors), projection.cells.nearest(vectors, *plan)
    order = np.argsort(keys, axis=None)  # so that each table is read from its start to its end
    first, owner = keys.ravel()[order], order // keys.shape[1]
    after = first + projection.cells.span(plan[0])
    found = [np.zeros((3, 0), np.int64)]
    for table in tables:
        starts, ends = table[:, KEY].searchsorted(first), table[:, KEY].searchsorted(after)
        lengths = ends - starts
        rows = table.take(np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum()), axis=0)
        distance = np.zeros(len(rows), np.uint16)
        for word in range(codes.shape[1]):
            differing = np.repeat(codes[owner, word], lengths) ^ rows[:, CODE + word]
            distance += np.bitwise_count(differing.view(np.uint64))
        near = np.flatnonzero(distance <= within)
        found.append(np.array([np.repeat(owner, lengths)[near], rows[near, LABEL], distance[near]]))
    return Neighbours(*np.concatenate(found, axis=1))
