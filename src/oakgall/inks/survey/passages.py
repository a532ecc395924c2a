"""Gather a leaf's tiles into passages: neighbouring writing with no step in its colour or its strength."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.vision.arrays import Array, Floats
from oakgall.vision.spectrum.densities import shapes_of, tones_of
from oakgall.vision.spectrum.tiles import Tiles

NEIGHBOURS = 6
REACH = (5, 3)  # tiles across and down within which they are sought
FINEST_SHAPE, FINEST_AMOUNT = 0.005, 0.25  # no lesser difference is magnified
DRIFT = 0.15  # the variance between two passages in one ink, over that between two tiles
LOPSIDED = 20  # times as large: such a neighbour is hardly changed by what joins it
FAR = 4.0  # deviations
STEP = 4.0  # deviations, at which neighbours stay apart
UNLIKE = 0.75  # of the way from one ink to another
MIN_BORDER = 10  # pairs of neighbours
SPECKLE = 1.3  # times the spread of either ink


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """A leaf's tiles as points in a space of inks, where one unit is the deviation between neighbours."""

    tiles: Tiles
    points: Floats
    local: Floats  # the mean of each tile and its neighbours: about a word
    centres: Floats  # and that of its passage
    edges: Array  # pairs of neighbours
    passages: list[Array]  # the rows of each, the largest first

    def centre(self, rows: Array) -> Floats:
        return np.median(self.points[rows], axis=0)

    def is_bridged(self, rows: Array, others: Array) -> bool:
        """Say whether more of the leaf's words lie half-way between two passages than with the first.

        Then that is only the far end of one ink, which runs from thick to thin or from fresh to faded.
        """
        start, end = self.centre(others), self.centre(rows)
        along = _along(self.local, start, end)
        aside = np.linalg.norm(self.local - start - along[:, None] * (end - start), axis=1)
        along = along[aside < max(1, float(np.linalg.norm(end - start)) / 4)]
        *between, there = (int((np.abs(along - at) < 0.12).sum()) for at in (0.4, 0.55, 0.7, 1))
        return bool(min(between) > max(there, len(rows) / 2))

    def usual(self, passages: Sequence[Array]) -> int:
        """Return which of these passages has most of the leaf's writing like it."""
        return int(
            np.argmax(
                [
                    (np.linalg.norm(self.local - self.centre(rows), axis=1) < 2).sum() + len(rows)
                    for rows in passages
                ]
            )
        )

    def step_at_edge(self, rows: Array, others: Array) -> float:
        """Return the share of a passage's difference from another that comes at once, at its edge.

        A second ink begins where the pen was changed. Damp and light change one ink by degrees.
        """
        along = _along(self.points, self.centre(others), self.centre(rows))
        is_own = np.isin(self.edges, rows)
        border = np.vstack(
            [self.edges[is_own[:, 0] & ~is_own[:, 1]], self.edges[is_own[:, 1] & ~is_own[:, 0], ::-1]]
        )
        beyond = _along(self.centres[border[:, 1]], self.centre(others), self.centre(rows)) < UNLIKE
        if beyond.sum() < MIN_BORDER:
            return 1.0
        inner, outer = np.median(along[border[beyond]], axis=0)
        return float(inner - outer)

    def is_mixed(self, rows: Array, a: Array, b: Array) -> bool:
        """Say whether a passage is one ink on another: between the two, and tiny or leaping to and fro."""
        start, end = self.centre(a), self.centre(b)
        at = float(_along(self.centre(rows), start, end))
        aside = np.linalg.norm(self.centre(rows) - start - at * (end - start)) / np.linalg.norm(end - start)
        own, *pure = (_along(self.points[some], start, end).std() for some in (rows, a, b))
        return bool(0.1 < at < 0.9 and aside < 0.25 and (own > SPECKLE * max(pure) or len(rows) < MIN_BORDER))


def lay_out(tiles: Tiles) -> Layout:
    edges = _neighbours(tiles.places // tiles.side)
    points = _points(tiles, edges)
    # An ink that is far from the leaf's usual one varies the more, in these units.
    apart = points - np.median(points, axis=0)
    distances = np.linalg.norm(apart, axis=1, keepdims=True) / FAR + 1e-9
    points = apart * np.arcsinh(distances) / distances
    sums, counts = points.copy(), 1 + np.bincount(edges.ravel(), minlength=len(points))
    np.add.at(sums, edges.ravel(), points[edges[:, ::-1].ravel()])
    owners = _merged(points, edges)
    order = np.argsort(owners, kind="stable")
    passages = sorted(np.split(order, np.flatnonzero(np.diff(owners[order])) + 1), key=len, reverse=True)
    centres = np.empty_like(points)
    for rows in passages:
        centres[rows] = points[rows].mean(axis=0)
    return Layout(tiles, points, sums / counts[:, None], centres, edges, passages)


def _along(points: Floats, start: Floats, end: Floats) -> Floats:
    """Return each point's place on the way: 0 at its start, and 1 at its end."""
    return (points - start) @ (end - start) / max(float((end - start) @ (end - start)), 1e-9)


def _neighbours(cells: Array) -> Array:
    """Return pairs of rows. The next word is more surely in the same ink than the line below."""
    across, down = REACH
    steps = [(x, y) for x in range(-across, across + 1) for y in range(-down, down + 1) if x or y]
    x, y = np.array(sorted(steps, key=lambda step: step[0] ** 2 + (1.5 * step[1]) ** 2)).T
    rows = np.full(cells.max(axis=0)[::-1] + 1 + (2 * down, 2 * across), -1)
    rows[cells[:, 1] + down, cells[:, 0] + across] = np.arange(len(cells))
    around = rows[cells[:, 1:] + y + down, cells[:, :1] + x + across]
    own, step = np.nonzero((around >= 0) & ((around >= 0).cumsum(axis=1) <= NEIGHBOURS))
    return np.unique(np.sort(np.column_stack([own, around[own, step]]), axis=1), axis=0)


def _points(tiles: Tiles, edges: Array) -> Floats:
    """Return each tile's shape and amount, in deviations between neighbours, which mostly share their ink."""
    shapes = shapes_of(tiles.along(tiles.measured), tones_of(tiles)[-1])
    points = np.column_stack([shapes.shape, np.log(shapes.amount)])
    steps = (points[edges[:, 0]] - points[edges[:, 1]]) / np.sqrt(2)
    if len(steps):  # the longest cross from one ink to another
        lengths = np.linalg.norm(steps[:, :-1], axis=1)
        steps = steps[lengths <= 3 * np.median(lengths)]
    floor = np.append(np.full(len(shapes.axes), FINEST_SHAPE), FINEST_AMOUNT)
    variances, axes = np.linalg.eigh(steps.T @ steps / max(len(steps), 1) + np.diag(floor**2))
    # Beyond the few directions in which inks differ, more bands add only noise.
    whitened = points @ axes / np.sqrt(variances)
    centred = whitened - whitened.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -3:]


def _merged(points: Floats, edges: Array) -> Array:
    """Return each tile's passage. As in Ward's method, neighbours are joined until steps part them."""
    sums, counts, roots = points.copy(), np.ones(len(points)), np.arange(len(points))
    while len(edges):
        a, b = edges.T
        gaps = ((sums[a] / counts[a, None] - sums[b] / counts[b, None]) ** 2).sum(axis=1)
        costs = gaps / (1 / counts[a] + 1 / counts[b] + DRIFT)
        order = np.argsort(costs, kind="stable")
        order = order[costs[order] < STEP**2]
        if not len(order):
            break
        # In each round, two join if each is the other's likest neighbour, or if one is far the larger.
        ends = edges[order].ravel()
        nodes, first = np.unique(ends, return_index=True)
        partners = np.arange(len(points))
        partners[nodes] = ends[first ^ 1]
        is_mutual = partners[partners[nodes]] == nodes
        is_lesser = (counts[nodes] < counts[partners[nodes]]) | (
            (counts[nodes] == counts[partners[nodes]]) & (nodes > partners[nodes])
        )
        leaving = nodes[is_lesser & (is_mutual | (LOPSIDED * counts[nodes] < counts[partners[nodes]]))]
        leaving = leaving[~np.isin(partners[leaving], leaving)]
        np.add.at(sums, partners[leaving], sums[leaving])
        np.add.at(counts, partners[leaving], counts[leaving])
        moved = np.arange(len(points))
        moved[leaving] = partners[leaving]
        roots, edges = moved[roots], moved[edges]
        edges = edges[edges[:, 0] != edges[:, 1]]
    return roots
