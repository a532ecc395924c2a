"""See how much of an ink's density is left in infrared, and list the kinds of ink that allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.inks.spectrum.curve import curve_of
from oakgall.inks.spectrum.difference import TAIL
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.shapes import Tone, shapes_of, tones_of
from oakgall.inks.spectrum.tiles import Axis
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
BLUE, RED = 460, 620  # nm
NEAR = 60  # nm: how far from a colour a band may lie and stand for it
RED_FROM = 1.7  # times as dense in green as in red. Brown specimens reach 1.3, and vermilion 6
BLUE_FROM = 1.25  # times as dense in green or red as in blue. Brown and black inks are densest in blue
NEAR_INFRARED, FAR_INFRARED = 900, 1300  # nm: iron-gall may not fade before the one, and is gone by the other

_DYE, _MIXTURE = "a dye", "carbon mixed with iron-gall or plant ink"
_SEVERAL = "so there may be several inks. Mark each with --regions, or map them with `oakgall ink survey`."
_TAKE_INFRARED = "Take a photograph in reflected infrared, at 940 nm or beyond."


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
    low, high = _left(sample, bands)
    shares = _tile_shares(sample, bands)
    seen, reason = _two_kinds(shares) or _behaviour(low, high, axes[bands.visible], infrared)
    colour = _colour(sample)
    fits = _fits(seen, infrared.wavelength, colour)
    if fits and colour:
        reason += f" It is {colour} in visible light."
    if fits:
        reason += _exceptions(shares[0])
    if fits and seen is not Seen.FADES and infrared.wavelength < FAR_INFRARED:
        reason += f" An image at {FAR_INFRARED} nm or beyond would narrow the list."
    return InkType(sample.name, seen, reason, curve, fits, infrared.name, low, high)


def _choose(axes: Sequence[Axis], clipped: Sequence[str]) -> _Bands | str:
    infrared = [at for at, axis in enumerate(axes) if axis.light.infrared]
    visible = _nearest(axes, MID_VISIBLE, within=150)
    lost = f" These bands are clipped to black or white: {', '.join(clipped)}." if clipped else ""
    if not infrared:
        return f"There is no infrared band, and colour alone gives no ink type.{lost} {_TAKE_INFRARED}"
    if visible is None:
        return f"There is no visible band to set the infrared against.{lost} Take a colour photograph too."
    return _Bands(visible, infrared[-1])


def _nearest(axes: Sequence[Axis], wavelength: float, within: float) -> int | None:
    gaps = [np.inf if axis.light.fluorescence else abs(axis.wavelength - wavelength) for axis in axes]
    return int(np.argmin(gaps)) if min(gaps) <= within else None


def _share(infrared: Floats, visible: Floats) -> Floats:
    """Writing that is darker in infrared, as on blackened parchment, has kept all of its density."""
    return np.clip(infrared / np.maximum(visible, 1e-6), 0, 1)


def _left(sample: Sample, bands: _Bands) -> tuple[float, float]:
    """Return the 90% interval of the density that is left, over words and under every tone curve."""
    ends = []
    for tone in tones_of(sample.tiles):
        draws = sample.summary(sample.tiles.measured, tone).resampled
        shares = sorted(_share(draws[:, bands.infrared], draws[:, bands.visible]).tolist())
        ends += [shares[TAIL], shares[-1 - TAIL]]
    return min(ends), max(ends)


def _tile_shares(sample: Sample, bands: _Bands) -> Floats:
    """Return what each tile keeps, a row for each tone curve. Pale tiles count: they may be pencil."""
    shapes = np.stack([shapes_of(sample.marks, tone).shape for tone in tones_of(sample.marks)])
    return _share(shapes[..., bands.infrared], shapes[..., bands.visible])


def _many(chosen: Mask) -> bool:
    return bool(chosen.sum() >= max(LEAST_MINORITY, MINORITY * len(chosen)))


def _two_kinds(shares: Floats) -> tuple[Seen, str] | None:
    """Tell of writing that has no one answer, such as a page of ink over pencil."""
    for fading, staying in zip(shares < FADED, shares > DARK, strict=True):
        if _many(fading) and _many(staying):
            told = f"Of the writing, {fading.mean():.0%} fades and {staying.mean():.0%} stays dark"
            return Seen.VARIES, f"{told}, {_SEVERAL}"
    return None


def _exceptions(shares: Floats) -> str:
    odd = np.abs(shares - np.median(shares)) > OTHERWISE
    return f" Of the writing, {odd.mean():.0%} behaves otherwise, {_SEVERAL}" if _many(odd) else ""


def _behaviour(low: float, high: float, visible: Axis, infrared: Axis) -> tuple[Seen, str]:
    left = "all" if low >= 0.995 else " to ".join(dict.fromkeys((f"{low:.0%}", f"{high:.0%}")))
    reason = f"In the {infrared.name} band it keeps {left} of its density in the {visible.name} band."
    if low < FADED and high > DARK:
        return Seen.CANNOT_TELL, f"{reason} Mark more writing, or use linear files with --linear."
    if low < FADED:
        return (Seen.FADES if high < FADED else Seen.FADES_OR_PARTLY), reason
    if high > DARK:
        return (Seen.STAYS_DARK if low > DARK * BLURRED else Seen.PARTLY_OR_STAYS), reason
    return Seen.PARTLY_FADES, reason


def _colour(sample: Sample) -> str | None:
    """Return `red` or `blue or violet`, nothing for brown or black, or None if no bands can show it."""
    axes = sample.tiles.axes
    shape = sample.summary(sample.tiles.measured, Tone.SRGB).shape
    blue, red = _nearest(axes, BLUE, NEAR), _nearest(axes, RED, NEAR)
    green = _nearest(axes, MID_VISIBLE - 20, NEAR)
    if red is None or green is None:
        return None
    if shape[green] > RED_FROM * shape[red]:
        return "red"
    if shape[red] > BLUE_FROM * shape[green]:
        return "blue or violet"
    return (
        "blue or violet"
        if blue is not None and max(shape[green], shape[red]) > BLUE_FROM * shape[blue]
        else ""
    )


def _fits(seen: Seen, wavelength: float, colour: str | None) -> tuple[str, ...]:
    fading = ["iron-gall", "plant (tannin) ink", _DYE]
    partly = ["iron-gall"] * (wavelength < FAR_INFRARED) + ["sepia"] * (wavelength > 1000) + [_MIXTURE]
    staying = ["carbon (lampblack or bistre)", "pencil", _MIXTURE]
    if wavelength < FAR_INFRARED:
        staying += ["sepia", "iron-gall" if wavelength < NEAR_INFRARED else "heavy iron-gall"]
    if colour == "red":
        fading = ["a red pigment, such as vermilion or red lead", _DYE]
        partly = staying = ["red earth", "a red mixed with carbon"]
    elif colour:
        fading = [_DYE, "a blue pigment", "blue-black ink, which is iron-gall with a dye"]
        partly, staying = [*partly, "a blue pigment"], [*staying, "a blue pigment"]
    elif colour is None:
        fading.append("a coloured pigment")
    lists = {
        Seen.FADES: fading,
        Seen.FADES_OR_PARTLY: fading + partly,
        Seen.PARTLY_FADES: partly,
        Seen.PARTLY_OR_STAYS: partly + staying,
        Seen.STAYS_DARK: staying,
    }
    return tuple(dict.fromkeys(lists.get(seen, ())))
