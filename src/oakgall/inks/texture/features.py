"""The 41 features of a window: Tables 1 and 2 of Licata et al., over ink pixels only."""

import math

import numpy as np

from oakgall.records.arrays import Floats, Grey, Mask

# From a pixel to its neighbour, as rows down and columns right. Angles turn anticlockwise on the page.
OFFSETS = {0: (0, 1), 45: (-1, 1), 90: (-1, 0), 135: (-1, -1)}
BAND_SUMS = 5

FIRST_ORDER = ("mean", "variance", "third_moment", "smoothness", "entropy")
SECOND_ORDER = (
    "contrast",
    "entropy",
    "eigenvalue_1",
    "eigenvalue_2",
    *(f"band_{b}" for b in range(BAND_SUMS)),
)
FEATURE_NAMES = (*FIRST_ORDER, *(f"{name}_{angle}" for angle in OFFSETS for name in SECOND_ORDER))


def describe_window(grey: Grey, ink: Mask, levels: int) -> Floats:
    """Return the features of a window whose greys are below `levels`, in the order of `FEATURE_NAMES`."""
    second = [second_order(cooccurrence(grey, ink, levels, angle)) for angle in OFFSETS]
    return np.concatenate([first_order(grey[ink], levels), *second])


def first_order(greys: Grey, levels: int) -> Floats:
    """Return the histogram's mean, variance, third moment, smoothness and entropy, with grey from 0 to 1."""
    p = np.bincount(greys, minlength=levels) / len(greys)
    grey = np.arange(levels) / (levels - 1)
    mean = p @ grey
    variance, third = p @ (grey - mean) ** 2, p @ (grey - mean) ** 3
    return np.array([mean, variance, third, 1 - 1 / (1 + variance), _entropy(p[p > 0])])


def cooccurrence(grey: Grey, ink: Mask, levels: int, angle: int) -> Floats:
    """Return p(i, j): the share of neighbours at `angle`, both in ink, that have the greys i and j.

    Each pair counts in both orders, so the matrix is symmetric. With no pair it is all zeros.
    """
    (rows, next_rows), (columns, next_columns) = map(_neighbours, OFFSETS[angle])
    both = ink[rows, columns] & ink[next_rows, next_columns]
    pairs = grey[rows, columns][both].astype(np.intp) * levels + grey[next_rows, next_columns][both]
    counts = np.bincount(pairs, minlength=levels * levels).reshape(levels, levels)
    return (counts + counts.T) / max(2 * len(pairs), 1)


def _neighbours(step: int) -> tuple[slice, slice]:
    """Along one axis: the pixels that have a neighbour `step` further on, and those neighbours."""
    whole, head, tail = slice(None), slice(None, -1), slice(1, None)
    return {0: (whole, whole), 1: (head, tail), -1: (tail, head)}[step]


def second_order(matrix: Floats) -> Floats:
    """Return the contrast, the entropy, the two eigenvalues of Cov(i, j) and the five band sums.

    Band B sums p(i, j) over 2^B <= |i - j| < 2^(B + 1).
    """
    i, j = np.nonzero(matrix)
    p = matrix[i, j]
    di, dj = i - p @ i, j - p @ j
    var_i, var_j, covariance = p @ (di * di), p @ (dj * dj), p @ (di * dj)
    middle, reach = (var_i + var_j) / 2, math.hypot((var_i - var_j) / 2, covariance)
    by_difference = np.bincount(np.abs(i - j), p, minlength=2**BAND_SUMS)
    bands = np.add.reduceat(by_difference[: 2**BAND_SUMS], 2 ** np.arange(BAND_SUMS))
    return np.array([p @ (i - j) ** 2, _entropy(p), middle + reach, middle - reach, *bands])


def _entropy(p: Floats) -> float:
    return float(-p @ np.log2(p))


def standardise(features: Floats) -> Floats:
    """Scale each column to zero mean and unit deviation. One that never varies is left out."""
    varying = features[:, np.ptp(features, axis=0) > 1e-12]
    return (varying - varying.mean(axis=0)) / varying.std(axis=0)
