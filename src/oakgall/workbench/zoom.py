"""Pages and bands for the screen, at any size."""

import io
import math
import threading
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from fastapi import HTTPException, Response
from PIL import Image

from oakgall.collection import Collection
from oakgall.collection.captures import CaptureOutline, ShownBand
from oakgall.collection.pages import page_by_id
from oakgall.collection.pictures import Jpegs
from oakgall.collection.scans import check_scan, read_page
from oakgall.errors import InputError, UsageError
from oakgall.files import file_stamp, is_present, present_digest
from oakgall.geometry import Box
from oakgall.inks.leaves import capture_picture, check_leaf, files_of, kept_capture
from oakgall.inks.reading import displayed
from oakgall.ornaments.detection.scans import check_unchanged, open_canvas, overview_reduction
from oakgall.reports.thumbnails import plate
from oakgall.sources.books import Page
from oakgall.sources.captures import Capture
from oakgall.sources.captures.loading import load_stack
from oakgall.sources.iiif import Canvas
from oakgall.sources.images.reading import read_grey
from oakgall.sources.images.tones import to_eight_bits
from oakgall.vision.arrays import Array
from oakgall.vision.false_colour import false_colour, false_colour_planes
from oakgall.vision.stack import Stack
from oakgall.workbench.responses import jpeg_response

# -- A picture at every size, for zooming.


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
        enough = (
            level for level in reversed(self._levels) if (level.shape[1] + 1) * reduction >= self.whole.width
        )
        level = next(enough, self._levels[0])
        rows, columns = level.shape[:2]
        part = box.scaled(columns / self.whole.width, rows / self.whole.height)
        x, y = min(part.x, columns - 1), min(part.y, rows - 1)  # a sliver at the edge may round to nothing
        return level[y : max(part.bottom, y + 1), x : max(part.right, x + 1)]


# -- Serve a picture as the tiles that viewer.js asks for, at ADDRESS/{halvings}/{column}/{row}.

TILE = 512  # px, as in viewer.js
MAX_HALVINGS = 20


class Zoomable(Protocol):
    """Such as a `Pyramid` of 8-bit grey or RGB."""

    whole: Box

    def read(self, box: Box, reduction: float = 1) -> Array: ...


def tile_response(picture: Zoomable, halvings: int, column: int, row: int) -> Response:
    reduction = 2 ** min(max(halvings, 0), MAX_HALVINGS)
    side = TILE * reduction
    if not (0 <= column * side < picture.whole.width and 0 <= row * side < picture.whole.height):
        raise HTTPException(404, "That tile lies outside the picture.")
    box = Box(column * side, row * side, side, side).intersection(picture.whole)
    size = math.ceil(box.width / reduction), math.ceil(box.height / reduction)
    saved = io.BytesIO()
    tile = Image.fromarray(picture.read(box, reduction)).resize(size, Image.Resampling.LANCZOS)
    tile.save(saved, "JPEG", quality=90, subsampling=0)
    return jpeg_response(saved.getvalue())


# -- The pictures of a collection's pages and impressions, for the screen.

THUMBNAIL = 360  # px on the longer side

_glancing = threading.Semaphore(2)  # some formats must be decoded whole, which takes much memory
_decoding = threading.Lock()  # a page's tiles are asked for at once, and must not each decode it


class WebPage:
    """A IIIF page: one small copy for the whole of it, and the server's help only for a closer look."""

    def __init__(self, canvas: Canvas, folder: Path) -> None:
        self._canvas, self._folder = canvas, folder
        image = open_canvas(canvas, folder)
        self.whole, self._reduction = image.whole, overview_reduction(image.whole)
        self._overview = Pyramid(to_eight_bits(image.read(self.whole, self._reduction)), self.whole)

    def read(self, box: Box, reduction: float = 1) -> Array:
        if reduction >= self._reduction:
            return self._overview.read(box, reduction)
        return to_eight_bits(open_canvas(self._canvas, self._folder).read(box, reduction))


def impression_picture(folder: Path, number: int, size: int | None = None) -> bytes:
    """Return the working picture as a JPEG. Given a size, it is reduced and its contrast is raised."""
    with Collection(folder).open() as collection:
        jpeg = Jpegs(collection).get(number)
    if jpeg is None:
        raise UsageError(f"The collection has no impression {number}. It may have been withdrawn.")
    return plate(jpeg, size) if size else jpeg


def zoomable_page(folder: Path, number: int) -> Pyramid | WebPage:
    """Return a page's scan in 8 bits, or raise an InputError that says why it is out of reach."""
    page = page_by_id(folder, number)
    if page.canvas:
        scan = _fetched(page.canvas, folder)
        check_unchanged(page, scan.whole.width, scan.whole.height)
        return scan
    with _decoding:
        check_scan(page, folder)
        return _decoded(page, present_digest(Path(page.source)))


def is_at_hand(page: Page) -> bool:
    """Say whether a page can be pictured without asking a library's server, or finding a missing disk."""
    return page.canvas is None and is_present(Path(page.source))


def page_thumbnail(folder: Path, number: int) -> bytes:
    """Return a small grey JPEG of a page that is at hand."""
    page = page_by_id(folder, number)
    if page.canvas:
        raise UsageError(f"Page {page.label} of {page.book} is on its library's server. Ask for its tiles.")
    check_scan(page, folder)
    return _thumbnail(page.source, page.frame, present_digest(Path(page.source)))


@lru_cache(maxsize=1024)
def _thumbnail(source: str, frame: int, digest: str) -> bytes:
    with _glancing:
        image = Image.fromarray(read_grey(Path(source), frame, at_least=THUMBNAIL).pixels)
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(saved := io.BytesIO(), "JPEG", quality=80)
    return saved.getvalue()


@lru_cache(maxsize=2)
def _decoded(page: Page, digest: str) -> Pyramid:
    return Pyramid(to_eight_bits(read_page(page)))


_fetched = lru_cache(maxsize=4)(WebPage)


# -- The bands of the capture that is being looked at, ready for zooming. One stack is held at a time.

PICTURES_HELD = 3  # colour, infrared and false colour, which is what people flick between

_loading = threading.Lock()  # a band's tiles are asked for at once, and must not each load it


def zoomable_band(number: int, band: int, *, collection: Path) -> Pyramid:
    """Return a picture of a capture's outline, counted from 1, or raise an InputError that says why not."""
    kept = kept_capture(number, collection=collection)
    if not 1 <= band <= len(kept.outline.shown):
        raise UsageError(f"{kept.capture.name} has no band {band}.")
    check_leaf(kept, collection)
    stamps = tuple(map(file_stamp, files_of(kept)))
    with _loading:
        return _pyramid(kept.capture, kept.outline, stamps, band)


def zoomable_copy(number: int, *, collection: Path) -> Pyramid:
    """Return the collection's own reduced copy, in the capture's pixels."""
    whole = kept_capture(number, collection=collection).outline.box
    return Pyramid(decoded(capture_picture(number, collection=collection)), whole)


def release_stack() -> None:
    """Make room for work that loads stacks of its own."""
    with _loading:
        _stack.cache_clear()


@lru_cache(maxsize=PICTURES_HELD)
def _pyramid(capture: Capture, outline: CaptureOutline, stamps: object, band: int) -> Pyramid:
    stack = _stack(capture, stamps)
    if stack.box != outline.box:  # its regions would no longer lie where they were drawn
        raise InputError(f"The images of {capture.name} have changed in size. Bring them again.")
    return Pyramid(band_picture(stack, outline.shown[band - 1]))


@lru_cache(maxsize=1)
def _stack(capture: Capture, stamps: object) -> Stack:
    _stack.cache_clear()  # before the next is loaded, and not after
    return load_stack(capture)


# -- A capture's registered bands and its false colour, as pictures for the screen.

UNCOVERED = 255  # as in false colour: a band's repeated edge must not pass for the page


def decoded(jpeg: bytes) -> Array:
    return cv2.cvtColor(
        np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB
    )


def band_picture(stack: Stack, shown: ShownBand) -> Array:
    """Return 8-bit grey or RGB at full size. It is for looking at, and not for measuring."""
    if shown.exposure is None and (mixed := false_colour_planes(stack)):
        return false_colour(mixed)
    planes = [plane for plane in stack.planes if plane.exposure == shown.exposure]
    if not planes:
        causes = (failure.cause for failure in stack.failures)
        raise InputError("\n".join([f"{shown.name} can no longer be shown.", *causes]))
    picture = cv2.merge(displayed(planes))
    if planes[0].footprint:
        picture[~planes[0].covered()] = UNCOVERED
    return picture
