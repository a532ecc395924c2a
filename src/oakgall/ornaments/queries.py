"""A picture to search for or compare: from a file, an array, an impression, or a box drawn on a page."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import TypeAlias, cast

import cv2

from oakgall.collection import Collection
from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression, read_impression
from oakgall.collection.pictures import Jpegs
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.detection.scans import analyse_scan, crop_box, crop_region, read_crop
from oakgall.sources.books import Page
from oakgall.sources.images.memory import ImageLike, ImageSource, LoadedImage, as_source
from oakgall.sources.images.reading import read_grey
from oakgall.vision.arrays import Grey
from oakgall.vision.detection.crops import MIN_PAGE_SIZE, is_page
from oakgall.vision.matching.picture import MIN_SIDE, Part, Picture, resized, with_margin
from oakgall.vision.matching.verdict import Judgement

SHARP_SIZE = 1100  # px; fills a laptop's screen twice over
SAME_PICTURE = 0.9  # correlation at thumbnail size of a scan with the working picture that was cut from it


@dataclass(frozen=True, slots=True)
class Match:
    """One result of a search."""

    query: str
    query_box: Box = field(repr=False)
    rank: int
    impression: Impression
    judgement: Judgement
    # What agrees, in the query file's pixels; None if that is all, or nothing
    query_part: Box | None = field(default=None, repr=False)
    part: Box | None = field(default=None, repr=False)  # the same of the impression, in its page's pixels


@dataclass(frozen=True, slots=True)
class QueryImage:
    """A working picture, and where it is from. Boxes are in the pixels of its image or page."""

    name: str
    box: Box
    shown: Box  # the box, with whatever margin the picture has
    jpeg: bytes = field(repr=False)
    source: ImageSource | Page = field(repr=False)
    impression: Impression | None = None  # if it is one of this collection's
    is_whole: bool = False  # known to be one whole ornament


QueryLike: TypeAlias = ImageLike | int | Impression | Match | Block | Page | QueryImage


def resolve_query(given: QueryLike, folder: Path, name: str = "image") -> ImageSource | QueryImage:
    """Return a record or a number as a query, and anything else as an image that has yet to be read."""
    match given:
        case QueryImage():
            return given
        case Integral():
            return query_from_impression(int(given), folder)
        case Match():
            return _query_from_record(given.impression, folder)
        case Block():
            return _query_from_record(given.impressions[0], folder)
        case Impression():
            return _query_from_record(given, folder)
        case Page():
            _check_at_hand(given, folder)
            whole = read_crop(given, Box(0, 0, given.width, given.height), folder)
            return LoadedImage(f"{given.book}, {given.label}", whole)
    return as_source(cast(ImageLike, given), name)


def as_query(resolved: ImageSource | QueryImage, region: Box | None = None, name: str = "") -> QueryImage:
    if not isinstance(resolved, QueryImage):
        return query_from_image(resolved, region, name)
    if region:
        raise UsageError(f"{resolved.name} has its own box. Give a region with an image or a page.")
    return resolved


def query_from_image(path: ImageSource, region: Box | None = None, name: str = "") -> QueryImage:
    box, jpeg = crop_region(path, region)
    return QueryImage(name or path.name, box, box, jpeg, path)


def queries_on_page(path: ImageSource, name: str = "") -> list[QueryImage]:
    """Return each ornament that is found on the page in a file."""
    page = analyse_scan(path)
    return [
        QueryImage(
            name or path.name, crop.box, with_margin(crop.box, page.width, page.height), crop.picture, path
        )
        for crop in page.crops
    ]


def queries_in(
    image: ImageSource, region: Box | None = None, name: str = "", *, page: bool = False
) -> list[QueryImage]:
    """Return what to search for: each ornament of a page, and otherwise the image or its region."""
    if page:
        return queries_on_page(image, name)
    whole = query_from_image(image, region, name)
    return (queries_on_page(image, name) if not region and shows_a_page(whole) else []) or [whole]


def query_from_impression(number: int, folder: Path) -> QueryImage:
    """Return the picture that the collection keeps, which needs no scan."""
    with Collection(folder).reading() as collection:
        if (impression := read_impression(collection, number)) is None:
            raise UsageError(f"{folder} has no impression {number}, or it has been withdrawn.")
        jpeg = Jpegs(collection)[number]
    shown = shown_of(impression)
    return QueryImage(_name(impression), impression.box, shown, jpeg, impression.page, impression, True)


def _query_from_record(impression: Impression, folder: Path) -> QueryImage:
    """A record may be from another collection, in which its number is another ornament's."""
    if Collection(folder).exists:
        with suppress(UsageError):
            held = query_from_impression(impression.id, folder)
            if (held.source, held.box) == (impression.page, impression.box):
                return held
    _check_at_hand(impression.page, folder)
    return replace(
        query_from_box(impression.page, impression.box, folder), name=_name(impression), is_whole=True
    )


def _check_at_hand(page: Page, folder: Path) -> None:
    if page.canvas and not Collection(folder).exists:
        raise UsageError(f"{page.book} is on its library's server. Name the collection that it was added to.")


def _name(impression: Impression) -> str:
    return f"no. {impression.id}, {impression.page.book}, {impression.page.label}"


def query_from_box(page: Page, box: Box, folder: Path) -> QueryImage:
    within = box.intersection(Box(0, 0, page.width, page.height))
    if min(within.width, within.height) < MIN_SIDE:
        raise UsageError(f"The box {box} is too thin or off its page, which is {page.width}x{page.height}.")
    shown, jpeg = with_margin(within, page.width, page.height), crop_box(page, within, folder).picture
    return QueryImage(f"a box on {page.book}, {page.label}", within, shown, jpeg, page)


def shows_a_page(query: QueryImage) -> bool:
    may_be = not query.is_whole and query.shown.size >= MIN_PAGE_SIZE
    return may_be and is_page(Picture.decode(query.jpeg).grey)


def refuse_pages(*pictures: QueryImage) -> None:
    for query in filter(shows_a_page, pictures):
        raise UsageError(
            f"{query.name} looks like a page of text, and only ornaments can be compared. Crop it to one "
            "ornament, or add it to a collection and compare the impressions by their numbers."
        )


def shown_of(impression: Impression) -> Box:
    """Return what an impression's picture shows of its page."""
    return with_margin(impression.box, impression.page.width, impression.page.height)


def locate(part: Part | None, shown: Box) -> Box | None:
    """Return a part of a picture in the pixels of its file or page."""
    if part is None:
        return None
    box = part.box(shown.width, shown.height)
    return Box(shown.x + box.x, shown.y + box.y, box.width, box.height)


def read_sharp(query: QueryImage) -> Grey | None:
    """Return the picture with more pixels, for the eye, if it needs no scan or that is on this machine."""
    working, source = Picture.decode(query.jpeg), query.source
    if query.shown.size < 1.1 * working.size:
        return working.grey
    if isinstance(source, Page) and source.canvas:
        return None
    path, frame = (Path(source.source), source.frame) if isinstance(source, Page) else (source, 0)
    try:
        grey = _cut(path, frame, query.shown)
    except InputError:
        return None
    return grey if min(grey.shape) >= MIN_SIDE and _is_same(grey, working) else None


def best_grey(query: QueryImage) -> Grey:
    sharp = read_sharp(query)
    return Picture.decode(query.jpeg).grey if sharp is None else sharp


def _cut(path: ImageSource, frame: int, box: Box) -> Grey:
    # The page is at least as large as the box's far corner, and only its decoder knows how much larger.
    reduction = max(1, box.size / SHARP_SIZE)
    image = read_grey(path, frame, at_least=math.sqrt(box.right * box.bottom) / reduction)
    if math.sqrt(image.pixels.size) < (needed := math.sqrt(image.width * image.height) / reduction) - 1:
        image = read_grey(path, frame, at_least=needed)
    grey = image.cut(box)
    return resized(grey, SHARP_SIZE) if grey.size > SHARP_SIZE**2 else grey.copy()


def _is_same(grey: Grey, working: Picture) -> bool:
    """Another scan may have been saved under the name since."""
    small = working.at(64)
    now = cv2.resize(grey, small.shape[::-1], interpolation=cv2.INTER_AREA)
    return bool(cv2.matchTemplate(now, small, cv2.TM_CCOEFF_NORMED)[0, 0] >= SAME_PICTURE)
