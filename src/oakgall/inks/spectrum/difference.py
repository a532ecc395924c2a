"""Weigh the difference between two sets of tiles against the variation within one ink."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from oakgall.inks.spectrum.shapes import Shapes, Tone, shapes_of
from oakgall.inks.spectrum.tiles import Axis, Tiles
from oakgall.records.arrays import Array, Floats

RESAMPLES = 200
MOST_WORDS = 400  # more would narrow the interval by nothing that matters
INTERVAL = (5, 95)  # percentiles
CAP_DEVIATIONS = 2.5  # a blot or a stray mark counts as no further out than this

CHANNEL_FLOOR = 0.004
EXPOSURE_FLOOR = 0.03
NOISE_SHARE = 0.1
SUPPORT_SHARE = 0.5
AMOUNT_SHARE = 0.5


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
    unstained: float  # the size if no allowance is made for the support
    axis: int  # along which they differ most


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
    return np.asarray(more @ errors / (more @ more + 0.01 * len(more)))


def _resampled_medians(values: Floats, words: Array, rng: Generator) -> Floats:
    """Draw whole words with replacement, and return each draw's median in every column."""
    names, word = np.unique(words, return_inverse=True)
    weights = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)[:, word]
    medians = []
    for column in values.T:
        order = np.argsort(column)
        below = weights[:, order].cumsum(axis=1)
        medians.append(column[order[(2 * below < below[:, -1:]).sum(axis=1)]])
    return np.column_stack(medians)


def difference(a: Summary, b: Summary) -> Difference:
    """Return the Mahalanobis distance between two shapes, and its 90% interval."""
    apart = a.shape - b.shape
    amount = np.sqrt(a.amount * b.amount)
    exposures = np.array([axis.exposure for axis in a.axes])
    within = (a.scatter + b.scatter) / 2 + CHANNEL_FLOOR**2 * np.eye(len(apart))
    within += EXPOSURE_FLOOR**2 * np.outer(a.shape, a.shape) * (exposures[:, None] == exposures)
    within += np.diag(NOISE_SHARE**2 * ((a.noise / a.amount) ** 2 + (b.noise / b.amount) ** 2))
    thinner = AMOUNT_SHARE * (a.drift + b.drift) / 2 * np.log(a.amount / b.amount)
    within += np.outer(thinner, thinner)
    stain = a.support - b.support
    stain = SUPPORT_SHARE * (stain - stain.mean()) / amount
    few = 1 + (len(apart) - 1) * (1 / a.tiles + 1 / b.tiles)
    inverse = np.linalg.inv(few * (within + np.outer(stain, stain)))
    draws = a.resampled - b.resampled
    low, high = np.sqrt(np.percentile(((draws @ inverse) * draws).sum(axis=1), INTERVAL))
    size = float(np.sqrt(apart @ inverse @ apart))
    unstained = float(np.sqrt(apart @ np.linalg.solve(few * within, apart)))
    return Difference(
        size,
        min(size, float(low)),
        max(size, float(high)),
        unstained,
        int(np.argmax(apart**2 / np.diag(within))),
    )
