"""An ornament's signature by either method, and how alike two signatures are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.vision.arrays import Array, Floats, Grey
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.layers import Axes, Layer, LayerKind, find_layers


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """The minimum spanning tree over a layer's centres of gravity."""

    edges: Array  # pairs of rows of the layer's axes
    lengths: Floats  # in units of the ornament's size

    @property
    def length(self) -> float:
        return float(self.lengths.sum())


# -- The minimum spanning tree over a layer's centres of gravity (section 5 of the paper).

MAX_WITHOUT_TRIANGULATION = 32  # points; up to here it is quicker to offer every pair than to triangulate


def spanning_tree(points: Floats) -> Tree:
    """Return the shortest tree that joins the points."""
    # SciPy is imported late, so that the default search does not wait for it.
    from scipy.sparse import coo_array, csgraph

    if len(points) < 2:
        return Tree(np.zeros((0, 2), int), np.zeros(0))
    a, b = _possible_edges(points)
    # SciPy takes 0 for no edge, and two centres may coincide. Adding 1 to every edge changes no choice.
    weights = 1 + np.linalg.norm(points[a] - points[b], axis=1)
    tree = csgraph.minimum_spanning_tree(coo_array((weights, (a, b)), shape=(len(points),) * 2)).tocoo()
    return Tree(np.column_stack([tree.row, tree.col]), tree.data - 1)


def _possible_edges(points: Floats) -> Array:
    """Return the ends of edges among which the tree lies, as it does in any Delaunay triangulation."""
    from scipy.spatial import Delaunay

    if len(points) <= MAX_WITHOUT_TRIANGULATION:
        return np.array(np.triu_indices(len(points), 1), np.int32)
    # QJ joggles the points, so that those which coincide or lie in one line are triangulated too.
    starts, neighbours = Delaunay(points, qhull_options="QJ").vertex_neighbor_vertices
    return np.array([np.repeat(np.arange(len(points)), np.diff(starts)), neighbours], np.int32)


# -- Share votes between neighbouring bins, so that a small change moves only a small part of a vote.


def shares(values: Floats, bins: int) -> Floats:
    """Return a row for each value from 0 to 1, which sums to 1 over the two nearest bins."""
    places = np.clip(values * bins - 0.5, 0, bins - 1).astype(np.float32)
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(bins, dtype=np.float32)))


def grid_shares(down: Floats, across: Floats, rows: int, columns: int) -> Floats:
    """Return a row for each pair of values, over the cells of a grid in reading order."""
    cells = shares(down, rows)[:, :, None] * shares(across, columns)[:, None, :]
    return cells.reshape(len(down), rows * columns)


# -- The pairwise geometric histogram of a layer's axes (section 6 of the paper; Huet and Hancock, 1999).

ANGLE_BINS, POSITION_BINS = 8, 4  # 18 x 10 moved the mAP by 0.02 or less, either way
NEIGHBOURS = 12  # axes that each is paired with; 6 did no better
PARALLEL = 1e-6  # the sine of an angle that is rounding error


def cast_votes(axes: Axes, *, by_elongation: bool = True) -> Floats:
    """Return each axis's votes with its nearest neighbours, as axes x angle bins x position bins.

    A pair weighs the geometric mean of its lengths, so that a stroke counts about the same when it
    breaks, times both elongations, as a round component's axis points anywhere.
    """
    from scipy.spatial import KDTree  # here, so that the default search does not wait for SciPy

    count = min(NEIGHBOURS, len(axes) - 1)
    if count < 1:
        return np.zeros((len(axes), ANGLE_BINS, POSITION_BINS))
    nearest = KDTree(axes.centres).query(axes.centres, count + 1)[1][:, 1:]
    angle, position = relate(axes, np.repeat(np.arange(len(axes)), count), nearest.ravel())
    cells = grid_shares(angle / np.pi, position, ANGLE_BINS, POSITION_BINS)
    weight = np.sqrt(axes.lengths) * (axes.elongations if by_elongation else 1)
    pairs = (weight[:, None] * weight[nearest]).astype(np.float32)
    votes = pairs[:, None, :] @ cells.reshape(len(axes), count, -1)
    return votes.reshape(len(axes), ANGLE_BINS, POSITION_BINS)


def relate(axes: Axes, ab: Array, cd: Array) -> tuple[Floats, Floats]:
    """Return the angle, from 0 to pi, and the relative position, from 0 to 1, of these pairs of axes.

    Both axes point away from i, where their lines cross. The position is 1 / (1/2 + D_ib / D_ab), where b
    is the end of ab that is further from i. Parallel axes have 0 for both.
    """
    first, second = axes.directions[ab], axes.directions[cd]
    between = axes.centres[cd] - axes.centres[ab]
    sine = _cross(first, second)
    crossing = np.abs(sine) > PARALLEL
    # How far i lies from each centre, along that axis.
    on_first, on_second = (_cross(between, other) / np.where(crossing, sine, 1) for other in (second, first))
    cosine = (first * second).sum(axis=1) * np.where(on_first * on_second < 0, -1, 1)
    to_far_end = np.abs(on_first) + axes.lengths[ab] / 2
    return crossing * np.arccos(np.clip(cosine, -1, 1)), crossing / (0.5 + to_far_end / axes.lengths[ab])


def _cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


# -- An ornament's signature by either method, and how alike two signatures are.
# The paper sums over the whole ornament. Here the same sums are kept apart by zone, as zones x zones x
# measures, and `zones=1` gives the paper's. Square roots are stored, so that comparing is one product.

VERSION = "lettrine-1"  # cached signatures of another version are made again
ZONES = 4  # along each side. 3 cost pgh 0.03 of mAP; 6 gained 0.02, for over twice the storage
# The weight of the layers' sum against the layers apart. Hatching that fills with ink changes layer, and
# with the sum, thickened prints found their block first 0.95 of the time, not 0.75.
TOGETHER = 3
BATCH = 4096  # signatures compared at a time, which bounds the memory


def sign(grey: Grey, method: Method) -> Floats:
    signer = {Method.MST: tree_signature, Method.PGH: histogram_signature}[method]
    return signer(find_layers(grey)).astype(np.float16)


def tree_signature(layers: Sequence[Layer], zones: int = ZONES) -> Floats:
    """Return the roots of the length of each layer's tree, in units of the ornament's size."""
    lengths = []
    for layer in layers:
        tree = spanning_tree(layer.axes.centres / layer.size)
        middles = layer.axes.centres[tree.edges].mean(axis=1)
        lengths.append(_by_zone(layer, middles, tree.lengths, zones))
    return np.sqrt(np.stack(lengths, axis=-1))


def histogram_signature(layers: Sequence[Layer], zones: int = ZONES, *, by_elongation: bool = True) -> Floats:
    """Return the roots of the layers' histograms over all sizes, and of their sum, scaled to a total of 1.

    A layer so counts by its share of the votes, and one with few components adds little noise.
    """
    pooled: dict[LayerKind, Floats] = {}
    for layer in layers:
        votes = cast_votes(layer.axes, by_elongation=by_elongation)
        pooled[layer.kind] = pooled.get(layer.kind, 0) + _by_zone(layer, layer.axes.centres, votes, zones)
    apart = list(pooled.values())
    histograms = np.stack([*apart, TOGETHER * np.sum(apart, axis=0)], axis=2).reshape(zones, zones, -1)
    return np.sqrt(histograms / (histograms.sum() or 1))


def similarities(query: Floats, stored: Floats) -> Floats:
    """Return how like each stored signature the query is, from 0 to 1, turned and mirrored as fits best.

    For `pgh` it is the Bhattacharyya coefficient, whose negative logarithm is that distance. For `mst`,
    where the total length matters too, it is 2 sum(sqrt(p q)) / (sum(p) + sum(q)). The second is the first
    when both sums are 1.
    """
    turned = [np.rot90(side, turns).ravel() for side in (query, query[::-1]) for turns in range(4)]
    poses = np.array(turned, np.float32).T
    alike = np.zeros(len(stored))
    for start in range(0, len(stored), BATCH):
        batch = stored[start : start + BATCH].reshape(-1, query.size).astype(np.float32)
        totals = np.einsum("ij,ij->i", batch, batch) + poses[:, 0] @ poses[:, 0]
        alike[start : start + BATCH] = 2 * (batch @ poses).max(axis=1) / np.maximum(totals, 1e-9)
    return np.minimum(alike, 1)


def best_first(alike: Floats) -> Array:
    return np.argsort(-alike, kind="stable")


def _by_zone(layer: Layer, points: Floats, amounts: Floats, zones: int) -> Floats:
    """Return the sums of the amounts in each zone, by where their points lie."""
    x, y = (points / layer.area.shape[::-1]).T
    sums = np.tensordot(grid_shares(y, x, zones, zones), amounts, axes=(0, 0))
    return sums.reshape(zones, zones, *amounts.shape[1:])
