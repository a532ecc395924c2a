"""Part an ornament into homogeneous areas, textures and outlines.

The paper names these layers and leaves their making to another, so this is a reconstruction.
"""

import cv2
import numpy as np

from oakgall.ornaments.lettrine.axes import find_axes
from oakgall.ornaments.matching.picture import blurred, resized
from oakgall.records.arrays import Floats, Grey, Mask
from oakgall.records.lettrine import Layer, LayerKind

# px. A component that breaks at one size holds at another: benchmarks/methods.py measures the gain.
SIZES = (64, 96, 128, 160)
FLAT = 0.5  # of the picture's mean gradient; an area with less is homogeneous
HATCHING_SIZE = 320  # px; at 256 the hatching of a full-page woodcut was missed
PARALLEL = 0.35  # the share of the fine gradients that run one way, above which they are hatching
HATCHING_WIDTH = 13  # px; more than a single line covers
RIDGE = 0.5  # of the curvature round about; a stroke's spine has more
DIRECTIONS = 4  # so that quarter turns and mirroring only exchange them
LEAST_CONTRAST = 8  # grey levels; keeps the grain of blank paper from being stretched into ink


def find_layers(grey: Grey) -> list[Layer]:
    """Return the three layers at each of the sizes, smallest first."""
    hatching = _hatching(grey)
    return [layer for size in SIZES for layer in _layers_at(grey, hatching, size)]


def _layers_at(grey: Grey, hatching: Grey, size: int) -> list[Layer]:
    smooth = blurred(resized(grey, size).astype(np.float32), 1.0)
    ink, paper = np.percentile(smooth, (3, 95)).tolist()
    tone = (smooth - ink) / max(paper - ink, LEAST_CONTRAST)
    hatched = cv2.resize(hatching, tone.shape[::-1], interpolation=cv2.INTER_AREA) > 127
    flat = _flat(tone)
    strokes = _strokes(tone)
    parts = (
        (LayerKind.HOMOGENEOUS, flat & ~hatched, [tone < 0.5, tone >= 0.5]),
        (LayerKind.TEXTURE, hatched, strokes),
        (LayerKind.OUTLINE, ~flat & ~hatched, strokes),
    )
    return [Layer(kind, size, area, find_axes(area & one for one in masks)) for kind, area, masks in parts]


def _hatching(grey: Grey) -> Grey:
    """Return 255 where several fine lines run side by side, and 0 elsewhere."""
    image = resized(grey, HATCHING_SIZE).astype(np.float32)
    dx, dy = _gradients(blurred(image, 0.6) - blurred(image, 1.5))
    energy = blurred(dx * dx + dy * dy, 1.2)
    # Faint lines count like strong ones, but the paper's grain does not.
    energy += 0.15 * energy.mean() + 1e-3
    along, across = (blurred(term / energy, 2.5) for term in (dx * dx - dy * dy, 2 * dx * dy))
    parallel = (np.hypot(along, across) > PARALLEL).astype(np.uint8) * 255
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (HATCHING_WIDTH, HATCHING_WIDTH))
    return cv2.morphologyEx(parallel, cv2.MORPH_OPEN, disc)


def _flat(tone: Floats) -> Mask:
    dx, dy = _gradients(tone)
    gradient = np.sqrt(blurred(dx * dx + dy * dy, 1.2))
    return gradient <= FLAT * gradient.mean() + 1e-3


def _gradients(image: Floats) -> tuple[Floats, Floats]:
    return cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)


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
