"""Keep a PDF open between pages, but not for so long that it fills memory.

PDFium keeps every stream that it has read until the document is closed, and opening a document
parses its index and its list of pages. So it is opened again after a fixed amount of reading.
"""

import atexit
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pypdfium2 as pdfium

from oakgall.sources.images.frames import UnusableImageError

MOST_KEPT = 32_000_000  # bytes: less than one decoded page, and enough that opening is a small cost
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
        status = path.stat()
        version = path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns
        self.reader.file = file
        if self.document is None or version != self.version or self.reader.count > MOST_KEPT:
            self.clear()
            self.document, self.version = _open(self.reader, status.st_size), version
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
    with _kept.lock, path.open("rb") as file:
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
