"""Measure whether more ink, or less, can explain how two registered pictures differ.

At any one place a heavy impression covers a light one of the same block: the difference has one sign.
A line that was cut again lies a little to one side, so each picture has ink where the other has none.
"""

import cv2
import numpy as np

from oakgall.ornaments.matching.align import Aligned
from oakgall.ornaments.matching.picture import blurred
from oakgall.records.arrays import Floats, Grey, Mask

MAX_SIZE = 170  # px; finer than this, the speckle of ink on rough paper crosses too
NEIGHBOURHOOD = 0.1  # of the size: the inking is taken to be even over this much
TONE_SAMPLE = 6000  # about so many pixels tell the tones of ink and paper as well as all do


def measure_crossing(aligned: Aligned) -> float:
    """Return the weaker sign's share of the local difference, against the local contrast: 0 for none."""
    a, b = (ink_of(grey, aligned.inside) for grey in (aligned.frame, aligned.other))
    side = round(NEIGHBOURHOOD * a.size**0.5) | 1

    def nearby(image: Floats) -> Floats:
        return cv2.blur(image, (side, side))[aligned.inside]

    difference = (a - b) * aligned.inside
    crossing = np.minimum(nearby(np.maximum(difference, 0) ** 2), nearby(np.minimum(difference, 0) ** 2))
    variance_a, variance_b = (np.maximum(nearby(ink * ink) - nearby(ink) ** 2, 0) for ink in (a, b))
    return float(crossing.sum() / (np.sqrt(variance_a * variance_b).sum() + 1e-6))


def measure_solid(aligned: Aligned) -> float:
    """Return the share of the heavier picture that is mostly ink for a few strokes' width around."""
    side = round(aligned.frame.size**0.5 / 17) | 1
    inks = (ink_of(grey, aligned.inside) for grey in (aligned.frame, aligned.other))
    return max(float((cv2.blur(ink, (side, side))[aligned.inside] > 0.6).mean()) for ink in inks)


def ink_of(grey: Grey, inside: Mask) -> Floats:
    """Return how much ink covers each pixel, from 0 on the paper nearby to 1 at the darkest."""
    image = blurred(grey.astype(np.float32), 0.6) + 1
    side = round(image.size**0.5 / 5) | 1
    paper = cv2.blur(cv2.dilate(image, np.ones((side, side), np.uint8)), (side, side))
    sample = np.flatnonzero(inside)[:: image.size // TONE_SAMPLE | 1]
    tones, shares = np.sort(image.take(sample)), np.sort(image.take(sample) / paper.take(sample))
    darkest, light = tones[len(tones) * 3 // 100], tones[len(tones) * 7 // 10]
    paper = np.maximum(paper * shares[len(shares) * 9 // 10], light)
    return np.clip((paper - image) / (paper - darkest + 1), 0, 1)
