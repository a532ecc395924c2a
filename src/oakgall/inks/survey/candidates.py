"""Propose clusters of tiles: the peaks of the field, with a valley between each two.

Any cloud of points can be cut into halves that differ. One ink that runs from dark to pale is such a
cloud, so a cut is kept only where few tiles lie.
"""

import itertools
import math

import numpy as np

from oakgall.inks.survey.field import Field
from oakgall.records.arrays import Array, Floats

MOST_SEEDS = 24
SEED_SPACING = 1.0  # deviations of a tile: closer seeds could not be told apart
ROUNDS = 6
LEAST_TILES = 8  # two or three short words
DEEPEST_PASS = 0.5  # between two inks, the density of tiles falls to this share of the lower peak
KERNEL = 1 / 8  # of the distance between two peaks


def candidates(field: Field) -> list[Array]:
    """Return the rows of each cluster, the largest first. Tiles that are not sound are in none."""
    (rows,) = np.nonzero(field.sound)
    if len(rows) < LEAST_TILES:
        return []
    points = field.local[rows]
    nearest = _pieces(points)
    clusters = [np.flatnonzero(nearest == one) for one in np.unique(nearest)]
    clusters = [one for one in clusters if len(one) >= LEAST_TILES] or [np.arange(len(rows))]
    return sorted((rows[one] for one in _joined(points, clusters)), key=len, reverse=True)


def _pieces(points: Floats) -> Array:
    """Cut the points into more pieces than there are inks, by k-means.

    Each seed is the point farthest from the others, so that a few words get their own among thousands.
    """
    seeds = [np.median(points, axis=0)]
    distances = np.linalg.norm(points - seeds[0], axis=1)
    while len(seeds) < MOST_SEEDS and distances.max() > SEED_SPACING:
        # Every other seed is drawn from the bulk, or outliers would take them all.
        order = np.argsort(distances)
        weight = np.cumsum(distances[order] ** 2)
        at = order[-LEAST_TILES // 2] if len(seeds) % 2 else order[np.searchsorted(weight, weight[-1] / 3)]
        seeds.append(points[at])
        distances = np.minimum(distances, np.linalg.norm(points - points[at], axis=1))
    centres = np.array(seeds)
    for _ in range(ROUNDS):
        nearest = np.argmin((centres**2).sum(axis=1) - 2 * points @ centres.T, axis=1)
        centres = np.array([points[nearest == one].mean(axis=0) for one in np.unique(nearest)])
    return np.asarray(nearest)


def _joined(points: Floats, clusters: list[Array]) -> list[Array]:
    """Join the nearest two clusters that have no valley between them, until there are no such two."""
    named = dict(enumerate(clusters))
    gaps = {(a, b): _gap(points[named[a]], points[named[b]]) for a, b in itertools.combinations(named, 2)}
    while gaps and min(gaps.values()) < math.inf:
        a, b = min(gaps, key=gaps.__getitem__)
        joined = np.concatenate([named.pop(a), named.pop(b)])
        gaps = {pair: gap for pair, gap in gaps.items() if a not in pair and b not in pair}
        gaps |= {(other, a): _gap(points[rows], points[joined]) for other, rows in named.items()}
        named[a] = joined
    return list(named.values())


def _gap(a: Floats, b: Floats) -> float:
    return math.inf if pass_height(a, b) < DEEPEST_PASS else float(np.linalg.norm(a.mean(0) - b.mean(0)))


def pass_height(a: Floats, b: Floats) -> float:
    """Return the lowest density on the way from one cluster to the other, over that of the lower peak."""
    start, end = np.median(a, axis=0), np.median(b, axis=0)
    spread = sum(np.cov(one.T, bias=True) for one in (a, b)) + 0.05 * np.eye(len(start))
    direction = np.linalg.solve(spread, end - start)
    along = (np.concatenate([a, b]) - start) @ direction / max(float((end - start) @ direction), 1e-9)
    counts, edges = np.histogram(along, 80, (-0.5, 1.5))
    places = np.linspace(0, 1, 21)[:, None]
    density = np.exp(-(((edges[1:] + edges[:-1]) / 2 - places) ** 2) / (2 * KERNEL**2)) @ counts
    return float(density.min() / max(min(density[0], density[-1]), 1e-9))
