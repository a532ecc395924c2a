"""From an image file to the working pictures of the ornaments in it."""

import math
from pathlib import Path

from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.detection import detect
from oakgall.ornaments.detection.plain import is_plain_capital
from oakgall.ornaments.matching.picture import MAX_SIZE, MIN_SIDE, Part, encode_picture, with_margin
from oakgall.records.arrays import Grey
from oakgall.records.marks import Marks
from oakgall.records.ornaments import Kind, PageAnalysis, Sighting
from oakgall.sources.images import GreyImage, read_grey

SAME_SHAPE = 0.02  # how far a resized copy of a page may differ from it in width over height


def sight_page(path: Path, frame: int = 0) -> PageAnalysis:
    """Return the ornaments on a page. It is decoded no more finely than each step needs."""
    image = read_grey(path, frame, at_least=detect.PAGE_SIZE)
    image = _at_least(detect.PAGE_SIZE * math.sqrt(detect.pages_in(image.pixels)), image, path, frame)
    rows, columns = image.pixels.shape
    found = detect.detect_ornaments(image.pixels)
    whole = _whole(image)
    boxes = [one.box.scaled(image.width / columns, image.height / rows).intersection(whole) for one in found]
    crops = [with_margin(box, image.width, image.height) for box in boxes]
    image = _fine_enough(image, path, frame, crops)
    sightings = tuple(
        Sighting(box, one.kind, _picture(image, crop))
        for one, box, crop in zip(found, boxes, crops, strict=True)
    )
    return PageAnalysis(image.width, image.height, sightings, detect.VERSION)


def sight_crop(path: Path, frame: int = 0) -> PageAnalysis:
    """Return the one ornament that an image is."""
    image = read_grey(path, frame, at_least=MAX_SIZE)
    sighting = Sighting(_whole(image), detect.classify_crop(image.pixels), _picture(image, _whole(image)))
    return PageAnalysis(image.width, image.height, (sighting,), detect.VERSION)


def sight_zones(path: Path, marks: Marks) -> PageAnalysis:
    """Return the ornaments that a layout file marks, less plain capitals, which link nobody."""
    image = read_grey(path, at_least=detect.PAGE_SIZE)
    if abs(math.log(marks.shape * image.height / image.width)) > SAME_SHAPE:
        raise InputError(
            f"{path} is {image.width}x{image.height}, but its zones were drawn on a page of another shape. "
            "Give the image that they were drawn on, or leave out --zones."
        )
    boxes = [
        Part(zone.left, zone.top, zone.right, zone.bottom).box(image.width, image.height)
        for zone in marks.zones
    ]
    marked = [
        (box, zone.kind)
        for box, zone in zip(boxes, marks.zones, strict=True)
        if min(box.width, box.height) >= MIN_SIDE
    ]
    image = _fine_enough(image, path, 0, [box for box, _ in marked])
    sightings = []
    for box, kind in marked:
        crop = _pixels(image, with_margin(box, image.width, image.height))
        if kind is not Kind.INITIAL or not is_plain_capital(_pixels(image, box)):
            sightings.append(Sighting(box, kind or detect.classify_crop(crop), encode_picture(crop)))
    return PageAnalysis(image.width, image.height, tuple(sightings), "zones")


def sight_region(path: Path, region: Box | None = None) -> tuple[Box, bytes]:
    """Return a part of an image, or all of it, with its working picture."""
    image = read_grey(path, at_least=MAX_SIZE)
    box = _whole(image)
    if region:
        box = box.intersection(region)
        if min(box.width, box.height) < MIN_SIDE:
            raise UsageError(
                f"The region {region} is too thin or outside {path}, which is {image.width}x{image.height}."
            )
    return box, _picture(_fine_enough(image, path, 0, [box]), box)


def _whole(image: GreyImage) -> Box:
    return Box(0, 0, image.width, image.height)


def _fine_enough(image: GreyImage, path: Path, frame: int, crops: list[Box]) -> GreyImage:
    """Return the image, decoded again if these crops need more of its pixels."""
    needed = _whole(image).size * max((min(1, MAX_SIZE / crop.size) for crop in crops), default=0)
    return _at_least(needed, image, path, frame)


def _at_least(size: float, image: GreyImage, path: Path, frame: int) -> GreyImage:
    enough = math.sqrt(image.pixels.size) >= min(size, _whole(image).size)
    return image if enough else read_grey(path, frame, at_least=size)


def _picture(image: GreyImage, box: Box) -> bytes:
    return encode_picture(_pixels(image, box))


def _pixels(image: GreyImage, box: Box) -> Grey:
    rows, columns = image.pixels.shape
    return image.pixels[box.scaled(columns / image.width, rows / image.height).slices]
