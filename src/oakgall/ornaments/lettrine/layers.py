"""Part an ornament into homogeneous areas, textures and outlines.

The paper names these layers and leaves their making to another, so this is a reconstruction.
"""

import cv2
import numpy as np

from oakgall.ornaments.lettrine.axes import find_axes
from oakgall.ornaments.matching.picture import blurred, resized
from oakgall.records.arrays import Floats, Grey, Mask
from oakgall.records.lettrine import Layer, LayerKind

# px. A component that breaks at one size holds at another: with 128 alone, pgh's mAP was 0.1 lower.
SIZES = (64, 96, 128, 160)
FLAT = 0.5  # of the picture's mean gradient; an area with less is homogeneous
PARALLEL = 0.6  # the coherence of the gradients, from 0 to 1, above which strokes are hatching
RIDGE = 0.5  # of the curvature round about; a stroke's spine has more
DIRECTIONS = 4  # so that quarter turns and mirroring only exchange them
LEAST_CONTRAST = 8  # grey levels; keeps the grain of blank paper from being stretched into ink


def find_layers(grey: Grey) -> list[Layer]:
    """Return the three layers at each of the sizes, smallest first."""
    return [layer for size in SIZES for layer in layers_at(grey, size)]


def layers_at(grey: Grey, size: int) -> list[Layer]:
    smooth = blurred(resized(grey, size).astype(np.float32), 1.0)
    ink, paper = np.percentile(smooth, (3, 95)).tolist()
    tone = (smooth - ink) / max(paper - ink, LEAST_CONTRAST)
    flat, parallel = _flat_and_parallel(tone)
    strokes = _strokes(tone)
    parts = (
        (LayerKind.HOMOGENEOUS, flat, [tone < 0.5, tone >= 0.5]),
        (LayerKind.TEXTURE, ~flat & parallel, strokes),
        (LayerKind.OUTLINE, ~flat & ~parallel, strokes),
    )
    return [Layer(kind, size, area, find_axes(area & one for one in masks)) for kind, area, masks in parts]


def _flat_and_parallel(tone: Floats) -> tuple[Mask, Mask]:
    """Return where the tone hardly changes, and where it changes in one direction only."""
    dx, dy = cv2.Sobel(tone, -1, 1, 0), cv2.Sobel(tone, -1, 0, 1)
    gradient = np.sqrt(blurred(dx * dx + dy * dy, 1.2))
    xx, yy, xy = (blurred(product, 3) for product in (dx * dx, dy * dy, dx * dy))
    return gradient <= FLAT * gradient.mean() + 1e-3, np.hypot(xx - yy, 2 * xy) > PARALLEL * (xx + yy)


def _strokes(tone: Floats) -> list[Mask]:
    """Return the spines of the dark strokes and of the light ones, with a mask for each direction.

    A woodcut's lines all touch, so plain components are few, and one blot joins them. Parted where they
    turn, they are many and nearly straight, and a spine stays in place as its stroke thickens.
    """
    xx, yy, xy = cv2.Sobel(tone, -1, 2, 0), cv2.Sobel(tone, -1, 0, 2), cv2.Sobel(tone, -1, 1, 1)
    curvature = xx + yy
    sign = np.sign(curvature)
    doubled_angle = np.arctan2(2 * xy * sign, (xx - yy) * sign)
    direction = np.rint(doubled_angle * DIRECTIONS / (2 * np.pi)).astype(int) % DIRECTIONS
    least = RIDGE * np.sqrt(blurred(curvature * curvature, 4))
    spines = (curvature > least, curvature < -least)
    return [spine & (direction == one) for spine in spines for one in range(DIRECTIONS)]
