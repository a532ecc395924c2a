"""Cut the strokes out of a flattened image, at the grey of their own edges.

Ink has sharp edges, and stains and show-through have soft ones (Su, Lu and Tan, 2013). The constants were
chosen on 15 DIBCO images and 6 Dead Sea Scroll fragments: benchmarks/masks.py.
"""

import math

import cv2
import numpy as np

from oakgall.imaging.shapes import grown, shrunk
from oakgall.imaging.thresholds import otsu
from oakgall.inks.mask.relief import Relief, sample
from oakgall.records.arrays import Floats, Mask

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
