"""A picture at every size, for zooming."""

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.records.arrays import Array


class Pyramid:
    """Grey or RGB pixels with their halvings. They may be a reduced copy of a picture that is `whole`."""

    def __init__(self, pixels: Array, whole: Box | None = None) -> None:
        self.whole = whole or Box(0, 0, pixels.shape[1], pixels.shape[0])
        self._levels = [np.ascontiguousarray(pixels)]
        while min(self._levels[-1].shape[:2]) > 128:
            self._levels.append(
                cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )

    def read(self, box: Box, reduction: float = 1) -> Array:
        """Return a box of the whole, from the smallest level that is reduced by no more than this."""
        enough = (one for one in reversed(self._levels) if (one.shape[1] + 1) * reduction >= self.whole.width)
        level = next(enough, self._levels[0])
        rows, columns = level.shape[:2]
        part = box.scaled(columns / self.whole.width, rows / self.whole.height)
        x, y = min(part.x, columns - 1), min(part.y, rows - 1)  # a sliver at the edge may round to nothing
        return level[y : max(part.bottom, y + 1), x : max(part.right, x + 1)]
