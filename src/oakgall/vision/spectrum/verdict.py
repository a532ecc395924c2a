"""A sample of writing, its curve by wavelength, and whether two samples are in different inks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from oakgall.vision.arrays import Floats
from oakgall.vision.ink_verdicts import InkPair, InkVerdict
from oakgall.vision.spectrum.densities import (
    Difference,
    Summary,
    Tone,
    difference,
    likeliest_tone,
    shapes_of,
    summarise,
    tones_of,
    without_faint,
)
from oakgall.vision.spectrum.tiles import Axis, Tiles

# -- Named writing, made ready to be judged against any other.

MIN_TILES = 4  # two or three letters. With three tiles, one ink was called different
MIN_CLARITY = 3.0  # density in the best band, in deviations of the blank support


class Sample:
    """Use one for all the pairs that it is in: it keeps its summaries."""

    def __init__(self, name: str, capture: str, tiles: Tiles) -> None:
        self.name, self.capture = name, capture
        self.marks = tiles.along(tiles.measured)  # with ruling, show-through and any paler writing
        self.tiles = without_faint(self.marks)
        self.clipped = tuple(axis.name for axis in tiles.axes if axis not in self.tiles.axes)
        self._summaries: dict[tuple[tuple[str, ...], Tone], Summary] = {}

    @cached_property
    def lack(self) -> str:
        """Why nothing can be said of this writing, or an empty string."""
        if self.clipped and all(axis.light.fluorescence for axis in self.tiles.axes):
            return f"The ink or the support of {self.name} is clipped to black or white in every band."
        if all(axis.light.fluorescence for axis in self.tiles.axes):
            return f"{self.name} has only fluorescence. Add a visible or infrared image."
        if not len(self.tiles):
            return f"Too little ink: no writing was found in {self.name}."
        if len(self.tiles) < MIN_TILES:
            return f"Too little ink: {self.name} has only a letter or two that can be measured."
        shapes = shapes_of(self.tiles, Tone.LINEAR)
        if not (np.median(shapes.density - MIN_CLARITY * shapes.noise, axis=0) > 0).any():
            return f"Too little ink: the marks in {self.name} hardly stand out from the grain of the support."
        return ""

    @property
    def why_incomparable(self) -> str:
        """Why this writing could not be told from any other, or an empty string."""
        return self.lack or _incomparable(self, self, self.tiles.measured)

    def summary(self, axes: tuple[str, ...], tone: Tone) -> Summary:
        if (axes, tone) not in self._summaries:
            # Seeded by the writing alone, so that neither names nor other regions change a verdict.
            rng = np.random.default_rng([len(self.tiles), *np.abs(self.tiles.places.sum(axis=0))])
            self._summaries[axes, tone] = summarise(self.tiles.along(axes), tone, rng)
        return self._summaries[axes, tone]


@dataclass(frozen=True, slots=True)
class BandDensity:
    """How dark writing is in one band, as ln(support / ink) under the likeliest tone curve."""

    band: str
    wavelength: float  # nominal, in nm
    fluorescence: bool
    density: float  # the median over the writing
    share: float  # the density with the amount of ink taken out: in reflected light, the squares sum to 1
    low: float  # the shares of the middle 80% of the writing lie between these
    high: float


@dataclass(frozen=True, slots=True)
class InkCurve:
    """The densities of one region's or capture's writing, by wavelength."""

    name: str
    words: int  # how many word-sized patches were measured
    bands: tuple[BandDensity, ...]  # empty if nothing could be measured


# -- The curve that a reader is shown: an ink's density in each band.


def curve_of(sample: Sample) -> InkCurve:
    name, tiles = sample.name, sample.tiles
    if not len(tiles) or not tiles.axes:
        return InkCurve(name, 0, ())
    shapes = shapes_of(tiles, likeliest_tone(tiles))
    columns = np.vstack(
        [np.median(shapes.density, axis=0), np.percentile(shapes.shape, (50, 10, 90), axis=0)]
    ).T
    bands = (
        BandDensity(axis.name, axis.wavelength, axis.light.fluorescence, *values.tolist())
        for axis, values in zip(shapes.axes, columns, strict=True)
    )
    return InkCurve(name, tiles.word_count, tuple(bands))


# -- Say whether two samples of writing are in different inks, and why.

SPECTRUM_VERSION = 2

# In deviations of one ink. benchmarks/inks.py measures the first with each manuscript left out.
DIFFERENT_FROM = 1.75
ALIKE_UP_TO = 0.9  # a difference that one ink commonly shows
ALIKE_INTERVAL_END = 2.2  # an interval that reaches further is too wide to call anything indistinguishable
BEYOND_SUPPORT = 1.5  # what must be left when a stain has explained all that it can
BEYOND_AMOUNT = 0.55  # what must be left when the amount of ink, after a stain, has explained all it can

_HUES = ((495, "browner or yellower"), (580, "more violet or pink"), (math.inf, "bluer or greyer"))  # by nm

MAX_AMOUNTS = 1.4  # times as dense. One ink's regions seldom differ more; two inks of one colour often do
MAX_SPREAD = 0.2  # of shape, about 11 degrees: further than most dark inks lie apart in a colour scan


def judge(a: Sample, b: Sample, limit: float = DIFFERENT_FROM) -> InkPair:
    """Compare two samples, using nothing but themselves. A verdict holds under every tone curve."""
    axes = tuple(name for name in a.tiles.measured if name in b.tiles.measured)
    if cause := a.lack or b.lack or _incomparable(a, b, axes):
        return InkPair(a.name, b.name, None, InkVerdict.INCONCLUSIVE, cause)
    one_capture = a.capture == b.capture
    tones = tones_of(a.tiles, b.tiles)
    readings = _readings(a, b, axes, tones)
    found = [
        difference(a.summary(axes, tone), b.summary(axes, other), one_capture) for tone, other in readings
    ]
    size = float(np.mean([difference.size for difference in found[: len(tones)]]))
    low, high = (
        min(difference.low for difference in found),
        max(difference.high for difference in found[: len(tones)]),
    )

    plain = a.summary(axes, Tone.LINEAR), b.summary(axes, Tone.LINEAR)
    if low > limit or (size > limit and max(own.beyond_support for own in found) < BEYOND_SUPPORT):
        verdict, reason = _apart(a, b, plain, found, limit)
    elif high < ALIKE_INTERVAL_END and found[0].of_shape < ALIKE_UP_TO:
        verdict, reason = _alike(a, b, plain, max(difference.amounts for difference in found[: len(tones)]))
    else:
        verdict, reason = InkVerdict.INCONCLUSIVE, _undecided(found, limit)
    return InkPair(a.name, b.name, 1 / (1 + (size / DIFFERENT_FROM) ** 2), verdict, reason, size, low, high)


def _readings(a: Sample, b: Sample, axes: Sequence[str], tones: Sequence[Tone]) -> list[tuple[Tone, Tone]]:
    """Return the tone curves to try for each. Those that the two share come first.

    Two captures need not share one. If their files are of different kinds, nor need their bands agree.
    """
    shared = list(zip(tones, tones, strict=True))
    if a.capture == b.capture:
        return shared
    kinds = {
        frozenset((x.name, x.deep, x.linear) for x in sample.tiles.axes if x.name in axes)
        for sample in (a, b)
    }
    return shared + [pair for pair in permutations(tones, 2) if len(kinds) > 1 or Tone.SRGB_SCAN not in pair]


def _incomparable(a: Sample, b: Sample, axes: Sequence[str]) -> str:
    reflected = [axis for axis in a.tiles.axes if axis.name in axes and not axis.light.fluorescence]
    if len(axes) > 1 and reflected:
        return ""
    if clipped := dict.fromkeys(a.clipped + b.clipped):
        return f"Too few bands are left, as these are clipped to black or white: {', '.join(clipped)}."
    if a.tiles.measured == b.tiles.measured:
        return "One band shows how much ink there is, not which. Add a colour or an infrared image."
    has = "; ".join(f"{sample.capture} has {', '.join(sample.tiles.measured)}" for sample in (a, b))
    return f"The captures cannot be compared, as they share too few bands: {has}."


def _apart(
    a: Sample, b: Sample, plain: tuple[Summary, Summary], found: Sequence[Difference], limit: float
) -> tuple[InkVerdict, str]:
    if min(difference.beyond_support for difference in found) < BEYOND_SUPPORT:
        return InkVerdict.INCONCLUSIVE, (
            "The difference follows the colour of the support, so a stain could explain it. "
            "Compare writing on support of one colour."
        )
    if min(difference.beyond_amount for difference in found) < BEYOND_AMOUNT:
        return InkVerdict.INCONCLUSIVE, (
            "One ink can differ so between thick and thin. Compare strokes of like darkness."
        )
    # Glare is reckoned in the file's own values, which the first reading takes as they are.
    if found[0].beyond_camera < limit:
        return InkVerdict.INCONCLUSIVE, (
            "Another camera, other settings or glare could explain the difference. "
            "Compare them in one photograph."
        )
    proviso = "" if a.capture == b.capture else ", or than two cameras commonly do"
    return InkVerdict.DIFFERENT, (
        f"{_in_words(a.name, b.name, plain[0].axes, plain[0].shape - plain[1].shape)}. "
        f"They differ more than one ink does with age, stains or thickness{proviso}."
    )


def _in_words(a: str, b: str, axes: Sequence[Axis], apart: Floats) -> str:
    """Say how one ink looks beside another, given how much more of each band it takes for its amount."""
    unseen = [at for at, axis in enumerate(axes) if axis.light.infrared or axis.light.fluorescence]
    at = max(unseen, key=lambda at: abs(apart[at]), default=None)
    if at is not None and abs(apart[at]) > np.abs(apart).max() / 2:
        darker, paler = (a, b) if apart[at] > 0 else (b, a)
        if axes[at].light.fluorescence:
            return f"In the {axes[at].name} image, {darker} shows more strongly than {paler}"
        return f"In infrared ({axes[at].name}), {paler} fades more than {darker}"
    seen = [at for at in range(len(axes)) if at not in unseen]
    tint = apart[seen] - apart[seen].mean()
    most = int(np.abs(tint).argmax())
    stronger, other = (a, b) if tint[most] > 0 else (b, a)
    # An ink has the colour of the light that it does not take.
    hue = next(hue for up_to, hue in _HUES if axes[seen[most]].wavelength < up_to)
    return f"Beside {other}, {stronger} is {hue}"


def _alike(a: Sample, b: Sample, plain: tuple[Summary, Summary], amounts: float) -> tuple[InkVerdict, str]:
    for sample, summary in zip((a, b), plain, strict=True):
        if np.trace(summary.scatter[:-1, :-1]) > MAX_SPREAD**2:
            return InkVerdict.INCONCLUSIVE, (
                f"{sample.name} varies too much to compare. It may hold two inks, or be damaged."
            )
    if amounts > MAX_AMOUNTS:
        return InkVerdict.INCONCLUSIVE, (
            f"The curves agree, but one is {amounts:.1f} times as dense: more of one ink, or another like it."
        )
    axes = plain[0].axes
    bands = ", ".join(axis.name for axis in axes) if len(axes) <= 5 else f"{len(axes)} bands"
    untried = "" if any(axis.light.infrared for axis in axes) else ", though infrared might part them"
    return InkVerdict.INDISTINGUISHABLE, f"They differ no more than one ink varies in {bands}{untried}."


def _undecided(found: Sequence[Difference], limit: float) -> str:
    if any(difference.low > limit for difference in found):
        return "The verdict depends on the tone curve, which is unknown. Camera raw might decide it."
    return "The interval fits one ink as well as two. More writing or more bands might decide."
