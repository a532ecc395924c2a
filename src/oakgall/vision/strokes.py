"""The network that tells strokes of writing from their support. Training shares this file."""

import cv2
import numpy as np

from oakgall.vision.arrays import Floats
from oakgall.vision.networks import shipped

PLANES = 3
COARSEST_CELL = 16  # px: the sides of an input are multiples of this
CELL = 4  # px, in which the support and the darkest ink are followed
SUPPORT, NEAR, FAR = 11, 15, 75  # cells: wider than any pen, about a word, and several lines
FAINTEST = 0.08  # of the support. What is fainter is never stretched into full ink
BAND_ROWS, OVERLAP = 384, 48  # px that are read at once, so that memory stays small


def darkness_of(grey: Floats) -> Floats:
    """Return how far each pixel lies below the support around it, as a share of that."""
    size = grey.shape[::-1]
    small = cv2.resize(grey, tuple(-(-side // CELL) for side in size), interpolation=cv2.INTER_AREA)
    support = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((SUPPORT,) * 2, np.uint8)), (3, 3))
    return np.maximum(1 - (grey + 0.01) / cv2.resize(support + 0.01, size), -0.3)


def input_planes(grey: Floats) -> Floats:
    """Return the darkness as it is, and as a share of the darkest ink near and far."""
    planes = np.empty((PLANES, *grey.shape), np.float32)
    planes[0] = darkness_of(grey)
    darkest = cv2.dilate(cv2.blur(planes[0], (2, 2)), np.ones((CELL, CELL), np.uint8))[::CELL, ::CELL]
    for plane, side in zip(planes[1:], (NEAR, FAR), strict=True):
        nearby = cv2.blur(cv2.dilate(darkest, np.ones((side, side), np.uint8)), (side // 2,) * 2)
        np.multiply(planes[0], cv2.resize(1 / np.maximum(nearby, FAINTEST), grey.shape[::-1]), out=plane)
    return planes


def read_strokes(grey: Floats) -> Floats:
    """Return each pixel's log odds of being writing, given light from 0 to 1."""
    height, width = grey.shape
    below, beside = (-side % COARSEST_CELL for side in grey.shape)
    planes = input_planes(cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_REPLICATE))
    odds = np.empty(planes.shape[1:], np.float32)
    for top in range(0, height, BAND_ROWS):
        start = max(0, top - OVERLAP)
        (quarters,) = shipped("strokes")(planes[None, :, start : top + BAND_ROWS + OVERLAP].copy())
        band = quarters.reshape(2, 2, *quarters.shape[1:]).transpose(2, 0, 3, 1).reshape(-1, width + beside)
        odds[top : top + BAND_ROWS] = band[top - start :][:BAND_ROWS]
    return odds[:height, :width]
