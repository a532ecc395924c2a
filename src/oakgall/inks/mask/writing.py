"""The one mask: the strokes of a capture, and the blank support beside them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from oakgall.imaging.shapes import grown
from oakgall.inks.mask.bands import Preview, grey_of, preview
from oakgall.inks.mask.relief import Relief, flattened
from oakgall.inks.mask.strokes import find_strokes
from oakgall.inks.stack import Plane, Stack
from oakgall.records.arrays import Floats, Mask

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
