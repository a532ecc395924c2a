"""Find areas of writing on a page that nobody has marked."""

import itertools
import math

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.records.arrays import Mask

SIDES = (480, 240, 120)  # pixels: each holds 2 x 2 overlapping texture windows
LEAST_ACROSS = 7  # segments across a square page, so that there are enough to count

# What sets writing apart from leaf edges, rules and paint. Chosen by eye, on twelve colour scans.
INK_SHARE = (0.06, 0.45)
LEAST_MARKS = 3
TALLEST_LETTER = 0.8  # of the side
MOST_IN_TALL_MARKS = 0.25  # share of the ink
LEAST_SPREAD = 0.6  # share of a 4 x 4 grid's cells that hold ink
SPARSEST = 0.5  # of the ink in the page's median square: what has less is a flourish or a line's end


def find_segments(ink: Mask) -> list[Box]:
    """Return the squares of a grid over a page's ink mask that are filled with writing, row by row."""
    side = next((side for side in SIDES if side * LEAST_ACROSS <= math.sqrt(ink.size)), SIDES[-1])
    rows, columns = (range(length % side // 2, length - side + 1, side) for length in ink.shape)
    squares = (Box(x, y, side, side) for y, x in itertools.product(rows, columns))
    shares = {box: ink[box.slices].mean() for box in squares if _looks_like_letters(ink[box.slices])}
    sparsest = SPARSEST * np.median(list(shares.values())) if shares else 0
    return [box for box, share in shares.items() if share >= sparsest]


def _looks_like_letters(ink: Mask) -> bool:
    if not INK_SHARE[0] <= ink.mean() <= INK_SHARE[1]:
        return False
    side = len(ink)
    marks = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    areas = marks[:, cv2.CC_STAT_AREA]
    tall = marks[:, cv2.CC_STAT_HEIGHT] > TALLEST_LETTER * side
    cells = cv2.resize(ink.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA)
    return bool(
        len(marks) >= LEAST_MARKS
        and areas[tall].sum() <= MOST_IN_TALL_MARKS * areas.sum()
        and (cells >= INK_SHARE[0] / 2).mean() >= LEAST_SPREAD
    )
