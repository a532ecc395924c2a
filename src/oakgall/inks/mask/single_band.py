"""Find the strokes in an image of writing, and measure how well they show."""

from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.imaging.illumination import flatten
from oakgall.imaging.thresholds import otsu, sauvola
from oakgall.records.arrays import Array, Floats, Mask

DARKEST_PERCENTILE = 1  # of all pixels: this grey is taken for solid ink
WINDOW_STROKES = 6  # the threshold's window, in stroke widths
SMALLEST_WINDOW = 15  # pixels
SPECK_PIXELS = 6  # a mark with fewer is noise
RIM_PIXELS = 2  # around a stroke, neither ink nor blank support

# Blank parchment that the threshold had split measured a clarity of up to 3.3. The faintest real
# marks measured 4.9 (pencil at 1000 nm), and a contrast of 0.06 (a stamp).
LEAST_CONTRAST = 0.05
LEAST_CLARITY = 4.0


@dataclass(frozen=True, slots=True)
class Visibility:
    """How well strokes stand out from the support in one band."""

    contrast: float  # 1 - ink / support
    clarity: float  # the contrast, in deviations of the blank support

    @property
    def shows(self) -> bool:
        return self.contrast >= LEAST_CONTRAST and self.clarity >= LEAST_CLARITY


def ink_mask(grey: Array) -> Mask:
    """Return the strokes, by Sauvola's threshold on the evenly lit image.

    The greys are first stretched to put the darkest ink at 0, so that pale writing is found like black.
    """
    flat = flatten(grey, np.ones(grey.shape, bool))
    darkest = float(np.percentile(flat, DARKEST_PERCENTILE))
    if darkest > 1 - LEAST_CONTRAST:
        return np.zeros(grey.shape, bool)
    stretched = np.maximum((flat - darkest) / (1 - darkest), 0)
    window = max(SMALLEST_WINDOW, round(WINDOW_STROKES * stroke_width(otsu(flat)))) | 1
    _, marks, statistics, _ = cv2.connectedComponentsWithStats(sauvola(stretched, window).view(np.uint8))
    kept = statistics[:, cv2.CC_STAT_AREA] >= SPECK_PIXELS
    kept[0] = False
    return kept[marks]


def stroke_width(ink: Mask) -> float:
    """Return the mean width of the strokes in pixels: twice their area over their outline."""
    outline = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    # Counted along rows and columns, an outline that runs every way is 4 / pi of its true length.
    return 2 * np.count_nonzero(ink) / max(outline * np.pi / 4, 1)


def blank_support(ink: Mask) -> Mask:
    """Return the pixels that lie clear of every stroke and its blurred rim."""
    return cv2.dilate(ink.view(np.uint8), np.ones((2 * RIM_PIXELS + 1,) * 2, np.uint8)) == 0


def visibility(flat: Floats, ink: Mask, support: Mask) -> Visibility:
    """Measure the strokes `ink`, which may have been found in another band, in an evenly lit band."""
    if not ink.any() or not support.any():
        return Visibility(0.0, 0.0)
    blank = flat[support]
    contrast = float(blank.mean() - flat[ink].mean())
    # Not a robust deviation: in a band that is out of register, strokes fall on the support and must count.
    return Visibility(contrast, contrast / max(float(blank.std()), 1e-3))
