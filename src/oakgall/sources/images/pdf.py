"""PDF, a page at a time, through PDFium."""

import atexit
import ctypes
import io
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pypdfium2 as pdfium

from oakgall.files import open_file, size_of, status_of
from oakgall.geometry import Box
from oakgall.sources.images.formats import DecodeRequest, Frame, UnusableImageError, check_size
from oakgall.sources.images.jpeg_png_webp import decode_sound_jpeg
from oakgall.vision.arrays import Array

# -- Keep a PDF open between pages, but not for so long that it fills memory.
# PDFium keeps every stream that it has read until the document is closed, and opening a document parses its
# index and its list of pages. So it is opened again after a fixed amount of reading.

MAX_KEPT = 32_000_000  # bytes: less than one decoded page, and enough that opening is a small cost
_TAIL = 65_536  # bytes in which the end is looked for, since servers may append to a download
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


class _Reader(io.RawIOBase):
    """Counts what is read, through a handle that is lent for each use: Windows cannot move an open file."""

    file: BinaryIO
    count = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        self.count += len(buffer)
        return self.file.readinto(buffer)  # type: ignore[attr-defined]


class _KeptOpen:
    """The one document that a process has open."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # PDFium must not be entered by two threads, even for two documents
        self.reader = _Reader()
        self.version: object = None
        self.document: pdfium.PdfDocument | None = None

    def take(self, path: Path, file: BinaryIO) -> pdfium.PdfDocument:
        status = status_of(path)
        version = path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns
        self.reader.file = file
        if self.document is None or version != self.version or self.reader.count > MAX_KEPT:
            self.clear()
            self.document, self.version = _open(self.reader, size_of(path)), version
            self.reader.count = 0
        return self.document

    def clear(self) -> None:
        if self.document is not None:
            self.document.close()
        self.document = None


_kept = _KeptOpen()
atexit.register(_kept.clear)  # else pypdfium2 complains of it as the program ends


@contextmanager
def opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    with _kept.lock, open_file(path) as file:
        yield _kept.take(path, file)


def _open(reader: _Reader, size: int) -> pdfium.PdfDocument:
    # PDFium would mend a file that stops early, and give blank pages for what is missing.
    reader.seek(max(0, size - _TAIL))
    _, end, after = reader.file.read().rpartition(b"%%EOF")
    if not end or b" obj" in after:
        raise UnusableImageError("is truncated: the PDF has no end. Download or copy it again.")
    try:
        return pdfium.PdfDocument(reader)
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnusableImageError(
                "is encrypted. Open it with its password, and save a copy that has none."
            ) from error
        raise UnusableImageError("is a damaged PDF, or has no pages. Download or copy it again.") from error


# -- The grid of pixels on which a page is drawn: that of its scan, if it has one.

SCAN_SHARE = 0.25  # of the page's area
FINE_SHARE = 0.015  # of the page's area. Logos and watermarks cover less, and may be finer than the scan
HIDING_SHARE = 0.9  # of the page's area: a picture so large hides the text that was set before it
DRAWN_DENSITY = 300 / 72  # pixels to the point, for a page that is no scan
DRAWN_SIZE = 6000  # pixels, as the square root of the area: some PDFs take a point for each pixel
FINE_SIZE = 10_000  # pixels, likewise: the most at which a page is drawn for the sake of a small picture
MAX_STAMPS = 10  # runs of visible text that a library may write over a scan
_SQUARE = 0.01  # how far a scan's pixels may be from square through the rounding of its page's size
_STEPS = 2**22  # PDFium gives places on the shown page in whole parts of its sides

_Size = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Placed:
    """A picture's bounds on the upright page, in points from its top left corner."""

    left: float
    top: float
    width: float
    height: float
    across: float  # pixels to the point
    down: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def density(self) -> float:
        return max(self.across, self.down)


@dataclass(frozen=True, slots=True)
class Grid:
    """A page's size in pixels, and the whole pixels that its scan is to fill."""

    width: int
    height: int
    scan: Placed
    box: Box


def grid_of(page: pdfium.PdfPage, written: bytes) -> Grid:
    width, height = page.get_size()
    drawn = min(DRAWN_DENSITY, DRAWN_SIZE / math.sqrt(width * height))
    layers = _layers(page, written)
    scan, finest = (_finest(layers, share * width * height) for share in (SCAN_SHARE, FINE_SHARE))
    if scan is None or (scan.density < drawn and _is_typeset(page)):
        scan = Placed(0, 0, width, height, drawn, drawn)
    if finest and finest.density > scan.density * (1 + _SQUARE):
        density = min(finest.density, max(scan.density, FINE_SIZE / math.sqrt(width * height)))
        scan = finest if density == finest.density else Placed(0, 0, width, height, density, density)
    square = math.isclose(scan.across, scan.down, rel_tol=_SQUARE)
    across, down = (scan.across, scan.down) if square else (scan.density, scan.density)
    sides = max(1, round(scan.width * across)), max(1, round(scan.height * down))
    box = Box(round(scan.left * across), round(scan.top * down), *sides)
    return Grid(max(1, round(width * across)), max(1, round(height * down)), scan, box)


def pictures_on(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def _layers(page: pdfium.PdfPage, written: bytes) -> list[Placed]:
    """Return each picture at its own resolution or at its mask's, whichever is the finer."""
    pictures = pictures_on(page)
    for picture in pictures:
        check_size(*picture.get_px_size())
    masks = _mask_sizes(written)
    sizes = [picture.get_px_size() for picture in pictures]
    return [
        _place(page, picture, max(size, masks.get(size, size), key=math.prod))
        for picture, size in zip(pictures, sizes, strict=True)
    ]


def _finest(layers: list[Placed], enough: float) -> Placed | None:
    """Return the finest picture that, with any finer ones, covers so much of the page. It may be a strip."""
    covered = 0.0
    for finest in sorted(layers, key=lambda placed: -placed.density):
        covered += finest.area
        if covered >= enough:
            return finest
    return None


def _place(page: pdfium.PdfPage, picture: pdfium.PdfImage, size: _Size) -> Placed:
    matrix, form = picture.get_matrix(), picture.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    corners = [_shown(page, *matrix.on_point(x, y)) for x, y in ((0, 0), (1, 0), (0, 1), (1, 1))]
    row, column = corners[1] - corners[0], corners[2] - corners[0]
    if not row or not column:
        return Placed(0, 0, 0, 0, 0, 0)
    densities = size[0] / abs(row), size[1] / abs(column)
    across, down = densities if abs(row.real) >= abs(row.imag) else densities[::-1]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return Placed(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), across, down)


def _shown(page: pdfium.PdfPage, x: float, y: float) -> complex:
    """Return where a point of the page's own space lies once the page is cropped and turned."""
    across, down = ctypes.c_int(), ctypes.c_int()
    pdfium.raw.FPDF_PageToDevice(page, 0, 0, _STEPS, _STEPS, 0, x, y, across, down)
    return complex(across.value * page.get_width(), down.value * page.get_height()) / _STEPS


def _written_out(document: pdfium.PdfDocument, number: int) -> bytes:
    """Return a page as a PDF of its own, which shows what PDFium draws but does not list."""
    with pdfium.PdfDocument.new() as single:
        single.import_pages(document, [number])
        single.save(copy := io.BytesIO())
    return copy.getvalue()


def _mask_sizes(written: bytes) -> dict[_Size, _Size]:
    """Return the size of each picture's mask, by the picture's own. In a layered scan it is the finest."""
    if b"Mask" not in written:
        return {}
    import pypdf

    reader = pypdf.PdfReader(io.BytesIO(written))
    sizes: dict[_Size, _Size] = {}
    for picture in map(reader.get_object, list(reader.xref[0])):
        if isinstance(picture, dict) and "/Width" in picture:
            for mask in (picture[key] for key in ("/SMask", "/Mask") if key in picture):
                if isinstance(mask, dict):
                    size = int(mask["/Width"]), int(mask["/Height"])
                    check_size(*size)
                    sizes[int(picture["/Width"]), int(picture["/Height"])] = size
    return sizes


def _is_typeset(page: pdfium.PdfPage) -> bool:
    """Say whether text is set over the pictures. Recognised text lies under a scan, or is invisible."""
    runs = 0
    for item in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_TEXT]):
        if item.type == pdfium.raw.FPDF_PAGEOBJ_TEXT:
            runs += _is_visible(item)
        elif _place(page, item, (1, 1)).area > HIDING_SHARE * math.prod(page.get_size()):
            runs = 0
    return runs > MAX_STAMPS


def _is_visible(text: pdfium.PdfObject) -> bool:
    *colour, opacity = (ctypes.c_uint(255) for _ in range(4))
    pdfium.raw.FPDFPageObj_GetFillColor(text, *colour, opacity)
    mode = pdfium.raw.FPDFTextObj_GetTextRenderMode(text)
    return opacity.value > 0 and mode != pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE


# -- Draw a page as a viewer shows it, less any reader's annotations.

# PDFium stretches a picture over every pixel that it touches, so one that overshoots is blurred.
_INSET = 0.05  # pixels
_ALTERING = (b"Mask", b"/Decode", b"/TR", b"/OCG", b"/N 4")  # what can make a picture look otherwise
_HARMLESS = re.compile(rb"/DecodeParms|/Decode\s*\[(\s*0\s+1\b)+\s*\]")
_PLAIN = (
    pdfium.raw.FPDF_COLORSPACE_DEVICEGRAY,
    pdfium.raw.FPDF_COLORSPACE_DEVICERGB,
    pdfium.raw.FPDF_COLORSPACE_ICCBASED,
)


def count_frames(path: Path) -> int:
    with opened(path) as document:
        return len(document)


def decode(path: Path, request: DecodeRequest) -> Frame:
    with opened(path) as document:
        if not 0 <= request.frame < len(document):
            raise UnusableImageError(f"has no page {request.frame + 1}: it has {len(document)}.")
        try:
            with closing(document[request.frame]) as page:
                written = _written_out(document, request.frame) if pictures_on(page) else b""
                grid = grid_of(page, written)
                check_size(grid.width, grid.height)
                if (pixels := _bare_jpeg(page, written, grid, request)) is None:
                    pixels = _draw(page, grid, request)
                    _check_pictures(page, pixels)
        except (pdfium.PdfiumError, _DamagedPictureError) as error:
            raise UnusableImageError(
                f"is damaged: page {request.frame + 1} cannot be drawn. Download or copy it again."
            ) from error
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., at]) for at in (1, 2)):
        pixels = pixels[..., 0]
    return Frame(pixels, grid.width, grid.height)


class _DamagedPictureError(Exception):
    pass


def _bare_jpeg(page: pdfium.PdfPage, written: bytes, grid: Grid, request: DecodeRequest) -> Array | None:
    """Return a page in grey that is one upright JPEG and no more. libjpeg reduces it as it decodes."""
    if not request.grey or page.get_rotation():
        return None
    shown = [
        item for item in page.get_objects() if item.type != pdfium.raw.FPDF_PAGEOBJ_TEXT or _is_visible(item)
    ]
    if len(shown) != 1 or not isinstance(picture := shown[0], pdfium.PdfImage):
        return None
    matrix, size = picture.get_matrix(), (grid.width, grid.height)
    is_upright = matrix.a > 0 and matrix.d > 0 and not (matrix.b or matrix.c)
    is_clipped = pdfium.raw.FPDFClipPath_CountPaths(pdfium.raw.FPDFPageObj_GetClipPath(picture)) > 0
    if is_clipped or pdfium.raw.FPDFPageObj_HasTransparency(picture):
        return None
    if not (is_upright and picture.get_px_size() == size and grid.box == Box(0, 0, *size)):
        return None
    if picture.get_filters(skip_simple=True) != ["DCTDecode"]:
        return None
    if (colours := picture.get_metadata().colorspace) not in _PLAIN:
        return None
    around, _, after = written.partition(bytes(picture.get_data()))
    entries = _HARMLESS.sub(b"", around + after)
    is_grey = colours == pdfium.raw.FPDF_COLORSPACE_DEVICEGRAY
    if any(name in entries for name in _ALTERING) or (b"/ColorTransform" in entries and not is_grey):
        return None
    return _decoded_jpeg(picture, *(side / min(2 ** request.halvings(*size), 8) for side in size))


def _decoded_jpeg(picture: pdfium.PdfImage, width: float, height: float) -> Array | None:
    try:
        return decode_sound_jpeg(bytes(picture.get_data(decode_simple=True)), True, (width, height))
    except UnusableImageError as error:
        raise _DamagedPictureError from error


def _check_pictures(page: pdfium.PdfPage, drawn: Array) -> None:
    """PDFium draws a damaged JPEG in silence, and leaves out a picture that it cannot decode at all."""
    least = FINE_SHARE * math.prod(page.get_size())
    is_white = drawn.min() == 255
    pictures = [item for item in pictures_on(page) if is_white or _place(page, item, (1, 1)).area >= least]
    is_plainly_drawn = len(pictures) == 1 and np.mean(drawn[::4, ::4] == 255) < 0.5
    for picture in pictures:
        is_jpeg = picture.get_filters(skip_simple=True) == ["DCTDecode"]
        if not ((is_jpeg and _decoded_jpeg(picture, 1, 1) is not None) or is_plainly_drawn):
            picture.get_bitmap()


def _draw(page: pdfium.PdfPage, grid: Grid, request: DecodeRequest) -> Array:
    step = 2 ** request.halvings(grid.width, grid.height)
    width, height = math.ceil(grid.width / step), math.ceil(grid.height / step)
    box, scan = grid.box.scaled(width / grid.width, height / grid.height), grid.scan
    across, down = (box.width - 2 * _INSET) / scan.width, (box.height - 2 * _INSET) / scan.height
    left, top = box.x + _INSET - scan.left * across, box.y + _INSET - scan.top * down
    kind = pdfium.raw.FPDFBitmap_Gray if request.grey else pdfium.raw.FPDFBitmap_BGR
    with closing(pdfium.PdfBitmap.new_native(width, height, kind)) as bitmap:
        pixels = bitmap.to_numpy()  # the memory is Python's, and outlives the bitmap
        pixels.fill(255)
        pdfium.raw.FPDF_RenderPageBitmapWithMatrix(
            bitmap,
            page,
            pdfium.raw.FS_MATRIX(across, 0, 0, down, left, top),
            pdfium.raw.FS_RECTF(0, 0, width, height),
            0,
        )
    return pixels.reshape(height, width) if request.grey else pixels[..., ::-1]
