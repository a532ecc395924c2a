"""Capitals as outlines, for cutting in wood."""

from functools import lru_cache

import cv2
import numpy as np

from oakgall.specimens.printed.designs.marks import Cut, Mark
from oakgall.specimens.printed.fonts import Face, cast_sort

_TRACED_EM = 300  # pixels


@lru_cache(maxsize=256)
def capital(letter: str, face: Face, cut: Cut, weight: float, widest: float = 1.05) -> Mark:
    """Return a letter of height 1 about the origin, squeezed if it is wider than `widest`."""
    inked = np.pad(cast_sort(letter, face, _TRACED_EM).face > 127, 3).astype(np.uint8)
    # Wood would not hold the font's hairlines.
    inked = cv2.dilate(inked, np.ones((4, 4), np.uint8))
    contours, _ = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    left, top, width, height = cv2.boundingRect(inked)
    across = min(1 / height, widest / width)
    path, *holes = (
        (ring[::3, 0, 0] - left - width / 2) * across + 1j * (ring[::3, 0, 1] - top - height / 2) / height
        for ring in contours
    )
    return Mark(cut, path, weight, tuple(holes), freedom=0.35)
