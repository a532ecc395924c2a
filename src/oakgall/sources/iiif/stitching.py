"""Put pictures together on one sheet."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.records.arrays import Array


def stitch(box: Box, parts: Iterable[tuple[Box, Array]]) -> Array:
    """Return a box of the picture that these parts make, each stretched to its place. The rest is white."""
    box = Box(box.x, box.y, max(1, box.width), max(1, box.height))
    sheet = np.full((box.height, box.width), 255, np.uint8)
    for place, pixels in parts:
        seen = place.intersection(box)
        if seen.area:
            sheet, part = _alike(sheet, _resized(pixels, place)[relative(seen, place).slices])
            sheet[relative(seen, box).slices] = part
    return sheet


def _alike(*pictures: Array) -> Iterator[Array]:
    """Yield pictures in the greatest depth among them, and in colour if any is."""
    for picture in pictures:
        if picture.ndim < max(other.ndim for other in pictures):
            picture = np.repeat(picture[..., None], 3, axis=2)
        shallow = picture.itemsize < max(other.itemsize for other in pictures)
        yield picture.astype(np.uint16) * 257 if shallow else picture


def _resized(pixels: Array, place: Box) -> Array:
    if pixels.shape[:2] == (place.height, place.width):
        return pixels
    method = cv2.INTER_AREA if pixels.shape[1] > place.width else cv2.INTER_CUBIC
    return cv2.resize(pixels, (place.width, place.height), interpolation=method)


def relative(box: Box, frame: Box) -> Box:
    return Box(box.x - frame.x, box.y - frame.y, box.width, box.height)
