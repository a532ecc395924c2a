"""Lay windows over the writing, and describe each by its grey levels, co-occurrences and colour."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.vision.arrays import Array, Floats, Grey, Mask
from oakgall.vision.light import Light
from oakgall.vision.texture.samples import InkSample

# -- Lay slightly overlapping windows over the writing, and reduce its greys to levels.

SIDES = (256, 128, 64, 32, 16)  # pixels, and as many grey levels. The first is the paper's
OVERLAP = 1 / 8  # the share of a window that its neighbour covers too
MIN_INK = 0.04  # share of a window
# In each region or page. On twelve colour pages 4 gave an AUC of 0.97, and 8, with smaller windows, 0.95.
WANTED_WINDOWS = 4
CLIPPED_PERCENT = 0.5  # of ink pixels at each end of the grey scale, so that specks do not set it


def inked_windows(ink: Mask, side: int) -> list[Box]:
    """Return the windows that hold enough ink, from a grid that is centred on the mask."""
    totals = cv2.integral(ink.view(np.uint8))
    y, x = np.meshgrid(_starts(ink.shape[0], side), _starts(ink.shape[1], side), indexing="ij")
    inked = totals[y + side, x + side] - totals[y, x + side] - totals[y + side, x] + totals[y, x]
    enough = inked >= MIN_INK * side * side
    return [Box(int(left), int(top), side, side) for left, top in zip(x[enough], y[enough], strict=True)]


def _starts(length: int, side: int) -> Array:
    stride = round(side * (1 - OVERLAP))
    return np.arange((length - side) % stride // 2, length - side + 1, stride)


def choose_side(units: Sequence[Sequence[Mask]]) -> int:
    """Return the largest side that gives enough windows to each region or page, given as its segments' masks.

    One that is too small even for the smallest window does not shrink the windows of the others.
    """

    def fitting(masks: Sequence[Mask]) -> int:
        for side in SIDES:
            windows = [len(inked_windows(ink, side)) for ink in masks]
            if sum(windows) >= WANTED_WINDOWS and all(min(ink.shape) >= side for ink in masks):
                return side
        return SIDES[-1] if any(windows) else SIDES[0]

    return min(map(fitting, units), default=SIDES[0])


def quantise(greys: Sequence[Floats], levels: int) -> list[Grey]:
    """Reduce every sample's greys to `levels` steps, on one scale that spans the ink of them all.

    Faint ink fills a narrow range, where a 16-bit file has detail that a fixed scale would throw away.
    """
    if not any(map(len, greys)):
        return [np.empty(0, np.uint8) for _ in greys]
    darkest, palest = np.percentile(np.concatenate(greys), [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
    step = max(palest - darkest, 1e-6) / levels
    return [np.clip((grey - darkest) / step, 0, levels - 1).astype(np.uint8) for grey in greys]


# -- The 41 features of a window: Tables 1 and 2 of Licata et al., over ink pixels only.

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


# -- The ink's visible colour as further features, which Licata et al. leave to future work.

MIN_DENSITY = 1e-6  # in a plane where the ink is no darker than its support


def shared_colours(samples: Sequence[InkSample]) -> list[str]:
    """Return the visible planes that every sample has: red, green and blue, or narrow bands."""
    shared = [name for name in samples[0].colours if all(name in sample.colours for sample in samples)]
    if len(shared) < 2:
        raise UsageError(
            "Colour features need a colour scan of every capture, or two visible bands that all of them "
            "have. Compare without colour, or leave out the captures that have none."
        )
    return shared


def colour_features(planes: Sequence[Floats]) -> Floats:
    """Return each plane's share of the ink's optical density, given a window with the support at 1.

    Thicker ink is denser in every plane alike, so the shares follow its hue and not its amount. Pixels
    that are NaN in any plane are left out; with none left, the shares are equal, as for a grey ink.
    """
    greys = np.reshape(planes, (len(planes), -1))
    densities = -np.log(greys[:, np.isfinite(greys).all(axis=0)]).sum(axis=1)
    densities = np.maximum(densities, MIN_DENSITY)
    shares: Floats = densities / densities.sum()
    return shares


def weigh_colour(features: Floats) -> Floats:
    """Repeat any colour columns until they count about as much as the texture's.

    Three among 44 are outvoted: a red and a blue ink of one luminance then fall in the same clusters.
    """
    texture, colour = np.hsplit(features, [len(FEATURE_NAMES)])
    repeats = round(len(FEATURE_NAMES) / max(colour.shape[1], 1))
    return np.hstack([texture, np.tile(colour, max(1, repeats))])


# -- Describe each window of each sample.


def measure_windows(
    samples: Sequence[InkSample],
    windows: Sequence[Sequence[Box]],
    band: Light,
    levels: int,
    colours: Sequence[str] = (),
) -> list[Floats]:
    """Return, for each sample, a row for each window: the paper's features and then one for each colour.

    A window whose ink is all clipped in this band has a row of NaN.
    """
    quantised = quantise([sample.greys[band][np.isfinite(sample.greys[band])] for sample in samples], levels)
    measured = []
    for sample, boxes, greys in zip(samples, windows, quantised, strict=True):
        ink = sample.measurable(band)
        image = np.zeros(ink.shape, np.uint8)
        image[ink] = greys
        planes = [sample.spread(sample.colours[name]) for name in colours]
        rows = np.full((len(boxes), len(FEATURE_NAMES) + len(colours)), np.nan)
        for row, box in zip(rows, boxes, strict=True):
            if ink[box.slices].any():
                row[: len(FEATURE_NAMES)] = describe_window(image[box.slices], ink[box.slices], levels)
                if planes:
                    row[len(FEATURE_NAMES) :] = colour_features([plane[box.slices] for plane in planes])
        measured.append(rows)
    return measured
