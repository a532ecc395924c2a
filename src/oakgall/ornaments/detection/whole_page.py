"""Tell a page of text from a picture of one ornament.

Two pages of one book agree in their margins and lines as two impressions do in their cuts, so a page must
not be judged as an ornament. And the detector would take the pieces of one ornament for a page's several.
"""

import cv2
import numpy as np

from oakgall.ornaments.detection.detect import CORE_LEVEL, CROP_SURROUND, resized
from oakgall.ornaments.detection.network import CORE_CELL, input_planes, shipped_network
from oakgall.records.arrays import Grey

SMALLEST_PAGE = 400  # px; most crops are smaller
TEXT_SIZE = 512  # px; the square root of the area at which lines are counted
INK_LEVEL = 0.4  # of the darkest ink
WORD_GAP = np.ones((1, 9), np.uint8)
LEAST_WORD = np.ones((3, 15), np.uint8)
LINE_WIDTH, LINE_HEIGHT = 60, 16  # px; a line is at least so wide, and at most so tall
STRIDE = 4  # px; no word and no gap between lines of text is so narrow
FEWEST_LINES = 3  # hatching makes as many in many real crops, so the network has the last word
COVER_SIZE = 160  # px; the network sees an ornament that fills so small a picture
MOST_COVER = 0.2  # of the picture, in ornaments' cores. The least of 846 real crops has 0.32
COVER_PER_LINE = 0.01  # so small, close type passes for ornament: real pages of 52 lines have up to 0.59
LEAST_COVER = 0.35  # of 201 real pages, shrunk, only the 7 that are mostly a woodcut have more


def is_page(picture: Grey) -> bool:
    """Say whether a picture has lines of text, and ornament in no more than a small part."""
    lines = _count_lines(picture)
    return lines >= FEWEST_LINES and _cover(picture) < MOST_COVER + COVER_PER_LINE * lines


def is_ornament(picture: Grey) -> bool:
    """Say whether ornament fills a picture. A blank leaf is neither this nor a page of text."""
    return _cover(picture) >= LEAST_COVER + COVER_PER_LINE * _count_lines(picture)


def _count_lines(picture: Grey) -> int:
    darkness = input_planes(resized(picture, TEXT_SIZE))[0]
    ink = (darkness > INK_LEVEL * np.percentile(darkness[::3, ::3], 99)).astype(np.uint8)
    lines = cv2.morphologyEx(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, WORD_GAP), cv2.MORPH_OPEN, LEAST_WORD)
    widths, heights = cv2.connectedComponentsWithStats(lines[:, ::STRIDE])[2][1:, 2:4].T
    return int(np.sum((STRIDE * widths >= LINE_WIDTH) & (heights <= LINE_HEIGHT)))


def _cover(picture: Grey) -> float:
    small = resized(picture, COVER_SIZE)
    core = shipped_network().read(np.pad(small, CROP_SURROUND, constant_values=np.percentile(small, 90))).core
    return float(np.sum(core > CORE_LEVEL) * CORE_CELL**2 / small.size)
