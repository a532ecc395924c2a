"""Tell what a picture shows: one ornament, a plain capital or a page of text."""

import cv2
import numpy as np

from oakgall.vision.arrays import Grey
from oakgall.vision.detection.detector import CORE_LEVEL, CROP_SURROUND, resized_for_network
from oakgall.vision.detection.network import CORE_CELL, input_planes, shipped_network

# -- Tell a page of text from a picture of one ornament.
# Two pages of one book agree in their margins and lines as two impressions do in their cuts, so a page must
# not be judged as an ornament. And the detector would take the pieces of one ornament for a page's several.

MIN_PAGE_SIZE = 400  # px; most crops are smaller
TEXT_SIZE = 512  # px; the square root of the area at which lines are counted
INK_LEVEL = 0.4  # of the darkest ink
WORD_GAP = np.ones((1, 9), np.uint8)
MIN_WORD = np.ones((3, 15), np.uint8)
LINE_WIDTH, LINE_HEIGHT = 60, 16  # px; a line is at least so wide, and at most so tall
STRIDE = 4  # px; no word and no gap between lines of text is so narrow
MIN_LINES = 3  # hatching makes as many in many real crops, so the network has the last word
COVER_SIZE = 160  # px; the network sees an ornament that fills so small a picture
MAX_COVER = 0.2  # of the picture, in ornaments' cores. The least of 846 real crops has 0.32
COVER_PER_LINE = 0.01  # so small, close type passes for ornament: real pages of 52 lines have up to 0.59
MIN_COVER = 0.35  # of 201 real pages, shrunk, only the 7 that are mostly a woodcut have more


def is_page(picture: Grey) -> bool:
    """Say whether a picture has lines of text, and ornament in no more than a small part."""
    lines = _count_lines(picture)
    return lines >= MIN_LINES and _cover(picture) < MAX_COVER + COVER_PER_LINE * lines


def is_ornament(picture: Grey) -> bool:
    """Say whether ornament fills a picture. A blank leaf is neither this nor a page of text."""
    return _cover(picture) >= MIN_COVER + COVER_PER_LINE * _count_lines(picture)


def _count_lines(picture: Grey) -> int:
    darkness = input_planes(resized_for_network(picture, TEXT_SIZE))[0]
    ink = (darkness > INK_LEVEL * np.percentile(darkness[::3, ::3], 99)).astype(np.uint8)
    lines = cv2.morphologyEx(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, WORD_GAP), cv2.MORPH_OPEN, MIN_WORD)
    widths, heights = cv2.connectedComponentsWithStats(lines[:, ::STRIDE])[2][1:, 2:4].T
    return int(np.sum((STRIDE * widths >= LINE_WIDTH) & (heights <= LINE_HEIGHT)))


def _cover(picture: Grey) -> float:
    small = resized_for_network(picture, COVER_SIZE)
    seen = shipped_network().read(np.pad(small, CROP_SURROUND, constant_values=np.percentile(small, 90)))
    core = np.maximum(seen.block, seen.flowers)
    return float(np.sum(core > CORE_LEVEL) * CORE_CELL**2 / small.size)


# -- Tell a plain type capital from a decorated initial. Layout files mark both alike.

CAPITAL_SIZE = 96  # px
SPECK = 4  # px; smaller patches are the grain of the ink
MAX_PATCHES = 8  # 19 real plain capitals have at most 4, and 147 decorated initials at least 14


def patches_in(crop: Grey) -> int:
    """Return how many patches of ink and of paper lie clear of the crop's edge."""
    ink = cv2.threshold(
        resized_for_network(crop, CAPITAL_SIZE), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU
    )[1]
    count = 0
    for tone in (ink, 1 - ink):
        x, y, width, height, area = cv2.connectedComponentsWithStats(tone, connectivity=4)[2][1:].T
        clear = (x > 0) & (y > 0) & (x + width < ink.shape[1]) & (y + height < ink.shape[0])
        count += int(np.count_nonzero(clear & (area >= SPECK)))
    return count


def is_plain_capital(crop: Grey) -> bool:
    return patches_in(crop) <= MAX_PATCHES
