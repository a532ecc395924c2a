"""Find segments of writing, take their ink out of the bands, and choose the band to measure it in."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box, Region
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.illumination import flatten
from oakgall.vision.light import MID_VISIBLE, Light
from oakgall.vision.stack import Channel, Plane, Stack

# -- Find areas of writing on a page that nobody has marked.

SIDES = (480, 240, 120)  # pixels: each holds 2 x 2 overlapping texture windows
MIN_ACROSS = 7  # segments across a square page, so that there are enough to count

# What sets writing apart from leaf edges, rules and paint. Chosen by eye, on twelve colour scans.
INK_SHARE = (0.06, 0.45)
MIN_MARKS = 3
MAX_LETTER_HEIGHT = 0.8  # of the side
MAX_IN_TALL_MARKS = 0.25  # share of the ink
MIN_SPREAD = 0.6  # share of a 4 x 4 grid's cells that hold ink
SPARSEST = 0.5  # of the ink in the page's median square: what has less is a flourish or a line's end


def find_segments(ink: Mask) -> list[Box]:
    """Return the squares of a grid over a page's ink mask that are filled with writing, row by row."""
    side = next((side for side in SIDES if side * MIN_ACROSS <= math.sqrt(ink.size)), SIDES[-1])
    rows, columns = (range(length % side // 2, length - side + 1, side) for length in ink.shape)
    squares = (Box(x, y, side, side) for y, x in itertools.product(rows, columns))
    shares = {box: ink[box.slices].mean() for box in squares if _looks_like_letters(ink[box.slices])}
    sparsest = SPARSEST * np.median(list(shares.values())) if shares else 0
    return [box for box, share in shares.items() if share >= sparsest]


def _looks_like_letters(ink: Mask) -> bool:
    if not INK_SHARE[0] <= ink.mean() <= INK_SHARE[1]:
        return False
    side = len(ink)
    marks = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    areas = marks[:, cv2.CC_STAT_AREA]
    tall = marks[:, cv2.CC_STAT_HEIGHT] > MAX_LETTER_HEIGHT * side
    cells = cv2.resize(ink.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA)
    return bool(
        len(marks) >= MIN_MARKS
        and areas[tall].sum() <= MAX_IN_TALL_MARKS * areas.sum()
        and (cells >= INK_SHARE[0] / 2).mean() >= MIN_SPREAD
    )


# -- Take the ink of a region out of a capture's bands, for the texture method.

LUMINANCE = {Channel.RED: 0.299, Channel.GREEN: 0.587, Channel.BLUE: 0.114}  # ITU-R BT.601
# Blank parchment that a threshold had split measured a clarity of up to 3.3. The faintest real
# marks measured 4.9 (pencil at 1000 nm), and a contrast of 0.06 (a stamp).
MIN_CONTRAST = 0.05
MIN_CLARITY = 4.0
# On stained or crowded parchment, writing measured a clarity of only 3.6, but a contrast of 0.26 or more.
# A specimen's tide line measured 3.9 and 0.10.
PLAIN_CONTRAST = 0.2
NEARLY_AS_CLEAR = 0.9  # of its best band, which is enough for such writing
MAX_CLIPPED = 0.5  # share of the ink, beyond which the rest is no fair sample of it


@dataclass(frozen=True, slots=True)
class Visibility:
    """How well strokes stand out from the support in one band."""

    contrast: float = 0.0  # 1 - ink / support
    clarity: float = 0.0  # the contrast, in deviations of the blank support
    clipped: bool = False

    @property
    def stands_out(self) -> bool:
        return self.contrast >= (MIN_CONTRAST if self.clarity >= MIN_CLARITY else PLAIN_CONTRAST)


@dataclass(frozen=True, slots=True, eq=False)
class InkSample:
    """The strokes of one region in every band. Only their pixels are kept, so that many pages fit."""

    region: Region
    ink: Mask  # of the size of the region's box
    greys: Mapping[Light, Floats]  # of the pixels in `ink`, row by row. Blank support is 1, and clipped NaN
    colours: Mapping[str, Floats]  # the same, in each visible plane
    visibility: Mapping[Light, Visibility]

    @property
    def has_writing(self) -> bool:
        return any(seen.stands_out for seen in self.visibility.values())

    def shows(self, light: Light) -> bool:
        """Whether the strokes can be measured in a band."""
        seen, clearest = (
            self.visibility[light],
            max(visibility.clarity for visibility in self.visibility.values()),
        )
        clear = seen.clarity >= min(MIN_CLARITY, NEARLY_AS_CLEAR * clearest)
        return clear and seen.stands_out and not seen.clipped

    def spread(self, values: Floats) -> Floats:
        """Return values of the ink pixels as an image, which is NaN off the ink."""
        image = np.full(self.ink.shape, np.nan, np.float32)
        image[self.ink] = values
        return image

    def measurable(self, light: Light) -> Mask:
        """Return the ink pixels that are not clipped in a band."""
        return np.isfinite(self.spread(self.greys[light]))


def sample_ink(region: Region, crop: Stack, ink: Mask, support: Mask) -> InkSample:
    """Sample a region, given its box of the stack and of the masks. A colour band counts as its luminance."""
    ink = ink & region.mask()
    bands: dict[Light, list[Plane]] = {}
    for plane in crop.reflected:
        bands.setdefault(plane.light, []).append(plane)
    greys, visibility = {}, {}
    colours: dict[str, Floats] = {}
    for light, planes in bands.items():
        greys[light], visibility[light] = _read(planes, ink, support)
        if not light.infrared:
            colours |= {
                plane.name: _read([plane], ink, support)[0] if plane.channel else greys[light]
                for plane in planes
            }
    return InkSample(region, ink, greys, colours, visibility)


def _read(planes: Sequence[Plane], ink: Mask, support: Mask) -> tuple[Floats, Visibility]:
    """Return the evenly lit greys of the ink in one band, and how well it shows there."""
    weights = np.array([LUMINANCE[plane.channel] if plane.channel else 1 for plane in planes], np.float32)
    grey = sum(weight * plane.pixels for weight, plane in zip(weights, planes, strict=True))
    # Paper that is burnt out to white still gives the light's level, so only the ink is held to be unclipped.
    support = support & planes[0].covered()
    flat = flatten(np.asarray(grey), support)
    usable = np.all([plane.usable()[ink] for plane in planes], axis=0)
    greys = np.where(usable, flat[ink], np.float32(np.nan))
    if not ink.any() or not support.any():
        return greys, Visibility()
    blank = flat[support]
    contrast = float(blank.mean() - flat[ink].mean())
    # Not a robust deviation: in a band that is out of register, strokes fall on the support and must count.
    clarity = contrast / max(float(blank.std()), 1e-3)
    return greys, Visibility(contrast, clarity, clipped=bool(1 - usable.mean() > MAX_CLIPPED))


# -- Choose the one band in which texture is measured.

MIN_SHOWING = 0.9  # share of a page's segments: one rubric should not keep a whole page out of the infrared

Units = Sequence[Sequence[InkSample]]  # each region's or page's samples


def choose_band(units: Units, wavelength: float | None = None) -> Light:
    """Return the band at `wavelength`, or else the longest at which all the writing still shows.

    If no band shows it all, one that shows the most is taken.
    """
    shared = _shared(units)
    lights = {sample.region.capture: sample.greys for unit in units for sample in unit}
    held = "; ".join(f"{capture} has {', '.join(map(str, own))}" for capture, own in lights.items())
    if wavelength is not None:
        named = [light for light in shared if light.wavelength == wavelength]
        if not named:
            raise UsageError(f"Not every capture has a band at {wavelength:g} nm: {held}. Choose another.")
        return min(named, key=lambda light: light.nominal)  # 850 nm before a filter that starts there
    if not shared:
        raise InputError(
            f"The captures have no band in common: {held}. "
            "Textures in different lights cannot be compared, so leave out the captures that differ."
        )
    return max(shared, key=lambda light: (_showing(units, light), light.nominal))


def visible_and_infrared(units: Units, band: Light) -> tuple[Light, ...]:
    """Return `band` and, if the captures share one, a band of the other kind to set against it."""
    others = [light for light in _shared(units) if light.infrared != band.infrared]
    if not others:
        return (band,)
    if band.infrared:
        visible = max(others, key=lambda light: (_showing(units, light), -abs(light.nominal - MID_VISIBLE)))
        return visible, band
    return band, max(others, key=lambda light: (_showing(units, light), light.nominal))


def _shared(units: Units) -> list[Light]:
    samples = [sample for unit in units for sample in unit]
    return [light for light in samples[0].greys if all(light in sample.greys for sample in samples)]


def _showing(units: Units, light: Light) -> int:
    return sum(_shows(unit, light) for unit in units)


def _shows(unit: Sequence[InkSample], light: Light) -> bool:
    showing = [sample.shows(light) for sample in unit if sample.has_writing]
    return sum(showing) >= MIN_SHOWING * len(showing)
