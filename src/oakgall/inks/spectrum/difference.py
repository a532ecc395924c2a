"""Weigh the difference between two sets of tiles against the variation within one ink."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from oakgall.inks.spectrum.shapes import Shapes, Tone, shapes_of
from oakgall.inks.spectrum.tiles import Axis, Tiles
from oakgall.records.arrays import Array, Floats

RESAMPLES = 200
LEAST_WORDS = 3  # fewer cannot be resampled
MOST_WORDS = 400  # more would narrow the interval by nothing that matters
TAIL = RESAMPLES // 20  # draws left out at each end of a 90% interval
CAP_DEVIATIONS = 2.5  # a blot or a stray mark counts as no further out than this

LEAST_RANGE = 0.1  # of ln(amount): writing more even than this shows no drift

# What one ink's shape may differ by, though no tile of it shows that. docs/spectrum.md has the figures.
CHANNEL_FLOOR = 0.004  # in any band: a grey level of 8 bits
EXPOSURE_FLOOR = 0.03  # between exposures, by focus and registration. At 0.025 a false alarm appeared
CAPTURE_FLOOR = 0.015  # between captures. With none, pairs in one ink reached 1.8 deviations


@dataclass(frozen=True, slots=True, eq=False)
class Summary:
    """What the tiles of one region say of its ink, under one reading of the tone curve."""

    axes: tuple[Axis, ...]
    tiles: int
    shape: Floats  # the median
    resampled: Floats  # the median again, for each resampling of the words
    scatter: Floats  # the covariance of the tiles' shapes
    drift: Floats  # how the shape changes with ln(amount)
    amount: float
    support: Floats
    noise: Floats


@dataclass(frozen=True, slots=True)
class Difference:
    """How far apart two shapes lie, in deviations of one ink."""

    size: float
    low: float
    high: float
    beyond_support: float  # what is left of the size if a stain explains all that it could
    beyond_amount: float  # and if the amount of ink does too
    amounts: float  # the greater amount over the less


def summarise(tiles: Tiles, tone: Tone, rng: Generator) -> Summary:
    words = np.unique(tiles.words)
    if len(words) > MOST_WORDS:
        tiles = tiles.take(np.isin(tiles.words, rng.choice(words, MOST_WORDS, replace=False)))
    shapes = shapes_of(tiles, tone)
    shape = np.median(shapes.shape, axis=0)
    errors = _capped(shapes.shape - shape)
    return Summary(
        tiles.axes,
        len(tiles),
        shape,
        _resampled_medians(shapes.shape, tiles.words, rng),
        errors.T @ errors / len(tiles),
        _drift(shapes, errors),
        float(np.median(shapes.amount)),
        np.median(shapes.support, axis=0),
        np.median(shapes.noise, axis=0),
    )


def _capped(errors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(errors, axis=1, keepdims=True), 1e-9)
    return np.asarray(errors * np.minimum(1, CAP_DEVIATIONS * np.median(lengths) / lengths))


def _drift(shapes: Shapes, errors: Floats) -> Floats:
    more = np.log(shapes.amount / np.median(shapes.amount))
    return np.asarray(more @ errors / (more @ more + LEAST_RANGE**2 * len(more)))


def _resampled_medians(values: Floats, words: Array, rng: Generator) -> Floats:
    """Draw whole words with replacement, and return each draw's median in every column.

    A word or two count as one observation, which any of their tiles might have been.
    """
    names, word = np.unique(words, return_inverse=True)
    if len(names) < LEAST_WORDS:
        return values[rng.integers(len(values), size=RESAMPLES)]
    weights = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)[:, word]
    medians = []
    for column in values.T:
        order = np.argsort(column)
        below = weights[:, order].cumsum(axis=1)
        medians.append(column[order[(2 * below < below[:, -1:]).sum(axis=1)]])
    return np.column_stack(medians)


def difference(a: Summary, b: Summary, one_capture: bool = True) -> Difference:
    """Return the Mahalanobis distance between two shapes, and its 90% interval."""
    metric = np.linalg.inv(variation(a, b, one_capture))
    apart = a.shape - b.shape
    unstained = _beyond(apart, _stain(a, b, one_capture), metric)
    levelled = _beyond(unstained, (a.drift + b.drift) / 2 * np.log(a.amount / b.amount), metric)
    vectors = np.vstack([apart, unstained, levelled, a.resampled - b.resampled])
    size, beyond_support, beyond_amount, *draws = np.sqrt(((vectors @ metric) * vectors).sum(axis=1)).tolist()
    draws.sort()
    low, high = min(size, draws[TAIL]), max(size, draws[-1 - TAIL])
    amounts = max(a.amount, b.amount) / min(a.amount, b.amount)
    return Difference(size, low, high, beyond_support, beyond_amount, amounts)


def variation(a: Summary, b: Summary, one_capture: bool = True) -> Floats:
    """Return the covariance of shape that one ink would show in these two regions."""
    floor = CHANNEL_FLOOR**2 + (0 if one_capture else CAPTURE_FLOOR**2)
    mottling = sum((one.noise / one.amount) ** 2 / one.tiles for one in (a, b))
    covariance = (a.scatter + b.scatter) / 2 + np.diag(floor + mottling)
    if not (together := _exposure_means(a.axes)).all():
        covariance += EXPOSURE_FLOOR**2 * together
    # Few tiles understate their own scatter, and the more so the more bands there are.
    return np.asarray(covariance * (1 + (len(a.axes) - 1) * (1 / a.tiles + 1 / b.tiles)))


def _exposure_means(axes: tuple[Axis, ...]) -> Floats:
    """Return the matrix that replaces each coordinate by the mean of its exposure's."""
    exposures = np.array([axis.exposure for axis in axes])
    together = exposures[:, None] == exposures
    return np.asarray(together / together.sum(axis=1))


def _stain(a: Summary, b: Summary, one_capture: bool) -> Floats:
    """Return the difference in shape that the supports' colours would make if the ink hid them.

    Under a clear ink a stain cancels. Over an opaque one, it lowers the density by all of its own.
    """
    tint = a.support - b.support
    tint = tint - (tint.mean() if one_capture else _exposure_means(a.axes) @ tint)  # brightness is no tint
    shape = a.shape + b.shape
    return np.asarray(
        (tint - shape * (shape @ tint) / (shape @ shape + 1e-12)) / np.sqrt(a.amount * b.amount)
    )


def _beyond(apart: Floats, effect: Floats, metric: Floats) -> Floats:
    """Take from a difference as much of an effect as shortens it: none, all, or a part."""
    share = apart @ metric @ effect / (effect @ metric @ effect + 1e-12)
    return apart - min(max(float(share), 0.0), 1.0) * effect
