"""The pictures of a collection's pages and impressions, for the screen."""

import io
import os
import threading
from functools import lru_cache
from pathlib import Path

from PIL import Image

from oakgall.collection.database import connect
from oakgall.collection.pictures import Jpegs
from oakgall.collection.subjects import read_page
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.imaging.pyramid import Pyramid
from oakgall.records.arrays import Array
from oakgall.records.books import Page
from oakgall.records.iiif import Canvas
from oakgall.reports.pictures import plate
from oakgall.sources.images import read_grey, read_image
from oakgall.sources.images.tones import to_eight_bits
from oakgall.workflows.pictures.sight import (
    check_unchanged,
    file_stamp,
    open_canvas,
    overview_reduction,
)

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


def page_by_id(folder: Path, number: int) -> Page:
    with connect(folder) as connection:
        page = read_page(connection, number)
    if not page.width:
        raise UsageError(f"Page {page.label} of {page.book} has not been read yet. Finish adding its book.")
    return page


def impression_picture(folder: Path, number: int, size: int | None = None) -> bytes:
    """Return the working picture as a JPEG. Given a size, it is reduced and its contrast is raised."""
    with connect(folder) as connection:
        jpeg = Jpegs(connection).get(number)
    if jpeg is None:
        raise UsageError(f"The collection has no impression {number}. It may have been withdrawn.")
    return plate(jpeg, size) if size else jpeg


def zoomable_page(folder: Path, number: int) -> Pyramid | WebPage:
    """Return a page's scan in 8 bits, or raise an InputError that says why it is out of reach."""
    page = page_by_id(folder, number)
    if page.canvas:
        scan: Pyramid | WebPage = _fetched(page.canvas, folder)
    else:
        with _decoding:
            scan = _decoded(page.source, page.frame, file_stamp(Path(page.source)))
    check_unchanged(page, scan.whole.width, scan.whole.height)
    return scan


def is_at_hand(page: Page) -> bool:
    """Say whether a page can be pictured without asking a library's server, or finding a missing disk."""
    return page.canvas is None and os.path.isfile(page.source)  # noqa: PTH113 (never raises)


def page_thumbnail(folder: Path, number: int) -> bytes:
    """Return a small grey JPEG of a page that is at hand."""
    page = page_by_id(folder, number)
    if page.canvas:
        raise UsageError(f"Page {page.label} of {page.book} is on its library's server. Ask for its tiles.")
    return _thumbnail(page.source, page.frame, file_stamp(Path(page.source)))


@lru_cache(maxsize=1024)
def _thumbnail(source: str, frame: int, stamp: object) -> bytes:
    with _glancing:
        image = Image.fromarray(read_grey(Path(source), frame, at_least=THUMBNAIL).pixels)
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(saved := io.BytesIO(), "JPEG", quality=80)
    return saved.getvalue()


@lru_cache(maxsize=2)
def _decoded(source: str, frame: int, stamp: object) -> Pyramid:
    return Pyramid(to_eight_bits(read_image(Path(source), frame)))


_fetched = lru_cache(maxsize=4)(WebPage)
