"""Where the zones of a layout file lie on its image as oakgall has it: upright, with square pixels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.sources.images.reading import GreyImage
from oakgall.sources.zones import Zone, Zoning
from oakgall.vision.matching.picture import Part

SAME_SHAPE = 0.02  # how far a resized copy of a page may differ from it in width over height
MIN_OVERLAP = 0.3  # of a zone and a detected ornament, for it to tell which way up the zones are


def place_zones(
    zoning: Zoning, image: GreyImage, path: Path, detect: Callable[[], Sequence[Box]]
) -> list[Box]:
    """Some programs heed Exif and some do not. Where the page's shape cannot tell, its ornaments do."""
    if not zoning.zones:
        return []
    readings = []
    for size, orientation in ((image.stored, image.orientation), ((image.width, image.height), 1)):
        if (zones := _as_shares(zoning, size, image.dpi)) is not None:
            readings.append([_upright(zone, orientation).box(image.width, image.height) for zone in zones])
    if not readings:
        cause = (
            "give no page size, and do not fit it" if zoning.span else "were drawn on a page of another shape"
        )
        raise InputError(
            f"{path} is {image.width}x{image.height}, but its zones {cause}. "
            "Give the image that they were drawn on, or add it without zones."
        )
    if readings[0] == readings[-1] or image.orientation not in range(2, 9):
        return readings[0]
    found = detect()
    fits = [sum(max(map(box.overlap, found), default=0) for box in boxes) for boxes in readings]
    if max(fits) < MIN_OVERLAP:
        raise InputError(
            f"{path} is turned by its Exif orientation, and its zones may have been drawn either way up. "
            "Save it upright and mark it again, or add it without zones."
        )
    return readings[fits.index(max(fits))]


def _as_shares(zoning: Zoning, size: tuple[int, int], dpi: float | None) -> Sequence[Zone] | None:
    """Return the zones as shares of an image of this size, if they can have been drawn on it."""
    (width, height), span = size, zoning.span
    if abs(math.log(zoning.shape * height / width)) <= SAME_SHAPE and (not span or span.may_be_whole):
        return zoning.zones
    if not span or (span.per_inch and not dpi):
        return None
    pixels = span.width * (dpi / span.per_inch if span.per_inch and dpi else 1)
    across, down = pixels / width, pixels / zoning.shape / height
    if max(across, down) > 1 + SAME_SHAPE:
        return None
    return [
        replace(
            zone,
            left=zone.left * across,
            right=zone.right * across,
            top=zone.top * down,
            bottom=zone.bottom * down,
        )
        for zone in zoning.zones
    ]


def _upright(zone: Zone, orientation: int) -> Part:
    left, top, right, bottom = (min(edge, 1) for edge in (zone.left, zone.top, zone.right, zone.bottom))
    if orientation in (5, 6, 7, 8):
        left, top, right, bottom = top, left, bottom, right
    if orientation in (2, 3, 6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (3, 4, 7, 8):
        top, bottom = 1 - bottom, 1 - top
    return Part(left, top, right, bottom)
