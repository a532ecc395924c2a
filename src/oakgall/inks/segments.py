"""Find areas of writing on a page that nobody has marked."""

import itertools
import math

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.imaging.illumination import flatten
from oakgall.inks.mask import blank_support, ink_mask, stroke_width, visibility
from oakgall.records.arrays import Array, Mask

SIDES = (480, 240, 120)  # pixels: each holds 2 x 2 overlapping texture windows
LEAST_ACROSS = 7  # segments across a square page, so that there are enough to count
JUDGED_SIDE = 240  # pixels: larger squares are judged at this size

# What sets writing apart from leaf edges, rules, stains and paint. Chosen by eye, on twelve colour scans.
INK_SHARE = (0.06, 0.45)
LEAST_MARKS = 3
TALLEST_LETTER = 0.8  # of the side
MOST_IN_TALL_MARKS = 0.25  # share of the ink
WIDEST_STROKE = 0.08  # of the side
LEAST_SPREAD = 0.6  # share of a 4 x 4 grid's cells that hold ink
# As shares of the upper quartile over the page's squares:
FAINTEST_WRITING = 0.45  # what is fainter is dirt or show-through
DIMMEST_SUPPORT = 0.5  # what is darker is binding or backing


def find_segments(grey: Array) -> list[Box]:
    """Return the squares of a grid over the page that are filled with writing, row by row."""
    height, width = grey.shape
    side = next((side for side in SIDES if side * LEAST_ACROSS <= math.sqrt(grey.size)), SIDES[-1])
    rows, columns = (range(length % side // 2, length - side + 1, side) for length in (height, width))
    squares = [Box(x, y, side, side) for y, x in itertools.product(rows, columns)]
    contrasts = {box: contrast for box in squares if (contrast := _writing_contrast(grey[box.slices]))}
    if not contrasts:
        return []
    supports = {box: float(np.median(grey[box.slices][::4, ::4])) for box in contrasts}
    faintest = FAINTEST_WRITING * np.percentile(list(contrasts.values()), 75)
    dimmest = DIMMEST_SUPPORT * np.percentile(list(supports.values()), 75)
    return [box for box in contrasts if contrasts[box] >= faintest and supports[box] >= dimmest]


def _writing_contrast(square: Array) -> float:
    """Return the contrast of the writing that fills a square, or 0 if none does."""
    if len(square) > JUDGED_SIDE:
        square = cv2.resize(square, (JUDGED_SIDE, JUDGED_SIDE), interpolation=cv2.INTER_AREA)
    ink = ink_mask(square)
    if not INK_SHARE[0] <= ink.mean() <= INK_SHARE[1] or not _looks_like_letters(ink):
        return 0
    support = blank_support(ink)
    seen = visibility(flatten(square, support), ink, support)
    return seen.contrast if seen.shows else 0


def _looks_like_letters(ink: Mask) -> bool:
    side = len(ink)
    marks = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    areas = marks[:, cv2.CC_STAT_AREA]
    tall = marks[:, cv2.CC_STAT_HEIGHT] > TALLEST_LETTER * side
    cells = cv2.resize(ink.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA)
    return bool(
        len(marks) >= LEAST_MARKS
        and areas[tall].sum() <= MOST_IN_TALL_MARKS * areas.sum()
        and stroke_width(ink) <= WIDEST_STROKE * side
        and (cells >= INK_SHARE[0] / 2).mean() >= LEAST_SPREAD
    )
