"""Seeds for k-means and for Gaussian mixtures."""

from collections.abc import Callable

import numpy as np

from oakgall.vision.arrays import Floats


def spread_seeds(
    points: Floats, first: Floats, count: int, pick: Callable[[Floats, int], int | None]
) -> Floats:
    """Return up to `count` seeds, each chosen by its distance from those before it, as in k-means++.

    `pick` is given each point's squared distance from its nearest seed, and how many seeds there are. It
    returns the row of the next one, or None if there are enough.
    """
    seeds, distances = [first], ((points - first) ** 2).sum(axis=1)
    while len(seeds) < count and (row := pick(distances, len(seeds))) is not None:
        seeds.append(points[row])
        distances = np.minimum(distances, ((points - points[row]) ** 2).sum(axis=1))
    return np.array(seeds)
