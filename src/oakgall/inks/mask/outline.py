"""Tell the leaf or fragment from what it lies on: a black or white backing, and repair tissue."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from oakgall.imaging.shapes import grown, opened, touching_border
from oakgall.records.arrays import Floats, Mask

# Shares of the support's brightness. At 924 nm the backing of the Dead Sea Scrolls measures 0.08 to 0.2.
DARKEST_SUPPORT = 0.3
BACKING_TOLERANCE = 0.1  # of the way from the backing to the support; their ink starts at about 0.1
LEAST_BORDER = 0.2  # share of the image's border that a backing covers; strokes cut by a crop cover less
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
    if _border_share(black) >= LEAST_BORDER:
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
    if _border_share(opened(white, reach // 2)) >= LEAST_BORDER and _is_fragment(grey, ~white, reach):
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
