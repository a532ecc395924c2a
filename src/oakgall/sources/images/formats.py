"""Which format a file has, from its first bytes."""

import re
from enum import Enum
from pathlib import Path

from oakgall.sources.images.frames import UnusableImageError


class Format(Enum):
    JPEG = "JPEG"
    PNG = "PNG"
    TIFF = "TIFF"
    JPEG_2000 = "JPEG 2000"
    WEBP = "WebP"
    HEIC = "HEIC"
    PDF = "PDF"
    RAW = "camera raw"


_SIGNATURES = {
    # First, since some begin as a TIFF does and would give their thumbnail.
    Format.RAW: rb"II\*\x00....(CR\x02|IIII)|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\x00",
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    Format.TIFF: rb"II[*+]\x00|MM\x00[*+]",
    Format.JPEG_2000: rb"\x00\x00\x00\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    Format.WEBP: rb"RIFF....WEBP",
    Format.HEIC: rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    Format.PDF: rb"(\xef\xbb\xbf)?\s*%PDF-",
}
# Pictures that people bring and that no decoder here reads.
_UNREAD_SIGNATURES = {
    "an AVIF image": rb"....ftyp(.{4}){0,6}avi[fs]",
    "a GIF image": rb"GIF8[79]a",
    "a BMP image": rb"BM....\x00\x00\x00\x00",
    "a DjVu document": rb"AT&TFORM",
    "a Photoshop document": rb"8BPS",
    "a JPEG XL image": rb"\xff\x0a|\x00\x00\x00\x0cJXL ",
}
_WEB_PAGE = rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"
_READ = "JPEG, PNG, TIFF, JPEG 2000, WebP, HEIC or PDF"


def identify(path: Path) -> Format:
    """Return the file's format, whatever its name says."""
    head = _head(path)
    if not head:
        raise UnusableImageError("is empty (0 bytes). Copy it again.")
    for description, signature in _UNREAD_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            raise unread_format(description)
    for found, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return found
    if re.match(_WEB_PAGE, head):
        raise UnusableImageError("holds a web page instead of an image. Download it again.")
    raise UnusableImageError(f"is not a {_READ} file, or its start is damaged. Copy or convert it again.")


def holds_picture(path: Path) -> bool:
    """Say whether the file begins as a picture does, be it one that can be read or not."""
    head = _head(path)
    signatures = [*_SIGNATURES.values(), *_UNREAD_SIGNATURES.values()]
    return any(re.match(signature, head, re.DOTALL) for signature in signatures)


def unread_format(description: str) -> UnusableImageError:
    return UnusableImageError(f"is {description}, which oakgall does not read. Export its pages as {_READ}.")


def _head(path: Path) -> bytes:
    if path.is_fifo():  # opening it would wait for ever
        raise UnusableImageError("is a pipe. Save the image as a file.")
    with path.open("rb") as file:
        return file.read(64)
