"""From an image file or a IIIF canvas to the working pictures of the ornaments in it."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.impressions import Crop, PageAnalysis
from oakgall.collection.scans import check_scan, read_page
from oakgall.errors import InputError, UsageError
from oakgall.files import present_digest
from oakgall.geometry import Box
from oakgall.paths import WEB_CACHE
from oakgall.sources.books import Page
from oakgall.sources.iiif import Canvas
from oakgall.sources.iiif.images import CanvasImage, relative
from oakgall.sources.iiif.web import Web
from oakgall.sources.images.memory import ImageSource
from oakgall.sources.images.reading import GreyImage, read_grey
from oakgall.sources.images.tones import to_grey
from oakgall.sources.zones import Zoning
from oakgall.sources.zones.placing import place_zones
from oakgall.vision.arrays import Array, Grey
from oakgall.vision.detection import Detection, Kind
from oakgall.vision.detection.crops import MIN_PAGE_SIZE, is_ornament, is_plain_capital
from oakgall.vision.detection.detector import PAGE_SIZE, VERSION, find_ornaments, kind_of_crop, pages_in
from oakgall.vision.fingerprint import CROP_SIZE, take_fingerprint
from oakgall.vision.matching.picture import MAX_SIZE, MIN_SIDE, encode_picture, with_margin
from oakgall.vision.setting import encode_page

OVERVIEW_SIZE = 1.5 * PAGE_SIZE  # px; an opening is read at 1.41 times a single page's size
FAILED_SERVER_COOLDOWN_S = 60  # seconds for which crops are not asked of a server that keeps failing


def analyse_scan(path: ImageSource, frame: int = 0) -> PageAnalysis:
    """Return the ornaments on a page. It is decoded no more finely than each step needs."""
    image = read_grey(path, frame, at_least=PAGE_SIZE)
    if image.whole.size < MIN_PAGE_SIZE and is_ornament(image.pixels):
        return _as_crop(image)
    coarse = image.pixels
    image = _at_least(PAGE_SIZE * math.sqrt(pages_in(image.pixels)), image, path, frame)
    found = _detect(image)
    boxes = [with_margin(detection.box, image.width, image.height) for detection in found]
    image = _fine_enough(image, path, frame, boxes)
    crops = tuple(
        Crop(detection.box, detection.kind, _picture(image, box))
        for detection, box in zip(found, boxes, strict=True)
    )
    return _as_page(image, crops, VERSION, coarse)


def analyse_crop(path: Path, frame: int = 0) -> PageAnalysis:
    """Return the one ornament that an image is."""
    return _as_crop(read_grey(path, frame, at_least=MAX_SIZE))


def analyse_canvas(canvas: Canvas, web: Web, is_crop: bool) -> PageAnalysis:
    """Return the ornaments on a IIIF page: found on a small copy, and each fetched at full resolution."""
    page = CanvasImage(canvas, web, grey=True)
    if not is_crop:
        page.refuse_stand_in()
    width, height = page.whole.width, page.whole.height
    overview = GreyImage(page.read(page.whole, overview_reduction(page.whole)), width, height)
    if is_crop:
        return _as_crop(overview)
    crops = tuple(
        Crop(
            detection.box,
            detection.kind,
            encode_picture(page.read(with_margin(detection.box, width, height))),
        )
        for detection in _detect(overview)
    )
    return _as_page(overview, crops, VERSION, overview.pixels)


def overview_reduction(whole: Box) -> float:
    return max(1, whole.size / OVERVIEW_SIZE)


def analyse_zones(path: Path, zoning: Zoning) -> PageAnalysis:
    """Return the ornaments that a layout file marks, less plain capitals, which link nobody."""
    image = read_grey(path, at_least=PAGE_SIZE)
    boxes = place_zones(zoning, image, path, lambda: [found.box for found in _detect(image)])
    marked = [
        (box, zone.kind)
        for box, zone in zip(boxes, zoning.zones, strict=True)
        if min(box.width, box.height) >= MIN_SIDE
    ]
    image = _fine_enough(image, path, 0, [box for box, _ in marked])
    crops = []
    for box, kind in marked:
        grey = image.cut(with_margin(box, image.width, image.height))
        if kind is not Kind.INITIAL or not is_plain_capital(image.cut(box)):
            crops.append(Crop(box, kind or kind_of_crop(grey), encode_picture(grey)))
    return _as_page(image, tuple(crops), "zones", image.pixels)


def picture_of_page(path: Path, frame: int) -> bytes:
    return encode_page(read_grey(path, frame, at_least=PAGE_SIZE).pixels)


def cut_pictures(page: Page, web: Web, boxes: Sequence[Box]) -> list[bytes]:
    """Return the working pictures of ornaments whose boxes are known, decoded as when they were found."""
    shown = [with_margin(box, page.width, page.height) for box in boxes]
    if page.canvas:
        canvas = CanvasImage(page.canvas, web, grey=True)
        return [encode_picture(canvas.read(box)) for box in shown]
    path, frame = Path(page.source), page.frame
    image = read_grey(path, frame, at_least=PAGE_SIZE)
    if list(boxes) == [image.whole]:
        return [_picture(read_grey(path, frame, at_least=MAX_SIZE), image.whole)]
    image = _at_least(PAGE_SIZE * math.sqrt(pages_in(image.pixels)), image, path, frame)
    image = replace(_fine_enough(image, path, frame, shown), width=page.width, height=page.height)
    return [_picture(image, box) for box in shown]


def crop_region(path: ImageSource, region: Box | None = None) -> tuple[Box, bytes]:
    """Return a part of an image, or all of it, with its working picture."""
    image = read_grey(path, at_least=MAX_SIZE)
    box = image.whole
    if region:
        box = box.intersection(region)
        if min(box.width, box.height) < MIN_SIDE:
            raise UsageError(
                f"The region {region} is too thin or outside {path}, which is {image.width}x{image.height}."
            )
    return box, _picture(_fine_enough(image, path, 0, [box]), box)


def read_crop(page: Page, box: Box, folder: Path) -> Array:
    """Return a box of a page of the collection in this folder, at full resolution and its own depth."""
    box = box.intersection(Box(0, 0, page.width, page.height))
    if page.canvas is None:
        check_scan(page, folder)
        pixels = _decoded(page, present_digest(Path(page.source)))
        return pixels[box.slices].copy()
    image = _opened(page.canvas, folder)
    check_unchanged(page, image.whole.width, image.whole.height)
    around = with_margin(box, page.width, page.height)  # as `add` fetched it, and may have it in the cache
    return image.read(around)[relative(box, around).slices].copy()


@lru_cache(maxsize=1)
def _decoded(page: Page, digest: str) -> Array:
    return read_page(page)


def open_canvas(canvas: Canvas, folder: Path) -> CanvasImage:
    return CanvasImage(
        canvas, Web(Collection(folder).cache / WEB_CACHE, since=time.time() - FAILED_SERVER_COOLDOWN_S)
    )


_opened = lru_cache(maxsize=1)(open_canvas)


def check_unchanged(page: Page, width: int, height: int) -> None:
    if (width, height) != (page.width, page.height):
        raise InputError(
            f"{page.source} is now {width}x{height}, but was {page.width}x{page.height} when its ornaments "
            f"were found. Remove its book, and add it again."
        )


def _detect(image: GreyImage) -> list[Detection]:
    """Return the ornaments on a page, with their boxes in the original's pixels."""
    rows, columns = image.pixels.shape
    across, down = image.width / columns, image.height / rows
    return [
        replace(detection, box=detection.box.scaled(across, down).intersection(image.whole))
        for detection in find_ornaments(image.pixels)
    ]


def _as_page(image: GreyImage, crops: tuple[Crop, ...], method: str, pixels: Grey) -> PageAnalysis:
    picture = encode_page(pixels) if any(crop.kind is not Kind.FLEURON for crop in crops) else b""
    return PageAnalysis(image.width, image.height, crops, method, take_fingerprint(pixels), picture)


def _as_crop(image: GreyImage) -> PageAnalysis:
    crop = Crop(image.whole, kind_of_crop(image.pixels), _picture(image, image.whole))
    return PageAnalysis(
        image.width, image.height, (crop,), VERSION, take_fingerprint(image.pixels, CROP_SIZE)
    )


def _fine_enough(image: GreyImage, path: ImageSource, frame: int, boxes: list[Box]) -> GreyImage:
    """Return the image, decoded again if these crops need more of its pixels."""
    needed = image.whole.size * max((min(1, MAX_SIZE / crop.size) for crop in boxes), default=0)
    return _at_least(needed, image, path, frame)


def _at_least(size: float, image: GreyImage, path: ImageSource, frame: int) -> GreyImage:
    enough = math.sqrt(image.pixels.size) >= min(size, image.whole.size)
    return image if enough else read_grey(path, frame, at_least=size)


def _picture(image: GreyImage, box: Box) -> bytes:
    return encode_picture(image.cut(box))


def read_grey_crop(page: Page, box: Box, folder: Path) -> Grey:
    """Return what a working picture shows of a page, which is the box and a margin, at full resolution."""
    return to_grey(read_crop(page, with_margin(box, page.width, page.height), folder))


def crop_box(page: Page, box: Box, folder: Path) -> Crop:
    """Return the ornament in a box that a person has drawn."""
    grey = read_grey_crop(page, box, folder)
    return Crop(box, kind_of_crop(grey), encode_picture(grey))
