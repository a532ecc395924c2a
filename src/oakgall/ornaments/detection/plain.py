"""Tell a plain type capital from a decorated initial. Layout files mark both alike."""

import cv2
import numpy as np

from oakgall.ornaments.detection.detect import resized
from oakgall.records.arrays import Grey

SIZE = 96  # px
SPECK = 4  # px; smaller patches are the grain of the ink
MOST_PATCHES = 8  # 19 real plain capitals have at most 4, and 147 decorated initials at least 14


def patches_in(crop: Grey) -> int:
    """Return how many patches of ink and of paper lie clear of the crop's edge."""
    ink = cv2.threshold(resized(crop, SIZE), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    count = 0
    for tone in (ink, 1 - ink):
        x, y, width, height, area = cv2.connectedComponentsWithStats(tone, connectivity=4)[2][1:].T
        clear = (x > 0) & (y > 0) & (x + width < ink.shape[1]) & (y + height < ink.shape[0])
        count += int(np.count_nonzero(clear & (area >= SPECK)))
    return count


def is_plain_capital(crop: Grey) -> bool:
    return patches_in(crop) <= MOST_PATCHES
