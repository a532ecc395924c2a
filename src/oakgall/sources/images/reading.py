"""Pick a file's decoder, turn its picture upright, and name the cause of any failure."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import cv2
import numpy as np

from oakgall.errors import InputError, is_lack_of_memory
from oakgall.geometry import Box
from oakgall.progress import decoding
from oakgall.sources.images.formats import (
    DecodeRequest,
    Frame,
    ImageFormat,
    UnusableImageError,
    check_size,
    identify,
)
from oakgall.sources.images.memory import ImageSource, LoadedImage
from oakgall.sources.images.tones import to_grey
from oakgall.vision.arrays import Array, Grey

_DECODERS = {
    ImageFormat.TIFF: "tiff",
    ImageFormat.PDF: "pdf",
    ImageFormat.JPEG_2000: "jpeg2000",
    ImageFormat.HEIC: "heic",
    ImageFormat.NETPBM: "netpbm",
    ImageFormat.RAW: "raw",
}
_PAGED = (ImageFormat.TIFF, ImageFormat.PDF)
_UNSUPPORTED = re.compile(
    r"not (a )?(supported|implemented|known)|unsupported|cannot handle|requires the", re.I
)
SQUARE = 1.02  # pixels are taken for square up to this ratio of their sides
MAX_STRETCH = 4.1  # a fax has 2. A greater ratio is a writer's slip


@dataclass(frozen=True, slots=True, eq=False)
class GreyImage:
    """An upright picture in 8-bit grey, perhaps reduced, with the size of the upright original."""

    pixels: Grey
    width: int
    height: int
    orientation: int = 1  # by which it was turned upright, as in Exif
    stored: tuple[int, int] = (0, 0)  # its width and height in the file
    dpi: float | None = None

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def cut(self, box: Box) -> Grey:
        """Return the pixels of a box that is given in those of the full-size image."""
        rows, columns = self.pixels.shape
        return self.pixels[box.scaled(columns / self.width, rows / self.height).slices]


def count_frames(path: Path) -> int:
    """Return the number of pages in an image file. Thumbnails and pyramid levels are not pages."""
    with _naming_failures(path):
        found = _format(path)
        return _decoder(found).count_frames(path) if found in _PAGED else 1


def frame_labels(path: Path) -> list[tuple[str, ...]]:
    """Return the names that a TIFF gives to each of its pages. Other formats give none."""
    with _naming_failures(path):
        return _decoder(ImageFormat.TIFF).frame_labels(path) if _format(path) is ImageFormat.TIFF else []


def read_image(path: ImageSource, frame: int = 0, *, as_stored: bool = False) -> Array:
    """Return a frame upright and at its own depth: uint8 or uint16, rows x columns (x RGB).

    Colours are turned into sRGB, unless they are wanted `as_stored`.
    """
    with _naming_failures(path):
        return _upright(_squared(_decode(path, DecodeRequest(frame, as_stored=as_stored)))).pixels


def read_grey(path: ImageSource, frame: int = 0, at_least: float | None = None) -> GreyImage:
    """Return a frame upright in 8-bit grey.

    Given `at_least`, it is reduced where the format makes that cheap, but the square root of
    its area stays at or above that many pixels.
    """
    with _naming_failures(path):
        decoded = _decode(path, DecodeRequest(frame, grey=True, at_least=at_least))
        upright = _upright(_squared(replace(decoded, pixels=to_grey(decoded.pixels))))
    stored, dpi = (decoded.width, decoded.height), max(_resolution(decoded)) if decoded.has_dpi else None
    return GreyImage(upright.pixels, upright.width, upright.height, decoded.orientation, stored, dpi)


def is_raw(path: Path) -> bool:
    """Say whether this is a camera's raw file, which `read_image` gives in proportion to light."""
    with _naming_failures(path):
        return _format(path) is ImageFormat.RAW


def _format(path: Path) -> ImageFormat:
    found = identify(path)
    if found is not ImageFormat.TIFF:
        return found
    from oakgall.sources.images import tiff

    return ImageFormat.RAW if tiff.holds_raw(path) else found


def _decoder(found: ImageFormat) -> ModuleType:
    # Imported on use: a book of JPEGs need not wait for tifffile, imagecodecs and PDFium.
    return import_module(f"oakgall.sources.images.{_DECODERS[found]}")


def _decode(path: ImageSource, request: DecodeRequest) -> Frame:
    if isinstance(path, LoadedImage):
        return Frame(path.pixels, path.pixels.shape[1], path.pixels.shape[0])
    found = _format(path)
    if request.frame != 0 and found not in _PAGED:
        raise UnusableImageError(f"has one page, so there is no page {request.frame + 1}.")
    if found in _DECODERS:
        return _decoder(found).decode(path, request)
    from oakgall.sources.images import jpeg_png_webp

    return jpeg_png_webp.DECODERS[found](path, request)


def _resolution(frame: Frame) -> tuple[float, float]:
    with suppress(ArithmeticError, TypeError, ValueError):  # a bad tag costs the tag only
        across, down = map(float, frame.resolution)
        if across > 0 and 1 / MAX_STRETCH < across / down < MAX_STRETCH:
            return across, down
    return 1, 1


def _squared(frame: Frame) -> Frame:
    """Stretch the coarser direction to the finer one's resolution."""
    across, down = _resolution(frame)
    if 1 / SQUARE <= across / down <= SQUARE:
        return frame
    wider, taller = max(1, down / across), max(1, across / down)
    width, height = round(frame.width * wider), round(frame.height * taller)
    check_size(width, height)
    size = round(frame.pixels.shape[1] * wider), round(frame.pixels.shape[0] * taller)
    return Frame(cv2.resize(np.ascontiguousarray(frame.pixels), size), width, height, frame.orientation)


def _upright(frame: Frame) -> Frame:
    pixels, width, height = frame.pixels, frame.width, frame.height
    if frame.orientation in (5, 6, 7, 8):
        pixels, width, height = pixels.swapaxes(0, 1), height, width
    if frame.orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if frame.orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return Frame(np.require(pixels, requirements=["C", "W"]), width, height)


@contextmanager
def _naming_failures(path: ImageSource) -> Iterator[None]:
    try:
        with decoding(path):
            yield
    except UnusableImageError as error:
        raise InputError(f"{path} {error}") from error
    except ImportError:
        raise
    except Exception as error:  # given damaged bytes, the decoders raise nearly every kind
        if is_lack_of_memory(error):
            raise InputError(f"{path} does not fit in memory. Use fewer jobs, or reduce it.") from error
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
        detail = " ".join(str(error).split()).rstrip(".")
        if isinstance(error, NotImplementedError) or _UNSUPPORTED.search(detail):
            raise InputError(
                f"{path} is stored in a way that oakgall cannot read ({detail}). "
                "Save it as a plain TIFF or PNG."
            ) from error
        raise InputError(f"{path} is truncated or damaged: {detail}. Copy it again.") from error
