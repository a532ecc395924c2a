"""Find the stored codes that are nearest to a query's, in tables that may be too large for memory.

A table is an array of 64-bit integers, sorted by its first column. A row is a cell's key, a label and a code.
What is found does not depend on how the rows are shared among tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.ornaments.matching.projection import Projection
from oakgall.records.arrays import Array, Floats

KEY, LABEL, CODE = 0, 1, 2  # columns


@dataclass(frozen=True, slots=True)
class Effort:
    """How much of the tables is read for each code of a query, however long they are."""

    rows: int
    least_probes: int  # cells. With fewer, a neighbour is too often just over a border
    most_probes: int

    def plan(self, projection: Projection, stored: int) -> tuple[int, int]:
        """Return the depth and the number of the cells to read, among this many stored codes."""
        if stored <= self.rows:
            return 0, 1
        for depth in range(1, len(projection.cells.levels) + 1):
            if (probes := self.rows * projection.cells.count(depth) // stored) >= self.least_probes:
                return depth, min(probes, self.most_probes)
        return depth, self.least_probes


@dataclass(frozen=True, slots=True)
class Neighbours:
    """Pairs of like codes, one row for each."""

    query: Array  # which of the query's codes
    label: Array
    distance: Array  # bits

    def __getitem__(self, rows: Array) -> "Neighbours":
        return Neighbours(self.query[rows], self.label[rows], self.distance[rows])

    def nearest(self, count: int) -> "Neighbours":
        """Return at most this many for each code, nearest first, and of those as near the lowest labels."""
        order = np.lexsort((self.label, (self.query << 10 | self.distance).astype(np.uint32)))
        query, kept = self.query[order], np.ones(len(order), bool)
        kept[count:] = query[count:] != query[:-count]
        return self[order[kept]]


def table_of(projection: Projection, histograms: Floats, labels: Array) -> Array:
    vectors = projection.vectors(histograms)
    return merged([np.column_stack([projection.cells.keys(vectors), labels, projection.codes(vectors)])])


def merged(tables: Sequence[Array]) -> Array:
    rows = np.concatenate(tables)
    return rows.take(np.argsort(rows[:, KEY], kind="stable"), axis=0)


def find_neighbours(
    projection: Projection, histograms: Floats, tables: Sequence[Array], plan: tuple[int, int], within: int
) -> Neighbours:
    """Return the stored codes, in the cells that are planned, that differ in at most `within` bits."""
    vectors = projection.vectors(histograms)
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
