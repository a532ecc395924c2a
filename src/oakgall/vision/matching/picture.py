"""The working picture of an impression: all that matching ever sees of it.

A picture's size is the square root of its area. Positions are given from its centre, in units of its
size, so that they mean the same at every resolution.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Floats, Grey

Answer = TypeVar("Answer")

MAX_SIZE = 384  # px; shows the hatching of a full-page woodcut, and costs about 25 kB
MARGIN = 0.06  # of each side, kept around an ornament's box so that a tight box loses no frame
SMALL_SIZE = 200  # px; below this the cuts are a pixel or two wide, and coarse JPEG would blur them
LEGIBLE_SIZE = 32  # px; the coarsest at which pictures are registered
LEGIBLE_CONTRAST = 2  # grey levels of deviation at that size
MIN_SIDE = 8  # px; a thinner picture is padded by the filters into more border than picture


@dataclass(frozen=True, slots=True)
class Part:
    """A box in a picture, with its edges as shares of the width and the height."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @classmethod
    def around(cls, positions: Floats, extent: Floats) -> "Part":
        """Return the part of a picture of this extent that just holds the positions."""
        shares = np.clip(positions / extent + 0.5, 0, 1)
        return cls(*shares.min(axis=0).tolist(), *shares.max(axis=0).tolist())

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def corners(self, extent: Floats) -> Floats:
        shares = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        return (np.array(shares) - 0.5) * extent

    def box(self, width: int, height: int) -> Box:
        return Box.from_edges(self.left * width, self.top * height, self.right * width, self.bottom * height)

    def slices(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        return self.box(shape[1], shape[0]).slices


WHOLE = Part()


def with_margin(box: Box, width: int, height: int) -> Box:
    """Return the part of a page of this width and height that makes an ornament's picture."""
    return box.grown(MARGIN * box.width, MARGIN * box.height).intersection(Box(0, 0, width, height))


def encode_picture(crop: Grey) -> bytes:
    """Return the working picture of a crop, as the JPEG that a collection keeps."""
    size = math.sqrt(crop.size)
    grey = resized(crop, min(size, MAX_SIZE))
    quality = 92 if size < SMALL_SIZE else 75
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", grey, options)[1].tobytes()


def resized(grey: Grey, size: float) -> Grey:
    """Return the image at another size, in its own proportions."""
    return _resized([grey], size)


def _resized(halves: list[Grey], size: float) -> Grey:
    """Resize the first of these images. Each of the rest is half the one before, and more may be added."""
    grey, level = halves[0], 0
    scale = size / math.sqrt(grey.size)
    height, width = (max(MIN_SIDE, round(side * scale)) for side in grey.shape)
    # Halving is several times faster than averaging over areas of any other size.
    while grey.shape[0] >= 4 * height and grey.shape[1] >= 4 * width:
        if (level := level + 1) == len(halves):
            half = (grey.shape[1] // 2, grey.shape[0] // 2)
            halves.append(cv2.resize(grey, half, interpolation=cv2.INTER_LINEAR))
        grey = halves[level]
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def blurred(image: Floats, sigma: float) -> Floats:
    side = 2 * math.ceil(2.5 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def evened(detail: Floats, reach: int, floor: float = 0.15) -> Floats:
    """Return zero-mean detail at one strength throughout, however the ink and the light vary.

    The floor, a share of the mean energy, keeps the grain of blank paper from being raised with it.
    """
    energy = cv2.blur(cv2.blur(detail * detail, (reach, reach)), (reach, reach))
    return detail / np.sqrt(energy + (floor * cv2.mean(energy)[0] + 1e-3))


def strokes_of(grey: Grey) -> Floats:
    """Return the strokes that are a few pixels wide, free of tone and contrast."""
    image = grey.astype(np.float32)
    return evened(blurred(image, 0.6) - blurred(image, 1.8), reach=9)


class Picture:
    """A working picture, with the reduced forms of it that have been asked for so far."""

    def __init__(self, grey: Grey) -> None:
        self.grey = grey
        self.size = math.sqrt(grey.size)
        self.extent = np.array(grey.shape[::-1]) / self.size  # width and height, in sizes
        self._reduced: dict[int, Grey] = {}
        self._strokes: dict[int, Floats] = {}
        self._halves = [grey]
        self._known: dict[object, Any] = {}

    @classmethod
    def decode(cls, jpeg: bytes) -> "Picture":
        return cls(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))

    @property
    def is_legible(self) -> bool:
        return (
            self.size >= LEGIBLE_SIZE and cv2.meanStdDev(self.at(LEGIBLE_SIZE))[1].item() >= LEGIBLE_CONTRAST
        )

    @property
    def is_bitonal(self) -> bool:
        """Reducing it has brought greys back, but much of its paper is still pure white."""
        return bool(np.count_nonzero(self.grey >= 250) > self.grey.size / 8)

    def at(self, size: int) -> Grey:
        if size not in self._reduced:
            self._reduced[size] = _resized(self._halves, size)
        return self._reduced[size]

    def strokes(self, size: int) -> Floats:
        if size not in self._strokes:
            self._strokes[size] = strokes_of(self.at(size))
        return self._strokes[size]

    def known(self, question: Callable[["Picture"], Answer]) -> Answer:
        """Return what a function says of this picture, which meets one other picture after another."""
        if question not in self._known:
            self._known[question] = question(self)
        return self._known[question]
