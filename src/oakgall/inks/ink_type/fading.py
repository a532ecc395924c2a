"""See how much of an ink's density is left in infrared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.inks.ink_type.kinds import FAR_INFRARED, Colour, colour_of, kinds_that_fit
from oakgall.inks.spectrum.curve import curve_of
from oakgall.inks.spectrum.difference import TAIL
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.shapes import Tone, shapes_of, tones_of
from oakgall.inks.spectrum.tiles import Axis, nearest_axis
from oakgall.records.arrays import Floats, Mask
from oakgall.records.captures import MID_VISIBLE
from oakgall.records.ink_types import InkType, Seen

VERSION = 1

# Shares of the visible density. At 940 nm, reference inks keep about 0.4 (iron-gall), 0.85 (sepia) and
# 0.95 (lampblack); old iron-gall on real pages keeps 0 to 0.3.
FADED, DARK = 1 / 3, 0.75
BLURRED = 0.75  # a lens focused for the eye is soft in infrared: the low end may fall so far short
OTHERWISE = 0.25  # a tile that keeps so much more or less than most may be in another ink
MINORITY = 0.1  # share of the tiles that must fade, and that must stay dark, for writing to be of two kinds
LEAST_MINORITY = 5  # tiles
VISIBLE_WITHIN = 150  # nm of the middle of the visible

_SEVERAL = "so there may be several inks. Mark a region in each, or survey the page."
_ADD_INFRARED = "Add a photograph in reflected infrared, at 940 nm or beyond."


@dataclass(frozen=True, slots=True)
class _Bands:
    visible: int  # the index of an axis
    infrared: int


def ink_type(sample: Sample) -> InkType:
    """Judge the longest infrared band against the visible one nearest to green."""
    axes, curve = sample.tiles.axes, curve_of(sample)
    bands = sample.lack or _choose(axes, sample.clipped)
    if isinstance(bands, str):
        return InkType(sample.name, Seen.CANNOT_TELL, bands, curve)
    infrared = axes[bands.infrared]
    intervals = [_left(sample, bands, tone) for tone in tones_of(sample.tiles)]
    low, high = min(low for low, _ in intervals), max(high for _, high in intervals)
    shares = _tile_shares(sample, bands)
    if reason := _two_kinds(shares):
        return InkType(sample.name, Seen.VARIES, reason, curve, (), infrared.name, low, high)

    seen, colour = seen_between(low, high), colour_of(sample)
    sentences = [_measured(low, high, axes[bands.visible], infrared)]
    if colour in (Colour.RED, Colour.BLUE):
        sentences.append(f"It is {colour} in visible light.")
    sentences += [_exceptions(shares[0]), _advice(seen, intervals, infrared)]
    reason, fits = " ".join(filter(None, sentences)), kinds_that_fit(seen, infrared.wavelength, colour)
    return InkType(sample.name, seen, reason, curve, fits, infrared.name, low, high)


def seen_between(low: float, high: float) -> Seen:
    """Name the behaviour of writing that keeps between these shares of its visible density."""
    if low < FADED and high > DARK:
        return Seen.CANNOT_TELL
    if low < FADED:
        return Seen.FADES if high < FADED else Seen.FADES_OR_PARTLY
    if high > DARK:
        return Seen.STAYS_DARK if low > DARK * BLURRED else Seen.PARTLY_OR_STAYS
    return Seen.PARTLY_FADES


def _choose(axes: Sequence[Axis], clipped: Sequence[str]) -> _Bands | str:
    infrared = [at for at, axis in enumerate(axes) if axis.light.infrared]
    visible = nearest_axis(axes, MID_VISIBLE, VISIBLE_WITHIN)
    lost = f" These bands are clipped to black or white: {', '.join(clipped)}." if clipped else ""
    if not infrared:
        return f"There is no infrared band, and colour alone gives no ink type.{lost} {_ADD_INFRARED}"
    if visible is None:
        return f"There is no visible band to set the infrared against.{lost} Add a colour photograph."
    return _Bands(visible, infrared[-1])


def _share(infrared: Floats, visible: Floats) -> Floats:
    """Writing that is darker in infrared, as on blackened parchment, has kept all of its density."""
    return np.clip(infrared / np.maximum(visible, 1e-6), 0, 1)


def _left(sample: Sample, bands: _Bands, tone: Tone) -> tuple[float, float]:
    """Return the 90% interval, over words, of the density that is left."""
    draws = sample.summary(sample.tiles.measured, tone).resampled
    shares = sorted(_share(draws[:, bands.infrared], draws[:, bands.visible]).tolist())
    return shares[TAIL], shares[-1 - TAIL]


def _tile_shares(sample: Sample, bands: _Bands) -> Floats:
    """Return what each tile keeps, a row for each tone curve. Pale tiles count: they may be pencil."""
    shapes = np.stack([shapes_of(sample.marks, tone).shape for tone in tones_of(sample.marks)])
    return _share(shapes[..., bands.infrared], shapes[..., bands.visible])


def _many(chosen: Mask) -> bool:
    return bool(chosen.sum() >= max(LEAST_MINORITY, MINORITY * len(chosen)))


def _two_kinds(shares: Floats) -> str:
    """Tell of writing that has no one answer, such as a page of ink over pencil."""
    for fading, staying in zip(shares < FADED, shares > DARK, strict=True):
        if _many(fading) and _many(staying):
            told = f"Of the writing, {fading.mean():.0%} fades and {staying.mean():.0%} stays dark"
            return f"{told}, {_SEVERAL}"
    return ""


def _exceptions(shares: Floats) -> str:
    odd = np.abs(shares - np.median(shares)) > OTHERWISE
    return f"Of the writing, {odd.mean():.0%} behaves otherwise, {_SEVERAL}" if _many(odd) else ""


def _measured(low: float, high: float, visible: Axis, infrared: Axis) -> str:
    left = "all" if low >= 0.995 else " to ".join(dict.fromkeys((f"{low:.0%}", f"{high:.0%}")))
    return (
        f"In the {infrared.name} band it keeps {left} of the density that it has in the {visible.name} band."
    )


def _advice(seen: Seen, intervals: Sequence[tuple[float, float]], infrared: Axis) -> str:
    """Say what would give a narrower answer, given the interval under each tone curve."""
    undecided = seen in (Seen.CANNOT_TELL, Seen.FADES_OR_PARTLY, Seen.PARTLY_OR_STAYS)
    if undecided and len({seen_between(*one) for one in intervals}) > 1:
        return "The range is wide because the tone curve is unknown. Camera raw would narrow it."
    if seen is Seen.CANNOT_TELL:
        return "More writing might decide."
    if seen is not Seen.FADES and infrared.wavelength < FAR_INFRARED:
        return f"An image at {FAR_INFRARED} nm or beyond would narrow the list."
    return ""
