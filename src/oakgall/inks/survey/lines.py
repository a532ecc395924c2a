"""Find the marks that are not writing: staves, ruling, folds and the edges of the leaf."""

import cv2
import numpy as np

from oakgall.vision.arrays import Array, Mask

THICKEST = 1.3  # stroke widths
SHORTEST = 24  # stroke widths: about six letters
MIN_COVER = 0.8  # share of that length; a line is broken where letters cross it
MAX_PARALLEL = 0.72  # the coherence of slopes in a fold. A signature has less


def ruled(ink: Mask, stroke_width: float) -> Mask:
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
    middles = cv2.blur(slanted, (length, 1), borderType=cv2.BORDER_CONSTANT) >= MIN_COVER * 255
    return np.asarray(thin & cv2.dilate(middles.view(np.uint8), np.ones((5, length), np.uint8)))


def runs_one_way(marks: Mask) -> bool:
    """Say whether outlines are parallel throughout, as a fold's or a rule's are."""
    soft = cv2.GaussianBlur(marks.astype(np.float32), (0, 0), 2)
    across, down = cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1)
    xx, yy, xy = np.vdot(across, across), np.vdot(down, down), np.vdot(across, down)
    return bool(np.hypot(xx - yy, 2 * xy) > MAX_PARALLEL * (xx + yy))
