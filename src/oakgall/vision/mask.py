"""The ink mask: find the leaf, choose the bands, and read the strokes at a size that suits the network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Box, Region
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.leaf import find_sheet, off_backing
from oakgall.vision.morphology import grown
from oakgall.vision.stack import Plane, Stack
from oakgall.vision.strokes import darkness_of, read_strokes

Exposure: TypeAlias = tuple[Plane, ...]  # one band, or the three channels of a colour image

PREVIEW_PIXELS = 400_000  # to this or up to four times as many, a first look is reduced
MAX_EXPOSURES = 3  # each one more adds its noise and its blur
MIN_CLARITY = 7.0  # grains; scroll parchment at 445 nm, where nothing can be read, measures up to 6
MIN_GAIN = 0.005  # the writing that a further exposure must add, as a share of what is already found
SAMPLE_PIXELS = 100_000  # enough for a percentile
BRIGHT_DEVIATIONS = 1.15  # of normal noise, between its 55th and 90th percentiles
PAPER = 0.75  # of full scale, as the network is shown it
BLACK = 0.015  # of full scale: a darker image is nothing but noise
SMOOTHEST = 0.004  # the least grain: one step of an 8-bit image
THINNEST, WIDEST = 4, 6  # px: between these the network measures a stroke's width well, and reads it best
WINDOW = 448  # px: a closer look
MAX_READ = 24_000_000  # pixels, which take about 30 bytes each
RIM_PIXELS, RIM_STROKES = 2, 0.35  # around a stroke, the wider of these is neither ink nor blank support
CORE, CORE_STROKES = 0.3, 3  # of the way from the darkest ink to the support, within so many stroke widths
FAINTEST_TINT, STRONG_TINT = 0.01, 0.2  # as a share of the support, and of the darkness
MOST_DEEPENED = 2.5  # times its own density
BLEMISH_GRAINS, BLEMISH_DEPTH = 4.0, 0.08  # darker than both, a pixel is a crack or a missed stroke


@dataclass(frozen=True, slots=True, eq=False)
class Preview:
    """What a first look at a capture settles."""

    exposures: tuple[Exposure, ...]  # the clearest first
    stroke_width: float  # in the capture's pixels
    inside: Mask  # the leaf, at the preview's size

    def inside_at(self, shape: tuple[int, ...]) -> Mask:
        return _resized(self.inside, shape)

    def leaf(self, whole: Box) -> Box:
        """Return the box round the leaf, given that of the capture."""
        height, width = self.inside.shape
        return Box(*cv2.boundingRect(self.inside.view(np.uint8))).scaled(
            whole.width / width, whole.height / height
        )

    def of_reduced(self, small: Stack, factor: int) -> "Preview":
        """Return the same findings for a copy of the capture that is `factor` times smaller."""
        exposures = tuple(_exposure(small, exposure[0].exposure) for exposure in self.exposures)
        return Preview(exposures, self.stroke_width / factor, self.inside)


@dataclass(frozen=True, slots=True, eq=False)
class Writing:
    """Where a capture is written on. Some pixels are neither ink nor support: rims, blemishes, backing."""

    ink: Mask = field(repr=False)
    support: Mask = field(repr=False)  # blank, and fit to be measured
    stroke_width: float  # pixels
    planes: tuple[Plane, ...]  # those in which the strokes were found, the clearest first


@dataclass(frozen=True, slots=True, eq=False)
class _Relief:
    """How far an image lies below its support, as a share of that."""

    darkness: Floats
    blank: float  # its usual value on the support
    grain: float  # and its deviation there
    depth: float  # how much darker the darkest marks are

    @classmethod
    def of(cls, grey: Floats, inside: Mask) -> "_Relief":
        darkness, step = darkness_of(grey), max(1, math.isqrt(grey.size // SAMPLE_PIXELS))
        values = darkness[::step, ::step][inside[::step, ::step]]
        # The grain is read from the bright side, where there is neither ink nor show-through.
        bright, blank, darkest = np.percentile(values if values.size else 0, (10, 45, 99.7)).tolist()
        return cls(darkness, blank, max((blank - bright) / BRIGHT_DEVIATIONS, SMOOTHEST), darkest - blank)

    @property
    def clarity(self) -> float:
        return self.depth / self.grain


def find_writing(stack: Stack, seen: Preview | None = None, least: float = 0) -> Writing:
    """Find the strokes on a capture's leaf, in the bands that show them best. `least` is log odds."""
    seen = seen or preview(stack)
    shape, width = (stack.height, stack.width), seen.stroke_width
    factor = max(1, width / WIDEST, math.sqrt(math.prod(shape) / MAX_READ))
    ink, marked, blemished = np.zeros((3, *shape), bool)
    for exposure in seen.exposures:
        grey = _grey_of(exposure, factor)
        inside = seen.inside_at(grey.shape)
        shown = _with_tints_deepened(grey, exposure, factor) if len(exposure) == 3 else grey
        relief = _Relief.of(grey, inside)
        shown = _as_bright_as_paper(shown, inside)
        # Beside a white backing, or a black one in infrared, the letters at a fragment's edge would be lost.
        shown[~inside & ((shown > PAPER) | exposure[0].light.infrared)] = PAPER
        odds = read_strokes(shown)
        # The network draws a sharp stroke too fat.
        odds[relief.darkness < relief.blank + SMOOTHEST] = least - 1
        own = cv2.resize(odds, shape[::-1]) > least
        marked |= own
        ink |= own & _cores(_grey_of(exposure, 1), width) if exposure[0].light.infrared else own
        faintest = relief.blank + max(BLEMISH_GRAINS * relief.grain, BLEMISH_DEPTH)
        blemished |= _resized(cv2.blur(relief.darkness, (3, 3)) > faintest, shape)
    inside = seen.inside_at(shape)
    ink &= cv2.boxFilter(ink.view(np.uint8), -1, (3, 3), normalize=False) > 1  # a lone pixel is noise
    support = inside & ~blemished & ~grown(marked, max(RIM_PIXELS, round(RIM_STROKES * width)))
    return Writing(
        ink & inside, support, width, tuple(plane for exposure in seen.exposures for plane in exposure)
    )


def _with_tints_deepened(grey: Floats, colour: Exposure, factor: float) -> Floats:
    """A pale red, violet or blue stamp is as faint in grey as show-through, but that and stains are brown."""
    red, green, blue = (cv2.blur(darkness_of(_grey_of((plane,), 2 * factor)), (3, 3)) for plane in colour)
    tint = np.maximum(green - (red + blue) / 2, (red - blue) / 2) - FAINTEST_TINT
    gain = MOST_DEEPENED * (tint / (STRONG_TINT * np.maximum(green, 0.05))).clip(0, 1)
    return grey * (1 - darkness_of(grey).clip(0, 0.25)) ** cv2.resize(gain, grey.shape[::-1])


def _cores(grey: Floats, width: float) -> Mask:
    """The network learned from visible light. In infrared a lens is soft, and a halo would pass for ink."""
    side = round(CORE_STROKES * width) | 1
    grey, brush = cv2.blur(grey, (3, 3)), np.ones((side, side), np.uint8)
    darkest, blank = cv2.erode(grey, brush), cv2.blur(cv2.dilate(grey, brush), (side, side))
    return grey < darkest + CORE * (blank - darkest)


def stroke_width(ink: Mask) -> float:
    """Return the mean width of some of a mask's strokes, in pixels: twice their area over their outline."""
    outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    # Counted along rows and columns, an outline that runs every way is 4 / pi of its true length.
    return 2 * np.count_nonzero(ink) / max(outline * np.pi / 4, 1)


def preview(stack: Stack, *, is_part: bool = False) -> Preview:
    """Look at a capture, or at a part of one. No leaf is sought in a part, nor if a person has drawn it."""
    exposures, step, greys, inside = _glance(stack)
    chosen = _choose(greys, inside)
    clearest = exposures[chosen[0]]
    if not (is_part or stack.leaf):
        inside &= find_sheet([_grey_of((plane,), step) for plane in clearest])
    width = _stroke_width(clearest, greys[chosen[0]], inside, step)
    return Preview(tuple(exposures[at] for at in chosen), width, inside)


def clearest_exposure(stack: Stack) -> int:
    """Return the number of the exposure that shows the writing best."""
    exposures, _, greys, inside = _glance(stack)
    return exposures[_choose(greys, inside)[0]][0].exposure


def _glance(stack: Stack) -> tuple[list[Exposure], int, list[Floats], Mask]:
    """Return the exposures, a reduction, each in grey so reduced, and what is not backing there."""
    exposures = [
        _exposure(stack, number) for number in dict.fromkeys(plane.exposure for plane in stack.planes)
    ]
    step = max(1, math.isqrt(stack.width * stack.height // PREVIEW_PIXELS))
    greys = [_grey_of(exposure, step) for exposure in exposures]
    inside = off_backing(greys)
    if stack.leaf:
        inside &= Region("", "", stack.leaf.scaled(1 / step, 1 / step)).mask(Box(0, 0, *inside.shape[::-1]))
    return exposures, step, greys, inside


def _exposure(stack: Stack, number: int) -> Exposure:
    return tuple(plane for plane in stack.planes if plane.exposure == number)


def _grey_of(exposure: Exposure, factor: float) -> Floats:
    """Return the mean of the channels, from 0 to 1 and so many times smaller."""
    size = [max(1, round(side / factor)) for side in exposure[0].pixels.shape[::-1]]
    grey = np.zeros(size[::-1], np.float32)
    for plane in exposure:
        grey += cv2.resize(plane.pixels, size, interpolation=cv2.INTER_AREA)
    grey /= len(exposure) * exposure[0].full_scale
    return grey


def _as_bright_as_paper(grey: Floats, inside: Mask) -> Floats:
    values = grey[::3, ::3][inside[::3, ::3]]
    usual = float(np.percentile(values, 70)) if values.size else 0
    return grey * np.float32(PAPER / usual) if usual > BLACK else np.ones_like(grey)


def _choose(greys: Sequence[Floats], inside: Mask) -> list[int]:
    """Take the clearest, and then whichever clear one adds most: no one band need show every ink."""
    if len(greys) == 1:
        return [0]
    reliefs = [_Relief.of(grey, inside) for grey in greys]
    best = max(range(len(reliefs)), key=lambda at: reliefs[at].clarity * math.sqrt(reliefs[at].depth))
    deep = reliefs[best].depth / 4
    marks = {
        at: relief.darkness > relief.blank + max(deep, MIN_CLARITY * relief.grain)
        for at, relief in enumerate(reliefs)
        if at == best or relief.clarity >= MIN_CLARITY
    }
    chosen, found = [best], marks.pop(best)
    while marks and len(chosen) < MAX_EXPOSURES:
        elsewhere = ~grown(found, 2)
        gains = {at: np.count_nonzero(mask & elsewhere) for at, mask in marks.items()}
        most = max(gains, key=gains.__getitem__)
        if gains[most] <= MIN_GAIN * np.count_nonzero(found):
            break
        chosen.append(most)
        found |= marks.pop(most)
    return chosen


def _stroke_width(exposure: Exposure, grey: Floats, inside: Mask, step: int) -> float:
    """Measure in the preview and, if the strokes are too thin or too wide there, again at a better size."""
    ink = (read_strokes(_as_bright_as_paper(grey, inside)) > 0) & inside
    width, factor = stroke_width(ink), float(step)
    if not ink.any():
        return float(step)
    y, x = np.unravel_index(
        cv2.blur(ink.astype(np.float32), (WINDOW // 2,) * 2, borderType=cv2.BORDER_CONSTANT).argmax(),
        ink.shape,
    )
    for _ in range(2):
        if width <= WIDEST and (width >= THINNEST or factor == 1):
            break
        before, factor = width * factor, max(1, factor * width / ((THINNEST + WIDEST) / 2))
        reach = WINDOW / 2 * factor / step
        window = Box(int(x), int(y), 1, 1).grown(reach, reach).intersection(Box(0, 0, *ink.shape[::-1]))
        close = _grey_of(tuple(plane.crop(window.scaled(step, step)) for plane in exposure), factor)
        within = _resized(inside[window.slices], close.shape)
        width = (
            stroke_width((read_strokes(_as_bright_as_paper(close, within)) > 0) & within) or before / factor
        )
    return width * factor


def _resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return cv2.resize(mask.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
