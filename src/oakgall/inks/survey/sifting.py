"""Find the marks that are not writing: staves, ruling, the edges of the leaf, and decoration."""

import cv2
import numpy as np

from oakgall.records.arrays import Array, Mask

THICKEST = 1.3  # stroke widths
SHORTEST = 24  # stroke widths: about six letters
LEAST_COVER = 0.8  # share of that length; a line is broken where letters cross it
MOST_PARALLEL = 0.6  # coherence of slopes. Real notes measured up to 0.48, and edges of leaves 0.8 or more
TALLEST_MARKS, TALLEST_STROKES = 8, 40  # a mark taller than both, in usual marks and stroke widths, is drawn


def writing_only(ink: Mask, stroke_width: float) -> Mask:
    marks = ink & ~_ruled(ink, stroke_width)
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(marks.view(np.uint8))
    heights, areas = statistics[:, cv2.CC_STAT_HEIGHT], statistics[:, cv2.CC_STAT_AREA]
    if len(heights) > 1:
        usual = np.quantile(heights[1:], 0.5, weights=areas[1:], method="inverted_cdf")
        marks[marks] = (heights <= max(TALLEST_MARKS * usual, TALLEST_STROKES * stroke_width))[numbers[marks]]
    return marks


def _ruled(ink: Mask, stroke_width: float) -> Mask:
    """Return the thin, straight lines that run across or down the page, without the letters on them."""
    marks = ink.view(np.uint8)
    across = _level_lines(marks, stroke_width)
    down = cv2.transpose(_level_lines(cv2.transpose(marks), stroke_width))
    return (across | down).view(bool)


def _level_lines(marks: Array, stroke_width: float) -> Array:
    upright = np.ones((round(THICKEST * stroke_width + 1) | 1, 1), np.uint8)
    thin = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, upright)
    length = round(SHORTEST * stroke_width) | 1
    slanted = cv2.dilate(thin, np.ones((3, 1), np.uint8)) * np.uint8(255)
    middles = cv2.blur(slanted, (length, 1), borderType=cv2.BORDER_CONSTANT) >= LEAST_COVER * 255
    return np.asarray(thin & cv2.dilate(middles.view(np.uint8), np.ones((5, length), np.uint8)))


def runs_one_way(marks: Mask, side: int) -> bool:
    """Say whether outlines are parallel throughout squares of this side, as a fold's or a tear's are."""
    soft = cv2.GaussianBlur(marks.astype(np.float32), (0, 0), 2)
    across, down = cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1)
    xx, yy, xy = (cv2.blur(one, (side, side)) for one in (across * across, down * down, across * down))
    return bool(np.hypot(xx - yy, 2 * xy).sum() > MOST_PARALLEL * (xx + yy).sum())
