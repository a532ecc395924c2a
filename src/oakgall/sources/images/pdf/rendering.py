"""Draw a page as a viewer shows it, less any reader's annotations."""

import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

from oakgall.records.arrays import Array
from oakgall.sources.images.frames import Frame, Request, UnusableImageError, check_size
from oakgall.sources.images.pdf.opening import opened
from oakgall.sources.images.pdf.resolution import Grid, grid_of, pictures_on

# PDFium stretches a picture over every pixel that it touches, so one that overshoots is blurred.
_INSET = 0.05  # pixels


def count_frames(path: Path) -> int:
    with opened(path) as document:
        return len(document)


def decode(path: Path, request: Request) -> Frame:
    with opened(path) as document:
        if not 0 <= request.frame < len(document):
            raise UnusableImageError(f"has no page {request.frame + 1}: it has {len(document)}.")
        try:
            with closing(document[request.frame]) as page:
                grid = grid_of(page, request.frame)
                check_size(grid.width, grid.height)
                pixels = _draw(page, grid, request)
                if pixels.min() == 255:  # PDFium leaves out in silence a picture that it cannot decode
                    for picture in pictures_on(page):
                        picture.get_bitmap().close()
        except pdfium.PdfiumError as error:
            raise UnusableImageError(
                f"is damaged: page {request.frame + 1} cannot be drawn. Download or copy it again."
            ) from error
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., at]) for at in (1, 2)):
        pixels = pixels[..., 0]
    return Frame(pixels, grid.width, grid.height)


def _draw(page: pdfium.PdfPage, grid: Grid, request: Request) -> Array:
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
