"""Pictures of a capture, for the eye."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2

from oakgall.inks.false_colour import for_display
from oakgall.inks.stack import Plane, Stack
from oakgall.records.arrays import Grey
from oakgall.records.captures import Capture, CapturePicture

PICTURE_SIZE = 1200  # pixels, as the square root of the area: small writing is still legible
PICTURE_QUALITY = 80


def displayed(planes: Sequence[Plane]) -> list[Grey]:
    """Return the planes of one picture in 8 bits. An ordinary colour scan keeps its own look."""
    first = planes[0]
    as_stored = first.channel and first.pixels.itemsize == 1 and not first.linear
    return [one.pixels if as_stored else for_display(one) for one in planes]


def picture_of(capture: Capture, stack: Stack, clearest: Plane | None = None) -> CapturePicture:
    """Return a reduced picture of a capture: in colour if it has any, or else in its `clearest` plane."""
    colour = [one for one in stack.reflected if one.channel]
    scale = min(1, PICTURE_SIZE / math.sqrt(stack.width * stack.height))
    size = math.ceil(stack.width * scale), math.ceil(stack.height * scale)
    shown = colour or [clearest or (stack.reflected or stack.planes)[0]]
    small = [replace(one, pixels=cv2.resize(one.pixels, size, None, 0, 0, cv2.INTER_AREA)) for one in shown]
    picture = cv2.merge(displayed(small))
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()
    return CapturePicture(
        capture.name, stack.width, stack.height, jpeg, capture.bands, capture.book, capture.page
    )
