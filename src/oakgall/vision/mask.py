"""The ink mask: outline the object, choose the bands, flatten them, and cut out the strokes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.morphology import grown, opened, otsu, shrunk, touching_border
from oakgall.vision.stack import Plane, Stack

# -- Tell the leaf or fragment from what it lies on: a black or white backing, and repair tissue.

# Shares of the support's brightness. At 924 nm the backing of the Dead Sea Scrolls measures 0.08 to 0.2.
DARKEST_SUPPORT = 0.3
BACKING_TOLERANCE = 0.1  # of the way from the backing to the support; their ink starts at about 0.1
MIN_BORDER = 0.2  # share of the image's border that a backing covers; strokes cut by a crop cover less
# Dark grey cloth is below the first share of the support. So are a stain and a dim corner, but they do not
# surround the object, nor end so abruptly that they make up most of what is below the second.
GREY_BACKING, GREY_BORDER, ABRUPT = (0.5, 0.65), 0.5, 0.75
NARROWEST_BACKING = 25  # pixels, or a sixteenth of the image if that is more
# Tissue is 3 to 7 times as bright as scroll parchment at 445 nm, and darker than it at 924 nm.
TISSUE_RATIO = 2.0
TISSUE_BRIGHTNESS = 1.5
WHITE = 0.98  # of full scale
PALEST_ON_WHITE = 0.75  # of full scale: a paler object is paper with burnt-out highlights
SMALLEST_HOLE = 2  # radius in pixels of tissue that shows through the fragment; less is a glint
RIM = 5  # pixels of shadow and fraying at the edge, which are left out too


def outline(greys: Sequence[Floats]) -> Mask:
    """Return the pixels of the object, given its exposures as greys from 0 to 1."""
    greys = [cv2.blur(grey, (5, 5)) for grey in greys]
    levels = [np.percentile(grey[::3, ::3], (3, 75)) for grey in greys]
    clearest = max(range(len(greys)), key=lambda at: levels[at][1] / max(levels[at][0], 1e-4))
    grey, support = greys[clearest], float(levels[clearest][1])
    reach = round(max(NARROWEST_BACKING, math.sqrt(grey.size) / 16) / 2)

    black = touching_border(opened(grey < DARKEST_SUPPORT * support, reach))
    if _border_share(black) >= MIN_BORDER:
        level = float(np.median(grey[black]))
        around = black | touching_border(grey < level + BACKING_TOLERANCE * (support - level))
        bare = ~around & (grey > 2 * DARKEST_SUPPORT * support)
        tissue = np.zeros(grey.shape, bool)
        for other in greys:
            if other is not grey and bare.any():
                tissue |= _tissue(grey, other, bare)
        foreign = touching_border(around | tissue) | opened(tissue, SMALLEST_HOLE)
        return ~grown(~opened(~foreign, RIM - 1), RIM)

    dim, dimmish = (touching_border(opened(grey < share * support, reach // 2)) for share in GREY_BACKING)
    if _border_share(dim) >= GREY_BORDER and dim.sum() > ABRUPT * dimmish.sum():
        return ~grown(dim, RIM)

    white = grey >= WHITE
    if _border_share(opened(white, reach // 2)) >= MIN_BORDER and _is_fragment(grey, ~white, reach):
        return ~grown(white, RIM - 2)
    return np.ones(grey.shape, bool)


def _border_share(mask: Mask) -> float:
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())


def _tissue(grey: Floats, other: Floats, bare: Mask) -> Mask:
    """Return what is far brighter than the support in the `other` band, and not in this one."""
    here, there = (band / max(float(np.median(band[bare])), 1e-4) for band in (grey, other))
    return (there > TISSUE_RATIO * here) & (there > TISSUE_BRIGHTNESS)


def _is_fragment(grey: Floats, marked: Mask, reach: int) -> bool:
    """Say whether what is not white is one broad thing, and not writing on white paper."""
    broad = opened(marked, reach)
    return bool(broad.sum() > marked.sum() / 2 and np.median(grey[broad]) < PALEST_ON_WHITE)


# -- Divide an image by its own blank support, which removes uneven light and broad stains.

CLOSING_STROKES = 3.5  # what is darker than its surroundings over more stroke widths is a stain
SMALLEST_CLOSING = 15  # pixels
FIRST_CLOSING = 41  # pixels, or a sixteenth of the image, while the stroke width is unknown
SAMPLE_PIXELS = 100_000  # enough for a percentile
BRIGHT_DEVIATIONS = 1.15  # of normal noise, between its 55th and 90th percentiles
SMOOTHEST = 0.004  # the least grain: one step of an 8-bit image


@dataclass(frozen=True, slots=True, eq=False)
class Relief:
    """An image as shares of its support: about 1 where blank, and 0 for black."""

    flat: Floats
    blank: float  # the usual value of the support
    grain: float  # its deviation
    depth: float  # how far below it the darkest marks lie

    @classmethod
    def of(cls, flat: Floats, inside: Mask) -> "Relief":
        # The grain is read from the bright side, where there is neither ink nor show-through.
        darkest, blank, bright = np.percentile(sample(flat, inside), (0.3, 55, 90))
        return cls(
            flat,
            float(blank),
            max(float(bright - blank) / BRIGHT_DEVIATIONS, SMOOTHEST),
            float(blank - darkest),
        )

    @property
    def clarity(self) -> float:
        return self.depth / self.grain


def sample(image: Floats, inside: Mask) -> Floats:
    """Return an even sample of the values inside the object."""
    step = max(1, math.isqrt(image.size // SAMPLE_PIXELS))
    values = image[::step, ::step][inside[::step, ::step]]
    return values if values.size else image[::step, ::step].ravel()


def roughly_flattened(grey: Floats, inside: Mask) -> Floats:
    """Flatten while the width of the strokes is unknown, with a closing wider than any pen."""
    side = round(max(FIRST_CLOSING, math.sqrt(grey.size) / 16))
    # Carried on beyond the image, a shadow along its edge is broad, and is not taken for a stroke.
    wider, within = np.pad(grey, side, "edge"), np.pad(inside, side, "edge")
    return _divided(wider, within, side, 1.0)[side:-side, side:-side]


def flattened(grey: Floats, inside: Mask, stroke_width: float) -> Floats:
    side = max(SMALLEST_CLOSING, CLOSING_STROKES * stroke_width)
    return _divided(grey, inside, side, max(0.8, stroke_width / 10))


def _divided(grey: Floats, inside: Mask, side: float, blur: float) -> Floats:
    """Divide by a closing, which fills in every mark that is narrower than `side`."""
    brush = np.ones((int(side) | 1,) * 2, np.uint8)
    support = cv2.GaussianBlur(grey, (0, 0), blur)
    whole = bool(inside.all())
    if whole:
        support = cv2.dilate(support, brush)
    else:
        support = cv2.dilate(support * inside, brush)
        support[~grown(inside, 1)] = 1  # so that a letter cut by the edge is filled in from one side
    support = np.maximum(cv2.erode(support, brush), 1e-4, out=support)
    flat: Floats = np.minimum(np.divide(grey, support, out=support), 1, out=support)
    if not whole:
        flat[~inside] = np.median(sample(flat, inside))
    return flat


def measure_stroke_width(flat: Floats, inside: Mask) -> float:
    """Return the usual width in pixels of the clear marks. Dark ones count most, so cracks count little."""
    relief = Relief.of(cv2.GaussianBlur(flat, (0, 0), 1), inside)
    marks = otsu(relief.flat)
    clear = marks & (relief.flat < relief.blank - 4 * relief.grain)
    marks = clear if clear.any() else marks
    if not marks.any():
        return 1.0
    radii = cv2.distanceTransform(marks.view(np.uint8), cv2.DIST_L2, 3)
    spine = marks & (radii >= cv2.dilate(radii, np.ones((3, 3), np.uint8)))
    weights = radii[spine] * (1.001 - relief.flat[spine]) ** 2
    return 2 * float(np.quantile(radii[spine], 0.5, weights=weights, method="inverted_cdf")) - 0.5


# -- Choose the exposures in which the writing shows best, from a sample of their pixels.

Exposure: TypeAlias = tuple[Plane, ...]  # one band, or the three channels of a colour image

PREVIEW_PIXELS = 700_000  # to this or up to four times as many, every n-th row and column is kept
MAX_EXPOSURES = 3  # each one more adds its noise and its blur
MIN_CLARITY = 7.0  # grains; scroll parchment at 445 nm, where nothing can be read, measures up to 6
MIN_GAIN = 0.005  # the writing that a further exposure must add, as a share of what is already found
WINDOWS, WINDOW = 9, 256  # how many close looks measure the strokes of a large capture, and their side
CLOSE_WIDTH = 12  # pixels that the preview's stroke width spans in them, at least


@dataclass(frozen=True, slots=True, eq=False)
class Preview:
    """What a first look at a capture settles."""

    exposures: tuple[Exposure, ...]  # the clearest first
    stroke_width: float  # in the capture's pixels
    inside: Mask  # the object without its backing, at the preview's size

    def inside_at(self, shape: tuple[int, ...]) -> Mask:
        return _resized(self.inside, shape)

    def of_reduced(self, small: Stack, factor: int) -> "Preview":
        """Return the same findings for a copy of the capture that is `factor` times smaller."""
        exposures = tuple(_exposure(small, exposure[0].exposure) for exposure in self.exposures)
        return Preview(exposures, self.stroke_width / factor, self.inside)


def preview(stack: Stack) -> Preview:
    exposures = [
        _exposure(stack, exposure) for exposure in dict.fromkeys(plane.exposure for plane in stack.planes)
    ]
    step = max(1, math.isqrt(stack.width * stack.height // PREVIEW_PIXELS))
    greys = [grey_of(exposure, step) for exposure in exposures]
    inside = outline(greys)
    chosen = [0]
    if len(greys) > 1:
        chosen = _choose([Relief.of(roughly_flattened(grey, inside), inside) for grey in greys])
    width = _stroke_width(exposures[chosen[0]], inside, step)
    return Preview(tuple(exposures[at] for at in chosen), width, inside)


def grey_of(exposure: Exposure, step: int = 1) -> Floats:
    """Return the mean of the channels, from 0 to 1, at every `step`-th pixel."""
    grey = exposure[0].pixels[::step, ::step].astype(np.float32)
    for plane in exposure[1:]:
        grey += plane.pixels[::step, ::step]
    grey /= len(exposure) * exposure[0].full_scale
    return grey


def _exposure(stack: Stack, number: int) -> Exposure:
    return tuple(plane for plane in stack.planes if plane.exposure == number)


def _choose(reliefs: list[Relief]) -> list[int]:
    """Take the clearest, and then whichever clear one adds most: no one band need show every ink."""
    best = max(range(len(reliefs)), key=lambda at: reliefs[at].clarity * math.sqrt(reliefs[at].depth))
    deep = reliefs[best].depth / 4
    marks = {
        at: relief.flat < relief.blank - max(deep, MIN_CLARITY * relief.grain)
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


def _stroke_width(exposure: Exposure, inside: Mask, step: int) -> float:
    """Measure roughly in the preview, and then closely, with a closing that passes over stains."""
    flat = roughly_flattened(grey_of(exposure, step), inside)
    width = measure_stroke_width(flat, inside)
    if step == 1:
        return measure_stroke_width(flattened(grey_of(exposure), inside, width), inside)
    # Small writing runs together in a preview, so it is looked at through windows, spread as the ink is.
    rows, columns = np.nonzero(otsu(flat) & inside)
    if not rows.size:
        return width * step
    finer = max(1, int(width * step / CLOSE_WIDTH))
    side = max(1, WINDOW * finer // step)
    widths = []
    for at in np.linspace(0, rows.size, WINDOWS + 2).astype(int)[1:-1]:
        window = Box(max(0, int(columns[at]) - side // 2), max(0, int(rows[at]) - side // 2), side, side)
        grey = grey_of(tuple(plane.crop(window.scaled(step, step)) for plane in exposure), finer)
        within = _resized(inside[window.slices], grey.shape)
        widths.append(measure_stroke_width(flattened(grey, within, width * step / finer), within))
    return finer * float(np.median(widths))


def _resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return cv2.resize(mask.view(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)


# -- Cut the strokes out of a flattened image, at the grey of their own edges.
# Ink has sharp edges, and stains and show-through have soft ones (Su, Lu and Tan, 2013). The constants were
# chosen on 15 DIBCO images and 6 Dead Sea Scroll fragments: benchmarks/masks.py.

# An edge is as steep as this share of the steepest near it, so that pale writing is found where it stands
# alone, and show-through is not found between dark lines.
EDGE_SHARE = 0.45
EDGE_REACH = 6  # stroke widths
EDGE_RANGE = (0.8, 1.5)  # the least and most that is asked, in Otsu's thresholds of all slopes
EDGE_NOISE = 3.0  # and never less than this many median slopes
SOFTEST_EDGE = 0.06  # in Sobel's units, 8 to a slope. Synthetic grime measured 0.04, and a faint stamp 0.29
WEAK_EDGE = 0.7  # of what is asked, for an edge that continues a strong one
WINDOW_STROKES = 2.5  # the edges within so many stroke widths set a pixel's threshold
# The threshold moves from the edges' grey towards the support by this share for strokes 4 pixels wide,
# whose blur belongs to them, and by so much less for each doubling of the width.
TOWARDS_SUPPORT, LESS_PER_DOUBLING = 0.36, 0.25
PIXEL_GRAINS, PIXEL_DEPTH = 3.0, 0.4  # a pixel of ink lies so many grains below the support, or so deep
MARK_GRAINS, MARK_DEPTH = 8.0, 0.52  # and likewise the darkest pixel of a mark
FAINTEST_MARK = 0.05  # share of the support; a faint stamp measured 0.06
FAINTEST_SHARE = 0.3  # of the usual mark's depth
SHARP_RIM = 0.65  # share of a mark's rim that is edge
SPECK_PIXELS, SPECK_STROKES = 6, 0.5  # a mark is larger than both; the second is in square stroke widths
_SLOPE_UNITS = 100  # Canny takes whole numbers


def find_strokes(relief: Relief, inside: Mask, width: float) -> Mask:
    """Return the ink, given the usual `width` of a stroke in pixels."""
    blur = max(0.8, width / 7)
    smooth = cv2.GaussianBlur(relief.flat, (0, 0), blur)
    edges = _edges(smooth, inside, width)
    flat = cv2.GaussianBlur(relief.flat, (0, 0), 0.7 * blur) if width > 8 else relief.flat
    ink = inside & (flat < _threshold(relief, smooth, edges, width))
    return _true_marks(ink, relief, smooth, edges, width)


def _edges(smooth: Floats, inside: Mask, width: float) -> Mask:
    across, down = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    slope = cv2.magnitude(across, down)
    slopes = sample(slope, inside)[None]
    usual = float(slopes[otsu(slopes)].max(initial=0))
    least = max(EDGE_RANGE[0] * usual, EDGE_NOISE * float(np.median(slopes)), SOFTEST_EDGE)

    step = max(1, int(width / 2))
    side = round(2 * EDGE_REACH * width / step) | 1
    steepest = cv2.blur(cv2.dilate(slope[::step, ::step], np.ones((side, side), np.uint8)), (side, side))
    asked = np.clip(EDGE_SHARE * steepest, least, max(least, EDGE_RANGE[1] * usual))
    scale = cv2.resize(_SLOPE_UNITS / asked, slope.shape[::-1], dst=slope)
    across, down = (cv2.multiply(part, scale, dtype=cv2.CV_16S) for part in (across, down))
    return cv2.Canny(across, down, WEAK_EDGE * _SLOPE_UNITS, _SLOPE_UNITS, L2gradient=True) > 0


def _threshold(relief: Relief, smooth: Floats, edges: Mask, width: float) -> Floats:
    """Return the grey below which each pixel is ink: 0 where no edge is near."""
    side = int(max(7, WINDOW_STROKES * width)) | 1
    count = cv2.boxFilter(edges.view(np.uint8), cv2.CV_32F, (side, side), normalize=False)
    grey: Floats = cv2.boxFilter(smooth * edges, -1, (side, side), normalize=False)
    grey *= count > 0.7 * side
    near = grey > 0
    grey /= np.maximum(count, 1, out=count)
    towards = max(-0.3, TOWARDS_SUPPORT - LESS_PER_DOUBLING * math.log2(max(width, 4) / 4))
    grey *= 1 - towards
    grey += towards * relief.blank
    np.minimum(grey, relief.blank - min(PIXEL_GRAINS * relief.grain, PIXEL_DEPTH), out=grey)
    grey *= near
    return grey


def _true_marks(ink: Mask, relief: Relief, smooth: Floats, edges: Mask, width: float) -> Mask:
    """Drop the marks that are specks, or soft, or no darker than the grain of the support."""
    if not ink.any():
        return ink
    count, marks = cv2.connectedComponents(ink.view(np.uint8))
    owners = marks[ink]
    depths = np.zeros(count, np.float32)
    np.maximum.at(depths, owners, relief.blank - smooth[ink])
    faintest = max(FAINTEST_MARK, FAINTEST_SHARE * float(np.median(depths[owners])))
    rim = ink & ~shrunk(ink, 1)
    sharp = rim & grown(edges, max(1, int(width / 5)))
    kept = depths > max(faintest, min(MARK_GRAINS * relief.grain, MARK_DEPTH))
    kept &= np.bincount(owners, minlength=count) >= max(SPECK_PIXELS, SPECK_STROKES * min(width, 12) ** 2)
    kept &= np.bincount(marks[sharp], minlength=count) >= SHARP_RIM * np.bincount(marks[rim], minlength=count)
    ink[ink] = kept[owners]
    return ink


# -- The one mask: the strokes of a capture, and the blank support beside them.

RIM_PIXELS, RIM_STROKES = 2, 0.35  # around a stroke, the wider of these is neither ink nor blank support
BLEMISH_GRAINS, BLEMISH_DEPTH = 4.0, 0.08  # darker than both, a pixel is a crack or a missed stroke


@dataclass(frozen=True, slots=True, eq=False)
class Writing:
    """Where a capture is written on. Some pixels are neither ink nor support: rims, blemishes, backing."""

    ink: Mask = field(repr=False)
    support: Mask = field(repr=False)  # blank, and fit to be measured
    stroke_width: float  # pixels
    planes: tuple[Plane, ...]  # those in which the strokes were found, the clearest first
    flat: Floats = field(repr=False)  # their darkest, as a share of the support: about 1 where blank


def find_writing(stack: Stack, seen: Preview | None = None) -> Writing:
    """Find the strokes of a whole capture or of a crop, in the bands that show them best."""
    seen = seen or preview(stack)
    width, inside = seen.stroke_width, seen.inside_at((stack.height, stack.width))
    flat = flattened(grey_of(seen.exposures[0]), inside, width)
    for exposure in seen.exposures[1:]:
        np.minimum(flat, flattened(grey_of(exposure), inside, width), out=flat)
    relief = Relief.of(flat, inside)
    ink = find_strokes(relief, inside, width)

    blemished = cv2.blur(flat, (3, 3)) < relief.blank - max(BLEMISH_GRAINS * relief.grain, BLEMISH_DEPTH)
    support = inside & ~blemished & ~grown(ink, max(RIM_PIXELS, round(RIM_STROKES * width)))
    planes = tuple(plane for exposure in seen.exposures for plane in exposure)
    return Writing(ink, support, width, planes, flat)


def stroke_width(ink: Mask) -> float:
    """Return the mean width of some of a mask's strokes, in pixels: twice their area over their outline."""
    outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    # Counted along rows and columns, an outline that runs every way is 4 / pi of its true length.
    return 2 * np.count_nonzero(ink) / max(outline * np.pi / 4, 1)
