"""Part an ornament into homogeneous areas, textures and outlines, and find each component's inertia axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from oakgall.vision.arrays import Floats, Grey, Mask
from oakgall.vision.matching.picture import blurred, resized


class LayerKind(StrEnum):
    HOMOGENEOUS = "homogeneous"
    TEXTURE = "texture"
    OUTLINE = "outline"


@dataclass(frozen=True, slots=True, eq=False)
class Axes:
    """The principal inertia axes of components, one a row, in pixels from the top left corner."""

    centres: Floats  # x, y
    directions: Floats  # unit vectors
    lengths: Floats
    elongations: Floats  # 0 for a round component, whose direction means nothing, and near 1 for a line

    def __len__(self) -> int:
        return len(self.lengths)


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """One kind of marking in an ornament that has been brought to one size."""

    kind: LayerKind
    size: int  # px; the square root of the picture's area
    area: Mask
    axes: Axes


# -- Part an ornament into homogeneous areas, textures and outlines.
# The paper names these layers and leaves their making to another, so this is a reconstruction.

# px. A component that breaks at one size holds at another: benchmarks/methods.py measures the gain.
SIZES = (64, 96, 128, 160)
FLAT = 0.5  # of the picture's mean gradient; an area with less is homogeneous
HATCHING_SIZE = 320  # px; at 256 the hatching of a full-page woodcut was missed
PARALLEL = 0.35  # the share of the fine gradients that run one way, above which they are hatching
HATCHING_WIDTH = 13  # px; more than a single line covers
RIDGE = 0.5  # of the curvature round about; a stroke's spine has more
DIRECTIONS = 4  # so that quarter turns and mirroring only exchange them
MIN_CONTRAST = 8  # grey levels; keeps the grain of blank paper from being stretched into ink


def find_layers(grey: Grey) -> list[Layer]:
    """Return the three layers at each of the sizes, smallest first."""
    hatching = _hatching(grey)
    return [layer for size in SIZES for layer in _layers_at(grey, hatching, size)]


def _layers_at(grey: Grey, hatching: Grey, size: int) -> list[Layer]:
    smooth = blurred(resized(grey, size).astype(np.float32), 1.0)
    ink, paper = np.percentile(smooth, (3, 95)).tolist()
    tone = (smooth - ink) / max(paper - ink, MIN_CONTRAST)
    hatched = cv2.resize(hatching, tone.shape[::-1], interpolation=cv2.INTER_AREA) > 127
    flat = _flat(tone)
    strokes = _strokes(tone)
    parts = (
        (LayerKind.HOMOGENEOUS, flat & ~hatched, [tone < 0.5, tone >= 0.5]),
        (LayerKind.TEXTURE, hatched, strokes),
        (LayerKind.OUTLINE, ~flat & ~hatched, strokes),
    )
    return [Layer(kind, size, area, find_axes(area & mask for mask in masks)) for kind, area, masks in parts]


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
    return [spine & (direction == turn) for spine in spines for turn in range(DIRECTIONS)]


# -- The centre of gravity and the principal inertia axis of each connected component.

MIN_AREA = 4  # px; a smaller component is a speck
PIXEL_VARIANCE = 1 / 12  # of a unit square along any line


def find_axes(masks: Iterable[Mask]) -> Axes:
    """Return the axes of the components of all the masks. An axis is as long as a bar of equal inertia."""
    x, y, xx, yy, xy = np.concatenate([_moments(mask) for mask in masks], axis=1)
    xx, yy, xy = xx - x * x + PIXEL_VARIANCE, yy - y * y + PIXEL_VARIANCE, xy - x * y
    gap = np.hypot(xx - yy, 2 * xy)  # between the two eigenvalues
    larger = (xx + yy + gap) / 2
    angle = np.arctan2(2 * xy, xx - yy) / 2
    return Axes(
        centres=np.column_stack([x, y]),
        directions=np.column_stack([np.cos(angle), np.sin(angle)]),
        lengths=np.sqrt(larger / PIXEL_VARIANCE),
        elongations=gap / larger,
    )


def _moments(mask: Mask) -> Floats:
    """Return the means of x, y, xx, yy and xy, with a column for each component."""
    labels = cv2.connectedComponents(mask.astype(np.uint8))[1][mask]
    y, x = np.array(np.nonzero(mask)) + 0.5
    areas = np.bincount(labels)
    sums = np.array([np.bincount(labels, term) for term in (x, y, x * x, y * y, x * y)])
    return sums[:, areas >= MIN_AREA] / areas[areas >= MIN_AREA]
