"""What every decoder is asked for, and what it hands back."""

import math
from dataclasses import dataclass

from oakgall.records.arrays import Array

MAX_PIXELS = 1_000_000_000  # in one frame; a large sheet map is about 400 million


class UnusableImageError(Exception):
    """What is wrong with a file and what to do, as a sentence that follows the file's name."""


@dataclass(frozen=True, slots=True)
class Request:
    """Which frame to decode, and what the decoder may leave out to save time."""

    frame: int = 0
    grey: bool = False
    at_least: float | None = None  # pixels: the square root of the area. None asks for full size

    def halvings(self, width: int, height: int) -> int:
        """Return how many times an image of this size may be halved."""
        if self.at_least is None:
            return 0
        size = math.sqrt(width * height)
        return max(0, math.floor(math.log2(size / max(self.at_least, 1))))


@dataclass(frozen=True, slots=True)
class Frame:
    """A decoded picture, not yet turned upright."""

    pixels: Array  # uint8 or uint16, grey or RGB, perhaps reduced
    width: int  # at full size, as stored
    height: int
    orientation: int = 1  # as in Exif and TIFF, from 1 to 8


def check_size(width: int, height: int) -> None:
    """Refuse a frame by its header, before any memory is spent on it."""
    if width < 1 or height < 1:
        raise UnusableImageError(f"is damaged: it claims to be {width} x {height} pixels. Copy it again.")
    if width * height > MAX_PIXELS:
        raise UnusableImageError(
            f"is too large: {width} x {height} pixels, where the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Reduce it, or cut it into parts."
        )
