"""The centre of gravity and the principal inertia axis of each connected component."""

from collections.abc import Iterable

import cv2
import numpy as np

from oakgall.records.arrays import Floats, Mask
from oakgall.records.lettrine import Axes

LEAST_AREA = 4  # px; a smaller component is a speck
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
    return sums[:, areas >= LEAST_AREA] / areas[areas >= LEAST_AREA]
