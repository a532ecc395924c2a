"""An ornament's signature by either method, and how alike two signatures are.

The paper sums over the whole ornament. Here the same sums are kept apart by zone, as zones x zones x
measures, and `zones=1` gives the paper's. Square roots are stored, so that comparing is one product.
"""

from collections.abc import Sequence

import numpy as np

from oakgall.ornaments.lettrine.bins import grid_shares
from oakgall.ornaments.lettrine.histogram import cast_votes
from oakgall.ornaments.lettrine.layers import find_layers
from oakgall.ornaments.lettrine.tree import span
from oakgall.records.arrays import Array, Floats, Grey
from oakgall.records.lettrine import Layer, LayerKind, Method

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
        tree = span(layer.axes.centres / layer.size)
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
