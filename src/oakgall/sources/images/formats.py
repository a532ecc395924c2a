"""Which format a file has, what its decoder is asked for, and what that hands back."""

import math
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from oakgall.files import open_file
from oakgall.paths import UNREAD_SUFFIX
from oakgall.vision.arrays import Array

MAX_PIXELS = 1_000_000_000  # in one frame; a large sheet map is about 400 million
# Pictures that people bring and that no decoder here reads.
_UNREAD_SIGNATURES = {
    "an AVIF image": rb"....ftyp(.{4}){0,6}avi[fs]",
    "a GIF image": rb"GIF8[79]a",
    "a BMP image": rb"BM....\x00\x00\x00\x00",
    "a DjVu document": rb"AT&TFORM",
    "a Photoshop document": rb"8BPS",
    "a JPEG XL image": rb"\xff\x0a|\x00\x00\x00\x0cJXL ",
    "a JPEG XR image": rb"II\xbc\x01",
    "a JBIG2 image": rb"\x97JB2\r\n\x1a\n",
    "a PAM or PFM image": rb"P7\nWIDTH|P[Ff]\s+\d+\s",
    "an OpenEXR image": rb"v/1\x01",
    "a FITS image": rb"SIMPLE  =",
    "a PostScript document": rb"%!PS|\xc5\xd0\xd3\xc6",
}
_HEAD = 1024  # bytes, within which PDF readers look for the start
_WEB_PAGE = rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"
_READ = "JPEG, PNG, TIFF, JPEG 2000, WebP, HEIC, Netpbm or PDF"


class UnusableImageError(Exception):
    """What is wrong with a file and what to do, as a sentence that follows the file's name."""


@dataclass(frozen=True, slots=True)
class DecodeRequest:
    """Which frame to decode, and what the decoder may leave out to save time."""

    frame: int = 0
    grey: bool = False
    at_least: float | None = None  # pixels: the square root of the area. None asks for full size
    as_stored: bool = False  # the values are measurements, to which no colour profile is applied

    def profile(self, embedded: bytes | None) -> bytes | None:
        return None if self.grey or self.as_stored else embedded

    def halvings(self, width: int, height: int) -> int:
        """Return how many times an image of this size may be halved."""
        if self.at_least is None:
            return 0
        size = math.sqrt(width * height)
        return max(0, math.floor(math.log2(size / max(self.at_least, 1))))


@dataclass(frozen=True, slots=True)
class Frame:
    """A decoded picture, not yet turned upright."""

    pixels: Array  # uint8 or uint16, grey or RGB, perhaps reduced
    width: int  # at full size, as stored
    height: int
    orientation: int = 1  # as in Exif and TIFF, from 1 to 8
    resolution: tuple[float, float] = (1, 1)  # pixels to any one length, across and down, as stored
    has_dpi: bool = False  # that length is an inch


class ImageFormat(Enum):
    JPEG = "JPEG"
    PNG = "PNG"
    TIFF = "TIFF"
    JPEG_2000 = "JPEG 2000"
    WEBP = "WebP"
    HEIC = "HEIC"
    NETPBM = "Netpbm"
    PDF = "PDF"
    RAW = "camera raw"


_SIGNATURES = {
    # First, since some begin as a TIFF does and would give their thumbnail.
    ImageFormat.RAW: rb"II\*\x00....(CR\x02|IIII)|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\x00",
    ImageFormat.JPEG: rb"\xff\xd8\xff",
    ImageFormat.PNG: rb"\x89PNG\r\n\x1a\n",
    ImageFormat.TIFF: rb"II[*+]\x00|MM\x00[*+]",
    ImageFormat.JPEG_2000: rb"\x00\x00\x00\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    ImageFormat.WEBP: rb"RIFF....WEBP",
    ImageFormat.HEIC: rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    ImageFormat.NETPBM: rb"P[1-6]\s+[#\d]",
    ImageFormat.PDF: rb"(\xef\xbb\xbf)?\s*%PDF-",
}


def check_size(width: int, height: int) -> None:
    """Refuse a frame by its header, before any memory is spent on it."""
    if width < 1 or height < 1:
        raise UnusableImageError(f"is damaged: it claims to be {width} x {height} pixels. Copy it again.")
    if width * height > MAX_PIXELS:
        raise UnusableImageError(
            f"is too large: {width} x {height} pixels, where the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Reduce it, or cut it into parts."
        )


def identify(path: Path) -> ImageFormat:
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
    if path.suffix.lower() == ".pdf" and b"%PDF-" in head:
        return ImageFormat.PDF
    if UNREAD_SUFFIX.fullmatch(path.suffix):
        raise unread_format(f"a {path.suffix[1:].upper()} file")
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
    with open_file(path) as file:
        return file.read(_HEAD)
