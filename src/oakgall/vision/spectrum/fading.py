"""How writing behaves in infrared, and the kinds of ink that would behave so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.light import MID_VISIBLE
from oakgall.vision.spectrum.densities import TAIL, Tone, shapes_of, tones_of
from oakgall.vision.spectrum.tiles import Axis, nearest_axis
from oakgall.vision.spectrum.verdict import InkCurve, Sample, curve_of


class Seen(StrEnum):
    FADES = "fades"
    FADES_OR_PARTLY = "fades or partly fades"
    PARTLY_FADES = "partly fades"
    PARTLY_OR_STAYS = "partly fades or stays dark"
    STAYS_DARK = "stays dark"
    VARIES = "some fades, some stays dark"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, slots=True)
class InkType:
    """The writing of one region or capture."""

    name: str
    seen: Seen
    reason: str  # what was measured, or why nothing could be, and which image would help
    curve: InkCurve = field(repr=False)
    fits: tuple[str, ...] = ()  # kinds of ink that the images allow. They prove none of them
    band: str = ""  # the infrared band that was judged
    low: float | None = None  # the share of the visible density that is left there: a 90% interval,
    high: float | None = None  # under every reading of the tone curve


# -- See how much of an ink's density is left in infrared.

VERSION = 2

# Shares of the visible density. At 940 nm, reference inks keep about 0.4 (iron-gall), 0.85 (sepia) and
# 0.95 (lampblack); old iron-gall on real pages keeps 0 to 0.3.
FADED, DARK = 1 / 3, 0.75
BLURRED = 0.75  # a lens focused for the eye is soft in infrared: the low end may fall so far short
OTHERWISE = 0.25  # a tile that keeps so much more or less than most may be in another ink
MINORITY = 0.1  # share of the tiles that must fade, and that must stay dark, for writing to be of two kinds
MIN_MINORITY = 5  # tiles
VISIBLE_WITHIN = 150  # nm of the middle of the visible
DARKER_IN_INFRARED = 1.35  # times the visible density: more than focus and tone curves explain
BLACKENED = 0.4  # of its brightness in infrared, which is all that such a support has to the eye

SWAPPED = (
    "The writing is far darker in infrared than in visible light, as no ink is. "
    "The two photographs seem to be swapped."
)
_SEVERAL = "so there may be several inks. Mark a region in each, or survey the page."
_ADD_INFRARED = "Add a photograph in reflected infrared, at 940 nm or beyond."


@dataclass(frozen=True, slots=True)
class _Bands:
    visible: int  # the index of an axis
    infrared: int


def ink_type(sample: Sample) -> InkType:
    """Judge the longest infrared band against the visible one nearest to green. Others narrow the list."""
    axes, curve = sample.tiles.axes, curve_of(sample)
    bands = sample.lack or _choose(axes, sample.clipped)
    if isinstance(bands, str):
        return InkType(sample.name, Seen.CANNOT_TELL, bands, curve)
    if seems_swapped(sample):
        return InkType(sample.name, Seen.CANNOT_TELL, SWAPPED, curve)
    infrared = axes[bands.infrared]
    intervals = [_left(sample, bands, tone) for tone in tones_of(sample.tiles)]
    low, high = min(low for low, _ in intervals), max(high for _, high in intervals)
    shares = _tile_shares(sample, bands)
    if reason := _two_kinds(shares):
        return InkType(sample.name, Seen.VARIES, reason, curve, (), infrared.name, low, high)

    seen, colour = seen_between(low, high), visible_colour(sample)
    sentences = [_measured(low, high, axes[bands.visible], infrared)]
    if colour in (Colour.RED, Colour.BLUE):
        sentences.append(f"It is {colour} in visible light.")
    sentences += [_exceptions(shares[0]), _advice(seen, intervals, infrared)]
    offered = kinds_that_fit(seen, infrared.wavelength, colour)
    fits = _left_by_shorter_bands(offered, sample, bands, colour)
    if offered and not fits:
        sentences.append("No one kind of ink fits all the infrared bands.")
    return InkType(
        sample.name, seen, " ".join(filter(None, sentences)), curve, fits, infrared.name, low, high
    )


def seems_swapped(sample: Sample) -> bool:
    """No ink is far darker in infrared, unless its support is so black that it hardly shows to the eye."""
    axes = sample.tiles.axes
    if isinstance(bands := sample.lack or _choose(axes, sample.clipped), str):
        return False
    # A colour scan is made for the eye, and beside a camera's linear band it understates every density.
    is_mixed = (
        axes[bands.infrared].deep and sum(axis.exposure == axes[bands.visible].exposure for axis in axes) > 1
    )
    plain, mixed = (sample.summary(sample.tiles.measured, tone) for tone in (Tone.LINEAR, Tone.SRGB_SCAN))
    shape = (mixed if is_mixed else plain).shape
    is_blackened = plain.support[bands.visible] < plain.support[bands.infrared] + math.log(BLACKENED)
    return bool(shape[bands.infrared] > DARKER_IN_INFRARED * shape[bands.visible] and not is_blackened)


def _left_by_shorter_bands(
    kinds: Sequence[str], sample: Sample, bands: _Bands, colour: "Colour"
) -> tuple[str, ...]:
    """Return the kinds that every band from NEAR_INFRARED on allows. Below that, any ink may be dark."""
    for at, axis in enumerate(sample.tiles.axes):
        if axis.light.infrared and axis.wavelength >= NEAR_INFRARED:
            lows, highs = zip(
                *(_left(sample, _Bands(bands.visible, at), tone) for tone in tones_of(sample.tiles)),
                strict=True,
            )
            if allowed := kinds_that_fit(seen_between(min(lows), max(highs)), axis.wavelength, colour):
                plain = {kind.removeprefix("heavy ") for kind in allowed}
                if _CARBON in plain:
                    plain.add("bistre")
                kinds = [kind for kind in kinds if kind.removeprefix("heavy ") in plain]
    return tuple(kinds)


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
    return bool(chosen.sum() >= max(MIN_MINORITY, MINORITY * len(chosen)))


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
    if undecided and len({seen_between(*interval) for interval in intervals}) > 1:
        return "The range is wide because the tone curve is unknown. Camera raw would narrow it."
    if seen is Seen.CANNOT_TELL:
        return "More writing might decide."
    if seen is not Seen.FADES and infrared.wavelength < FAR_INFRARED:
        return f"An image at {FAR_INFRARED} nm or beyond would narrow the list."
    return ""


# -- The kinds of ink that would behave as some writing was seen to.
# The lists rest on the reference spectra of the University of Granada's HyperDoc project. A kind that is
# left out is ruled out, so a list errs on the long side.

BLUE, GREEN, RED = 460, 530, 620  # nm
NEAR = 60  # nm: how far from a colour a band may lie and stand for it
RED_FROM = 1.7  # times as dense in green as in red. Brown specimens reach 1.3, and vermilion 6
BLUE_FROM = 1.25  # times as dense in green or red as in blue. Brown and black inks are densest in blue
NEAR_INFRARED, FAR_INFRARED = 900, 1300  # nm: iron-gall may not fade before the one, and is gone by the other
SEPIA_FADES_FROM = 1000  # nm. The reference keeps 0.8 of its density there, 0.4 at 1300 nm and 0.3 at 1400

_CARBON = "carbon (lampblack or bistre)"
_DYE, _MIXTURE = "a dye", "carbon mixed with iron-gall or plant ink"


class Colour(StrEnum):
    DARK = "brown or black"
    RED = "red"
    BLUE = "blue or violet"
    UNKNOWN = "unknown"  # no bands can show it


def visible_colour(sample: Sample) -> Colour:
    blue, green, red = (
        nearest_axis(sample.tiles.axes, wavelength, NEAR) for wavelength in (BLUE, GREEN, RED)
    )
    if red is None or green is None:
        return Colour.UNKNOWN
    density = sample.summary(sample.tiles.measured, Tone.SRGB).shape
    if density[green] > RED_FROM * density[red]:
        return Colour.RED
    if density[red] > BLUE_FROM * density[green]:
        return Colour.BLUE
    if blue is not None and max(density[green], density[red]) > BLUE_FROM * density[blue]:
        return Colour.BLUE
    return Colour.DARK


def kinds_that_fit(seen: Seen, wavelength: float, colour: Colour) -> tuple[str, ...]:
    """Return the kinds of ink, given the wavelength in nm of the infrared band that was judged."""
    fading, staying = _fading(wavelength, colour), _staying(wavelength, colour)
    partly = _partly_fading(wavelength, colour)
    if wavelength < NEAR_INFRARED:  # whatever fades may be only on its way here
        partly += fading
    lists = {
        Seen.FADES: fading,
        Seen.FADES_OR_PARTLY: fading + partly,
        Seen.PARTLY_FADES: partly,
        Seen.PARTLY_OR_STAYS: partly + staying,
        Seen.STAYS_DARK: staying,
    }
    return tuple(dict.fromkeys(lists.get(seen, ())))


def _fading(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return ["a red pigment, such as vermilion or red lead", _DYE]
    if colour is Colour.BLUE:
        return [_DYE, "a blue pigment", "blue-black ink, which is iron-gall with a dye"]
    kinds = ["iron-gall", "plant (tannin) ink", _DYE]
    if wavelength >= FAR_INFRARED:
        kinds.append("sepia")
    if colour is Colour.UNKNOWN:
        kinds.append("a coloured pigment")
    return kinds


def _partly_fading(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return _staying(wavelength, colour)
    kinds = ["iron-gall"] if wavelength < FAR_INFRARED else []
    if wavelength > SEPIA_FADES_FROM:
        kinds.append("sepia")
    kinds += ["bistre", _MIXTURE]  # the reference bistre keeps 0.74 at 950 nm
    if colour is Colour.BLUE:
        kinds.append("a blue pigment")
    return kinds


def _staying(wavelength: float, colour: Colour) -> list[str]:
    if colour is Colour.RED:
        return ["red earth", "a red mixed with carbon"]
    kinds = [_CARBON, "pencil", _MIXTURE]
    if wavelength < FAR_INFRARED:
        kinds += ["sepia", "iron-gall" if wavelength < NEAR_INFRARED else "heavy iron-gall"]
    if colour is Colour.BLUE:
        kinds.append("a blue pigment")
    return kinds
