"""Lay slightly overlapping windows over the writing, and reduce its greys to levels."""

from collections.abc import Sequence

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.records.arrays import Array, Floats, Grey, Mask

SIDES = (256, 128, 64, 32, 16)  # pixels, and as many grey levels. The first is the paper's
OVERLAP = 1 / 8  # the share of a window that its neighbour covers too
LEAST_INK = 0.04  # share of a window
# In each region or page. On twelve colour pages 4 gave an AUC of 0.97, and 8, with smaller windows, 0.95.
WANTED_WINDOWS = 4
CLIPPED_PERCENT = 0.5  # of ink pixels at each end of the grey scale, so that specks do not set it


def inked_windows(ink: Mask, side: int) -> list[Box]:
    """Return the windows that hold enough ink, from a grid that is centred on the mask."""
    totals = cv2.integral(ink.view(np.uint8))
    y, x = np.meshgrid(_starts(ink.shape[0], side), _starts(ink.shape[1], side), indexing="ij")
    inked = totals[y + side, x + side] - totals[y, x + side] - totals[y + side, x] + totals[y, x]
    enough = inked >= LEAST_INK * side * side
    return [Box(int(left), int(top), side, side) for left, top in zip(x[enough], y[enough], strict=True)]


def _starts(length: int, side: int) -> Array:
    stride = round(side * (1 - OVERLAP))
    return np.arange((length - side) % stride // 2, length - side + 1, stride)


def choose_side(units: Sequence[Sequence[Mask]]) -> int:
    """Return the largest side that gives enough windows to each region or page, given as its segments' masks.

    One that is too small even for the smallest window does not shrink the windows of the others.
    """

    def fitting(masks: Sequence[Mask]) -> int:
        for side in SIDES:
            windows = [len(inked_windows(ink, side)) for ink in masks]
            if sum(windows) >= WANTED_WINDOWS and all(min(ink.shape) >= side for ink in masks):
                return side
        return SIDES[-1] if any(windows) else SIDES[0]

    return min(map(fitting, units), default=SIDES[0])


def quantise(greys: Sequence[Floats], levels: int) -> list[Grey]:
    """Reduce every sample's greys to `levels` steps, on one scale that spans the ink of them all.

    Faint ink fills a narrow range, where a 16-bit file has detail that a fixed scale would throw away.
    """
    if not any(map(len, greys)):
        return [np.empty(0, np.uint8) for _ in greys]
    darkest, palest = np.percentile(np.concatenate(greys), [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
    step = max(palest - darkest, 1e-6) / levels
    return [np.clip((grey - darkest) / step, 0, levels - 1).astype(np.uint8) for grey in greys]
