"""From a leaf's tiles to its groups of ink."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Floats, Mask
from oakgall.vision.clustering import spread_seeds
from oakgall.vision.ink_verdicts import InkPair, InkVerdict
from oakgall.vision.spectrum.densities import shapes_of, tones_of
from oakgall.vision.spectrum.tiles import Tiles
from oakgall.vision.spectrum.verdict import DIFFERENT_FROM, Sample, judge

# -- A leaf's tiles as points in a space of inks, each with its neighbours on the page.

NEIGHBOURS = 11  # tiles, with the tile itself: a word or two
REACH = (4, 2)  # tiles across and down within which they are sought
MIN_NEIGHBOURS = 6  # with fewer, a tile is a speck or a lone sign
FINEST_SHAPE = 0.003  # no difference of shape below this is magnified: it is the rounding of 8 bits
# ln(support) may differ so much from the leaf's usual, in brightness and in hue. Beyond lie paint, bindings
# and the heart of a stain.
ODD_BRIGHTNESS, ODD_HUE = 0.8, 0.3
UNEVEN_SUPPORT = 0.15  # deviation of ln(support) over a tile's neighbours: an edge of the leaf, or paint


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """A row for each tile. One unit is the deviation between neighbouring tiles, which share their ink."""

    tiles: Tiles
    cells: Array  # the column and row of each tile
    neighbours: Array  # the nearest tiles, itself first; -1 where there are too few
    own: Floats  # the shape of the tile's spectrum
    local: Floats  # the median of that over its neighbours
    sound: Mask  # among other writing and on ordinary support, and so fit to found a group

    def grid(self, values: Array, empty: int) -> Array:
        """Lay one value for each tile out as the tiles lie on the page."""
        return _grid(self.cells, values, empty)

    def chosen(self, rows: Array) -> Mask:
        return np.bincount(rows, minlength=len(self.own)) > 0

    def beside(self, chosen: Mask) -> Mask:
        """Say which tiles lie within two of a chosen one."""
        near = cv2.dilate(self.grid(chosen.astype(np.uint8), 0), np.ones((5, 5), np.uint8))
        return np.asarray(near[self.cells[:, 1], self.cells[:, 0]] > 0)

    def patches(self, chosen: Mask) -> Array:
        """Number the chosen tiles from 1, alike where they lie within a tile or two of each other."""
        present = self.grid(chosen.astype(np.uint8), 0)
        _, patches = cv2.connectedComponents(cv2.dilate(present, np.ones((2, 3), np.uint8)))
        return np.asarray(patches[self.cells[:, 1], self.cells[:, 0]] * chosen)


def field_of(tiles: Tiles) -> Field:
    shapes = shapes_of(tiles.along(tiles.measured), tones_of(tiles)[-1])
    cells = tiles.places // tiles.side
    neighbours = _nearest(cells)
    own = _whitened(shapes.shape, neighbours[:, 1])
    counts = (neighbours >= 0).sum(axis=1)
    ordered = np.sort(np.where(neighbours[..., None] >= 0, own[neighbours], np.inf), axis=1)
    rows = np.arange(len(own))
    local = (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2

    odd = shapes.support - np.median(shapes.support, axis=0)
    brightness = odd.mean(axis=1)
    ordinary = (np.abs(brightness) < ODD_BRIGHTNESS) & (odd.std(axis=1) < ODD_HUE)
    around = np.where(neighbours >= 0, brightness[neighbours], np.nan)
    ordinary &= np.nanstd(around, axis=1) < UNEVEN_SUPPORT
    return Field(tiles, cells, neighbours, own, local, ordinary & (counts >= MIN_NEIGHBOURS))


def _grid(cells: Array, values: Array, empty: int) -> Array:
    grid = np.full(cells.max(axis=0)[::-1] + 1, empty, values.dtype)
    grid[cells[:, 1], cells[:, 0]] = values
    return grid


def _nearest(cells: Array) -> Array:
    across, down = REACH
    steps = [(x, y) for x in range(-across, across + 1) for y in range(-down, down + 1)]
    # Along the line first: the next word is more surely in the same ink than the line below.
    x, y = np.array(sorted(steps, key=lambda step: step[0] ** 2 + (1.8 * step[1]) ** 2)).T
    numbers = np.pad(_grid(cells, np.arange(len(cells)), -1), ((down,), (across,)), constant_values=-1)
    around = numbers[cells[:, 1:] + y + down, cells[:, :1] + x + across]
    return np.take_along_axis(around, np.argsort(around < 0, axis=1, kind="stable")[:, :NEIGHBOURS], axis=1)


def _whitened(shapes: Floats, nearest: Array) -> Floats:
    steps = (shapes - shapes[nearest])[nearest >= 0] / np.sqrt(2)
    if len(steps):  # the longest cross from one ink to another
        lengths = np.linalg.norm(steps, axis=1)
        steps = steps[lengths <= 3 * np.median(lengths)]
    variances, axes = np.linalg.eigh(steps.T @ steps / max(len(steps), 1))
    return np.asarray((shapes - np.median(shapes, axis=0)) @ axes / np.sqrt(variances + FINEST_SHAPE**2))


# -- Propose clusters of tiles: the peaks of the field, with a valley between each two.
# Any cloud of points can be cut into halves that differ. One ink that runs from dark to pale is such a
# cloud, so a cut is kept only where few tiles lie.

MAX_SEEDS = 24
SEED_SPACING = 1.0  # deviations of a tile: closer seeds could not be told apart
ROUNDS = 6
MIN_TILES = 8  # two or three short words
DEEPEST_PASS = 0.5  # between two inks, the density of tiles falls to this share of the lower peak
KERNEL = 1 / 8  # of the distance between two peaks


def candidates(field: Field) -> list[Array]:
    """Return the rows of each cluster, the largest first. Tiles that are not sound are in none."""
    (rows,) = np.nonzero(field.sound)
    if len(rows) < MIN_TILES:
        return []
    points = field.local[rows]
    nearest = _pieces(points)
    clusters = [np.flatnonzero(nearest == label) for label in np.unique(nearest)]
    clusters = [cluster for cluster in clusters if len(cluster) >= MIN_TILES] or [np.arange(len(rows))]
    return sorted((rows[cluster] for cluster in _joined(points, clusters)), key=len, reverse=True)


def _pieces(points: Floats) -> Array:
    """Cut the points into more pieces than there are inks, by k-means.

    Each seed is the point farthest from the others, so that a few words get their own among thousands.
    """
    centres = spread_seeds(points, np.median(points, axis=0), MAX_SEEDS, _next_seed)
    for _ in range(ROUNDS):
        nearest = np.argmin((centres**2).sum(axis=1) - 2 * points @ centres.T, axis=1)
        centres = np.array([points[nearest == label].mean(axis=0) for label in np.unique(nearest)])
    return np.asarray(nearest)


def _next_seed(squared: Floats, seeds: int) -> int | None:
    """Every other seed is drawn from the bulk, or outliers would take them all."""
    if squared.max() <= SEED_SPACING**2:
        return None
    order = np.argsort(squared)
    weight = np.cumsum(squared[order])
    return int(order[-MIN_TILES // 2] if seeds % 2 else order[np.searchsorted(weight, weight[-1] / 3)])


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
    spread = sum(np.cov(points.T, bias=True) for points in (a, b)) + 0.05 * np.eye(len(start))
    direction = np.linalg.solve(spread, end - start)
    along = (np.concatenate([a, b]) - start) @ direction / max(float((end - start) @ direction), 1e-9)
    counts, edges = np.histogram(along, 80, (-0.5, 1.5))
    places = np.linspace(0, 1, 21)[:, None]
    density = np.exp(-(((edges[1:] + edges[:-1]) / 2 - places) ** 2) / (2 * KERNEL**2)) @ counts
    return float(density.min() / max(min(density[0], density[-1]), 1e-9))


# -- Recognise clusters that differ from the rest and yet are no ink of their own.

MIN_STEP = 0.4  # a letter that had browned towards its edge measured 0.07; second inks 0.6 to 1.1
UNLIKE = 0.75  # share of a difference, from which writing is more of the same, or a third ink
BETWEEN = (0.15, 0.85)  # shares of the way from one ink to another
OFF_THE_WAY = 0.25  # share of that way
SPECKLE = 2.0  # times the variation between neighbouring tiles of either ink


def shades_into(field: Field, rows: Array, others: Array) -> bool:
    """Say whether little of the difference from `others` comes at once, at the edge of these tiles.

    A second ink begins where the pen was changed. Damp and light change one ink by degrees.
    """
    start, end = (np.median(field.own[cluster], axis=0) for cluster in (others, rows))
    inside = field.chosen(rows)
    unlike = np.linalg.norm(field.local - start, axis=1) > UNLIKE * np.linalg.norm(end - start)
    outside = field.sound & ~inside & ~unlike & field.beside(inside)
    if outside.sum() < MIN_TILES:
        return False
    along = _along(field.own, start, end)
    return bool(np.median(along[inside & field.beside(outside)]) - np.median(along[outside]) < MIN_STEP)


def is_overwritten(field: Field, rows: Array, clusters: Sequence[Array]) -> bool:
    """Say whether the tiles hold two other clusters' inks, one written over the other.

    A third ink may also lie between two, but it does not leap from one to the other between letters.
    """
    centre = np.median(field.own[rows], axis=0)
    for a, b in itertools.combinations((cluster for cluster in clusters if cluster is not rows), 2):
        start, end = (np.median(field.own[cluster], axis=0) for cluster in (a, b))
        at, way = float(_along(centre, start, end)), end - start
        aside = np.linalg.norm(centre - start - at * way)
        if BETWEEN[0] < at < BETWEEN[1] and aside < OFF_THE_WAY * np.linalg.norm(way):
            own, *pure = (
                np.median(np.abs((field.own[cluster] - field.local[cluster]) @ way))
                for cluster in (rows, a, b)
            )
            if own > SPECKLE * max(pure):
                return True
    return False


def _along(points: Floats, start: Floats, end: Floats) -> Floats:
    """Return each point's place on the way: 0 at its start, and 1 at its end."""
    way = end - start
    return np.asarray((points - start) @ way / max(float(way @ way), 1e-9))


# -- Give each tile to the group that it and its neighbours fit, or to none.

NONE = -1
# In deviations of a group's tiles, beyond the distance of its median tile.
OWN_REACH, LOCAL_REACH = 2.5, 1.2
CLEAR_LEAD = 1.0  # by which the neighbourhood is nearer its group than any other
MIN_AGREEING = 0.4  # share of a tile's neighbours that must have its group
PRIOR_TILES = 10  # a small group's spread leans on that of all neighbouring tiles, as if on so many more


@dataclass(frozen=True, slots=True, eq=False)
class Spread:
    """Where the tiles of one group lie in the field, and how widely."""

    centre: Floats
    whitening: Floats

    @classmethod
    def of(cls, points: Floats) -> "Spread":
        centre = np.median(points, axis=0)
        lengths = np.linalg.norm(points - centre, axis=1)
        errors = (points - centre)[lengths <= 2.5 * np.median(lengths)]
        scatter = (errors.T @ errors + PRIOR_TILES * np.eye(len(centre))) / (len(errors) + PRIOR_TILES)
        variances, axes = np.linalg.eigh(scatter)
        return cls(centre, axes / np.sqrt(np.maximum(variances, 0.25)))

    def distance(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm((points - self.centre) @ self.whitening, axis=1))


def assign(field: Field, groups: Sequence[Array]) -> Array:
    """Return the index of each tile's group, or NONE, given the rows that founded each group."""
    spreads = [Spread.of(field.own[rows]) for rows in groups]
    own = np.column_stack([spread.distance(field.own) for spread in spreads])
    local = np.column_stack([spread.distance(field.local) for spread in spreads])
    usual = np.array([np.median(own[rows, at]) for at, rows in enumerate(groups)])

    # Who is nearest is settled in the field's own units, or a motley group would draw in its neighbours.
    centres = np.array([spread.centre for spread in spreads])
    to_own, to_local = (
        np.linalg.norm(points[:, None] - centres, axis=2) for points in (field.own, field.local)
    )
    rows, best = np.arange(len(own)), np.argmin(to_local, axis=1)
    fits = (own[rows, best] < usual[best] + OWN_REACH) & (local[rows, best] < usual[best] + LOCAL_REACH)
    fits &= to_own[rows, best] < to_own.min(axis=1) + CLEAR_LEAD
    if len(groups) > 1:
        fits &= np.partition(to_local, 1, axis=1)[:, 1] > to_local[rows, best] + CLEAR_LEAD
    labels = np.where(fits, best, NONE)

    present = field.neighbours >= 0
    agreeing = present & field.sound[field.neighbours] & (labels[field.neighbours] == labels[:, None])
    return np.where(agreeing.sum(axis=1) >= MIN_AGREEING * present.sum(axis=1), labels, NONE)


# -- Keep the clusters of a leaf that the spectrum method tells apart, and look for small additions.

# A survey picks the oddest of hundreds of places, where a verdict judges one. So the interval must clear the
# verdict's bound by SEARCH_MARGIN / sqrt(tiles) of itself: the fewer the tiles, the more places there were.
# Rubbed words of one ink reached 2.8 deviations on BnF fr. 844, and whole corrections in BIS 193 had 2.9.
SEARCH_MARGIN = 4.0
MAX_TILES = 1000  # of a group are judged and kept, in whole words; more would change no verdict
MAX_ADDITIONS = 16  # patches that are tried on one leaf, the largest first
STRAY_FROM = 2.0  # deviations of a group's tiles


@dataclass(frozen=True, slots=True, eq=False)
class Cluster:
    rows: Array  # of the field
    sample: Sample
    extent: int  # the tiles of its largest patch: odd words picked from all over a page do not add up


def find_groups(field: Field, capture: str) -> list[Cluster]:
    """Return the groups of one leaf, the largest first. Each two are clearly different."""
    proposed = candidates(field)
    pure = [rows for rows in proposed if not is_overwritten(field, rows, proposed)]
    groups = _settled([_cluster(field, rows, capture) for rows in pure], field)
    if groups and (additions := _additions(field, groups)):
        taken = np.concatenate([patch.rows for patch in additions])
        remains = (np.setdiff1d(group.rows, taken) for group in groups)
        left = [_cluster(field, rows, capture) for rows in remains if len(rows) >= MIN_TILES]
        groups = _settled(left + additions, field)
    kept = groups[:1]
    for group in groups[1:]:
        if not any(shades_into(field, group.rows, larger.rows) for larger in kept):
            kept.append(group)
    return kept


def _additions(field: Field, groups: list[Cluster]) -> list[Cluster]:
    """Return the patches that fit no group. A few words make no peak beside a page of text."""
    strays = field.sound.copy()
    for group in groups:
        strays &= Spread.of(field.own[group.rows]).distance(field.local) > STRAY_FROM
    patches = (_cluster(field, rows, groups[0].sample.capture) for rows in _largest_patches(field, strays))
    return [
        patch
        for patch in patches
        if not is_overwritten(field, patch.rows, [group.rows for group in groups])
        and all(_clear(patch, group, judge(patch.sample, group.sample)) for group in groups)
    ]


def clearly_different(pair: InkPair, tiles: int) -> bool:
    """Say whether a difference stands although it was searched for. `tiles` is the smaller side's count."""
    bound = DIFFERENT_FROM * (1 + SEARCH_MARGIN / math.sqrt(tiles))
    return pair.verdict is InkVerdict.DIFFERENT and pair.low is not None and pair.low > bound


def _clear(a: Cluster, b: Cluster, pair: InkPair) -> bool:
    return clearly_different(pair, min(a.extent, b.extent))


def sample_of(field: Field, rows: Array, capture: str) -> Sample:
    words = field.tiles.words[rows]
    kept = np.random.default_rng(0).random(words.max() + 1)[words] < MAX_TILES / len(rows)
    return Sample(capture, capture, field.tiles.take(rows[kept]))


def _cluster(field: Field, rows: Array, capture: str) -> Cluster:
    extent = int(np.bincount(field.patches(field.chosen(rows))[rows]).max())
    return Cluster(rows, sample_of(field, rows, capture), extent)


def _largest_patches(field: Field, strays: Array) -> list[Array]:
    patches = field.patches(strays)
    sizes = np.bincount(patches[strays])
    largest = np.argsort(-sizes, kind="stable")[:MAX_ADDITIONS]
    return [np.flatnonzero(patches == patch) for patch in largest if sizes[patch] >= MIN_TILES]


def _settled(clusters: list[Cluster], field: Field) -> list[Cluster]:
    """Take the nearest two that are not clearly different. Join them if alike; if in doubt, give one up."""
    clusters = [cluster for cluster in clusters if not cluster.sample.lack]
    pairs: dict[tuple[Cluster, Cluster], InkPair] = {}
    while True:
        pairs = {
            (a, b): pairs.get((a, b)) or judge(a.sample, b.sample)
            for a, b in itertools.combinations(clusters, 2)
        }
        unclear = {both: pair.difference or 0 for both, pair in pairs.items() if not _clear(*both, pair)}
        if not unclear:
            return sorted(clusters, key=lambda cluster: -len(cluster.rows))
        a, b = min(unclear, key=unclear.__getitem__)
        if unclear[a, b] < DIFFERENT_FROM:
            joined = _cluster(field, np.concatenate([a.rows, b.rows]), a.sample.capture)
            clusters = [*(cluster for cluster in clusters if cluster not in (a, b)), joined]
        else:
            clusters.remove(min(a, b, key=lambda cluster: _worth(cluster, clusters, unclear)))


def _worth(cluster: Cluster, clusters: list[Cluster], unclear: dict[tuple[Cluster, Cluster], float]) -> float:
    """Weigh what can be kept along with a cluster. One ink written over another resembles both, and loses."""
    beside = (
        other for other in clusters if (cluster, other) not in unclear and (other, cluster) not in unclear
    )
    return sum(math.sqrt(len(other.rows)) for other in beside)
