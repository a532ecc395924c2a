"""Tell dark marks from their ground."""

import cv2
import numpy as np

from oakgall.records.arrays import Array, Mask


def otsu(grey: Array) -> Mask:
    """Return the darker of the two classes of pixel that differ most (Otsu, 1979), at any bit depth."""
    if grey.min() == grey.max():
        return np.zeros(grey.shape, bool)
    levels = cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)
