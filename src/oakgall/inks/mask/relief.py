"""Divide an image by its own blank support, which removes uneven light and broad stains."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from oakgall.imaging.shapes import grown
from oakgall.imaging.thresholds import otsu
from oakgall.records.arrays import Floats, Mask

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
