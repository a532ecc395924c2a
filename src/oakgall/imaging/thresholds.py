"""Tell dark marks from their ground."""

import cv2
import numpy as np

from oakgall.records.arrays import Array, Floats, Mask

SAUVOLA_RANGE = 0.5  # R: the largest deviation that greys from 0 to 1 can have


def otsu(grey: Array) -> Mask:
    """Return the darker of the two classes of pixel that differ most (Otsu, 1979), at any bit depth."""
    if grey.min() == grey.max():
        return np.zeros(grey.shape, bool)
    levels = cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)


def sauvola(grey: Floats, window: int, k: float = 0.2) -> Mask:
    """Return the pixels below `m * (1 + k * (s / R - 1))`, for greys from 0 to 1.

    `m` and `s` are the mean and deviation in a square of odd side `window` around each pixel
    (Sauvola and Pietikäinen, 2000).
    """
    mean = cv2.blur(grey, (window, window))
    deviation = np.sqrt(np.maximum(cv2.blur(grey * grey, (window, window)) - mean * mean, 0))
    return grey < mean * (1 + k * (deviation / SAUVOLA_RANGE - 1))
