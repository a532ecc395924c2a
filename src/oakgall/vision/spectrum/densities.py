"""Optical densities, and how far apart two sets of them lie."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.random import Generator

from oakgall.vision.arrays import Array, Floats
from oakgall.vision.spectrum.tiles import Axis, Tiles

# -- Turn tiles into optical densities, and take the amount of ink out of them.

MIN_AMOUNT = 1e-3  # optical density: keeps a tile of no contrast from dividing by zero
FAINT_SHARE = 0.5  # of the amount in well-inked tiles. Ruling and show-through lie below it


class Tone(StrEnum):
    """How to read the values of a band that is not known to be linear."""

    LINEAR = "linear"
    SRGB = "sRGB"
    SRGB_SCAN = "sRGB in the scan alone"  # an ordinary photograph, with bands from a scientific camera

    def encodes(self, axis: Axis) -> bool:
        scan = axis.light.wavelength is None
        return not axis.linear and (self is Tone.SRGB or (self is Tone.SRGB_SCAN and scan))


def tones_of(*sets: Tiles) -> tuple[Tone, ...]:
    """Return the readings that a conclusion about these tiles must survive."""
    readings: dict[tuple[bool, ...], Tone] = {}
    for tone in Tone:
        readings.setdefault(tuple(tone.encodes(axis) for tiles in sets for axis in tiles.axes), tone)
    return tuple(readings.values())


def likeliest_tone(tiles: Tiles) -> Tone:
    """For showing only. Scans and 8-bit files are made for the eye; a scientific camera's bands are not."""
    return Tone.SRGB_SCAN if any(axis.deep and axis.light.wavelength for axis in tiles.axes) else Tone.SRGB


@dataclass(frozen=True, slots=True, eq=False)
class Shapes:
    """Tiles under one reading of the tone curve: a row for each tile, and a column for each axis.

    Twice the ink has twice the density in every band (Beer and Lambert), so `shape` does not change.
    """

    axes: tuple[Axis, ...]
    amount: Floats  # the length of each tile's vector of densities in reflected light
    shape: Floats  # ln(support / ink), over the amount
    support: Floats  # ln(support)
    noise: Floats  # of a blank pixel, as a density

    @property
    def density(self) -> Floats:
        return self.shape * self.amount[:, None]


def shapes_of(tiles: Tiles, tone: Tone) -> Shapes:
    """Fluorescence is part of the shape, but no measure of the amount: ink can quench it or add to it."""
    encoded = np.array([tone.encodes(axis) for axis in tiles.axes], bool)

    def log_light(values: Floats) -> Floats:
        return np.log(np.where(encoded, _from_srgb(values), values))

    support = log_light(tiles.support)
    density = support - log_light(tiles.ink)
    reflected = np.array([not axis.light.fluorescence for axis in tiles.axes], bool)
    amount = np.maximum(np.linalg.norm(density[:, reflected], axis=1), MIN_AMOUNT)
    noise = log_light(tiles.support * (1 + tiles.noise)) - support
    return Shapes(tiles.axes, amount, density / amount[:, None], support, noise)


def without_faint(tiles: Tiles) -> Tiles:
    """Return the tiles of a region's own writing."""
    if not len(tiles):
        return tiles
    amount = shapes_of(tiles, Tone.LINEAR).amount
    return tiles.take(amount >= FAINT_SHARE * np.percentile(amount, 75))


def _from_srgb(values: Floats) -> Floats:
    """IEC 61966-2-1."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


# -- Weigh the difference between two sets of tiles against the variation within one ink.

RESAMPLES = 200
MIN_WORDS = 3  # fewer cannot be resampled
MAX_WORDS = 400  # more would narrow the interval by nothing that matters
TAIL = RESAMPLES // 20  # draws left out at each end of a 90% interval
CAP_DEVIATIONS = 2.5  # a blot or a stray mark counts as no further out than this


# What one ink's shape may differ by, though no tile of it shows that. docs/spectrum.md has the figures.
CHANNEL_FLOOR = 0.004  # in any band: a grey level of 8 bits
EXPOSURE_FLOOR = 0.03  # between exposures, by focus and registration. At 0.025 a false alarm appeared
CAPTURE_FLOOR = 0.015  # between captures. With none, pairs in one ink reached 1.8 deviations
AMOUNT_FLOOR, ANY_AMOUNT = 0.15, 3  # of ln(amount): from one passage to another, and between captures
MOST_BY_AMOUNT = 1.4  # deviations. Another amount bears out a difference of shape, but makes none
TINT_FLOOR = 0.11  # of its tint, which is the shape's departure from grey
DYE_FLOOR = 0.25  # and of as much of the tint as is not brown, for dyes fade
# As a share of the difference in the supports' tints: the light and damp that yellow a leaf change its ink.
AGEING = 0.22

# How two cameras, or two settings of one, differ in any band: the deviation of stray light as a share of full
# scale, that of the tone curve's exponent, and that of saturation. A scientific camera has the first alone.
GLARE, GAMMA, VIVIDNESS = 0.075, 0.06, 0.2
BAND_GLARE = 0.01

# The share of its density that the darkest band may lose for each e-fold of ink. At 0.3, a specimen
# with 2.2 times the ink was called different.
SATURATION = 0.4


@dataclass(frozen=True, slots=True, eq=False)
class Summary:
    """What the tiles of one region say of its ink, under one reading of the tone curve."""

    axes: tuple[Axis, ...]
    tiles: int
    shape: Floats  # the median
    resampled: Floats  # the median again, for each resampling of the words, and that of ln(amount)
    scatter: Floats  # the covariance of the tiles' shapes and, last, of ln(amount)
    amount: float
    support: Floats
    noise: Floats


@dataclass(frozen=True, slots=True)
class Difference:
    """How far apart two shapes lie, in deviations of one ink."""

    size: float
    low: float
    high: float
    of_shape: float  # the size, less the part that the amounts add
    beyond_support: float  # what is left of the size if a stain explains all that it could
    beyond_amount: float  # and if the amount of ink does too
    beyond_camera: float  # the size, if the cameras may differ as cameras do
    amounts: float  # the greater amount over the less


def summarise(tiles: Tiles, tone: Tone, rng: Generator) -> Summary:
    words = np.unique(tiles.words)
    if len(words) > MAX_WORDS:
        tiles = tiles.take(np.isin(tiles.words, rng.choice(words, MAX_WORDS, replace=False)))
    shapes = shapes_of(tiles, tone)
    shape = np.median(shapes.shape, axis=0)
    amounts = np.log(shapes.amount)
    errors = np.column_stack([_capped(shapes.shape - shape), amounts - np.median(amounts)])
    return Summary(
        tiles.axes,
        len(tiles),
        shape,
        _resampled_medians(np.column_stack([shapes.shape, amounts]), tiles.words, rng),
        errors.T @ errors / len(tiles),
        float(np.median(shapes.amount)),
        np.median(shapes.support, axis=0),
        np.median(shapes.noise, axis=0),
    )


def _capped(errors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(errors, axis=1, keepdims=True), 1e-9)
    return np.asarray(errors * np.minimum(1, CAP_DEVIATIONS * np.median(lengths) / lengths))


def _resampled_medians(values: Floats, words: Array, rng: Generator) -> Floats:
    """Draw whole words with replacement, and return each draw's median in every column.

    A word or two count as one observation, which any of their tiles might have been.
    """
    names, word = np.unique(words, return_inverse=True)
    if len(names) < MIN_WORDS:
        return values[rng.integers(len(values), size=RESAMPLES)]
    weights = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)[:, word]
    medians = []
    for column in values.T:
        order = np.argsort(column)
        below = weights[:, order].cumsum(axis=1)
        medians.append(column[order[(2 * below < below[:, -1:]).sum(axis=1)]])
    return np.column_stack(medians)


def difference(a: Summary, b: Summary, one_capture: bool = True) -> Difference:
    """Return the Mahalanobis distance between two inks' shapes and amounts, and its 90% interval."""
    variation = _variation(a, b, one_capture)
    joint, metric = np.linalg.inv(variation), np.linalg.inv(variation[:-1, :-1])
    apart = np.append(a.shape - b.shape, np.log(a.amount / b.amount))
    unstained = _beyond(apart[:-1], _stain(a, b, one_capture), metric)
    vectors = np.vstack([apart, np.append(unstained, apart[-1]), a.resampled - b.resampled])
    of_shape = _squared(vectors[:, :-1], metric)
    of_amount = np.clip(_squared(vectors, joint) - of_shape, 0, MOST_BY_AMOUNT**2)
    size, beyond_support, *draws = np.sqrt(of_shape + of_amount).tolist()
    draws.sort()
    levelled = _beyond(unstained, _saturation(a, b), metric)
    cameras = np.linalg.inv(variation[:-1, :-1] + _cameras(a, b))
    return Difference(
        size,
        min(size, draws[TAIL]),
        max(size, draws[-1 - TAIL]),
        float(np.sqrt(of_shape[0])),
        beyond_support,
        float(np.sqrt(_squared(levelled, metric))),
        size if one_capture else float(np.sqrt(_squared(apart[:-1], cameras))),
        float(np.exp(abs(apart[-1]))),
    )


def _squared(vectors: Floats, metric: Floats) -> Floats:
    return ((vectors @ metric) * vectors).sum(axis=-1)


def _variation(a: Summary, b: Summary, one_capture: bool) -> Floats:
    """Return the covariance of shape and amount that one ink would show between these two regions."""
    means = _exposure_means(a.axes)
    stain, shape = a.support - b.support, (a.shape + b.shape) / 2
    tint, yellowing = (
        shape - shape.mean(),
        np.linalg.norm(stain - (stain.mean() if one_capture else means @ stain)),
    )
    floor = (
        CHANNEL_FLOOR**2
        + (AGEING * yellowing) ** 2 / max(1, len(a.axes) / 3)
        + (0 if one_capture else CAPTURE_FLOOR**2)
    )
    mottling = sum((summary.noise / summary.amount) ** 2 / summary.tiles for summary in (a, b))
    covariance = (a.scatter + b.scatter) / 2 + np.diag(
        np.append(floor + mottling, AMOUNT_FLOOR**2 if one_capture else ANY_AMOUNT**2)
    )
    brown = np.mean([axis.wavelength for axis in a.axes]) - np.array([axis.wavelength for axis in a.axes])
    dyed = tint - brown * max(0.0, float(tint @ brown / (brown @ brown + 1e-9)))
    drift = TINT_FLOOR * tint + DYE_FLOOR * dyed
    covariance[:-1, :-1] += np.outer(drift, drift)
    if len({axis.exposure for axis in a.axes}) > 1:
        covariance[:-1, :-1] += EXPOSURE_FLOOR**2 * means
    # Few tiles understate their own scatter, and the more so the more bands there are.
    return np.asarray(covariance * (1 + (len(a.axes) - 1) * (1 / a.tiles + 1 / b.tiles)))


def _cameras(a: Summary, b: Summary) -> Floats:
    """Return the covariance that two cameras add to a shape. Stray light tells most in dark ink."""
    shape, amount = (a.shape + b.shape) / 2, np.sqrt(a.amount * b.amount)
    is_rendered = np.array([axis.light.wavelength is None and not axis.linear for axis in a.axes])
    support = np.exp((a.support + b.support) / 2)
    glare = np.where(is_rendered, GLARE, BAND_GLARE) * np.expm1(shape * amount) / support / amount
    tint = is_rendered * (shape - shape[is_rendered].mean()) if is_rendered.any() else 0 * shape
    changes = [*np.diag(glare), *np.diag(GAMMA * is_rendered * shape), VIVIDNESS * tint]
    effects = np.array([_across(change, shape) for change in changes])
    return effects.T @ effects


def _exposure_means(axes: tuple[Axis, ...]) -> Floats:
    """Return the matrix that replaces each coordinate by the mean of its exposure's."""
    exposures = np.array([axis.exposure for axis in axes])
    together = exposures[:, None] == exposures
    return np.asarray(together / together.sum(axis=1))


def _stain(a: Summary, b: Summary, one_capture: bool) -> Floats:
    """Return the most that the difference between the supports could change the shape.

    Light that passes through the ink is stained as the support is, and that cancels. Light that the ink's
    surface returns is not, and it counts for most in the band where the ink is darkest.
    """
    means = _exposure_means(a.axes)
    stain = a.support - b.support
    if not one_capture:
        stain = stain - means @ stain  # exposures differ at will
    darkness = _darkness(a, b)
    effect = stain * np.exp(darkness - darkness.max()) / np.sqrt(a.amount * b.amount)
    return _across(effect, a.shape + b.shape)


def _saturation(a: Summary, b: Summary) -> Floats:
    """Return the most that the difference in amount could change the shape.

    Blurred edges and stray light put a ceiling on density, which thick ink nears first in its darkest band.
    So thick ink looks more neutral. This is the second-order term of any such curve.
    """
    shape, darkness = (a.shape + b.shape) / 2, np.abs(_darkness(a, b))
    loss = SATURATION * shape * darkness / max(darkness.max(), 1e-12)
    return _across(loss * np.log(b.amount / a.amount), shape)


def _darkness(a: Summary, b: Summary) -> Floats:
    """Return how dark the ink is in each band, counting the tint of its support."""
    support = (a.support + b.support) / 2
    return (a.shape * a.amount + b.shape * b.amount) / 2 - (support - _exposure_means(a.axes) @ support)


def _across(change: Floats, shape: Floats) -> Floats:
    """Return the part of a change in density that alters the shape, and not just the amount."""
    return np.asarray(change - shape * (shape @ change) / (shape @ shape + 1e-12))


def _beyond(apart: Floats, effect: Floats, metric: Floats) -> Floats:
    """Take from a difference as much of an effect as shortens it: none, all, or a part."""
    share = apart @ metric @ effect / (effect @ metric @ effect + 1e-12)
    return apart - min(max(float(share), 0.0), 1.0) * effect
