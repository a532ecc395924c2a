"""Threshold an image, and grow, thin and select the shapes in a mask."""

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Mask

ROUNDEST = 7  # pixels of radius; past it a square stands in for the disc, at a fraction of the time


def otsu(grey: Array) -> Mask:
    """Return the darker of the two classes of pixel that differ most (Otsu, 1979), at any bit depth."""
    if grey.min() == grey.max():
        return np.zeros(grey.shape, bool)
    levels = cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)


def grown(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _brush(radius)).view(bool)


def shrunk(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), _brush(radius)).view(bool)


def opened(mask: Mask, radius: int) -> Mask:
    """Return the parts of the shapes that are broad enough to hold a brush of this radius."""
    return grown(shrunk(mask, radius), radius)


def touching_border(mask: Mask) -> Mask:
    """Return the shapes that reach the edge of the image."""
    count, shapes = cv2.connectedComponents(mask.view(np.uint8))
    touching = np.zeros(count, bool)
    touching[np.concatenate([shapes[0], shapes[-1], shapes[:, 0], shapes[:, -1]])] = True
    touching[0] = False
    return touching[shapes]


def _brush(radius: int) -> Array:
    shape = cv2.MORPH_ELLIPSE if 1 < radius <= ROUNDEST else cv2.MORPH_RECT
    return cv2.getStructuringElement(shape, (2 * radius + 1,) * 2)
