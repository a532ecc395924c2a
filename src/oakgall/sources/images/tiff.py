"""TIFF: many pages, pyramids, and any depth."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT, TiffFile, TiffPage

from oakgall.files import open_file
from oakgall.sources.images.formats import DecodeRequest, Frame, UnusableImageError, check_size
from oakgall.sources.images.tones import fill_range, on_white, quantise, to_srgb
from oakgall.vision.arrays import Array

# tifffile logs what it finds odd. What matters is raised here, so the rest need not reach a terminal.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_CHANNELS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_SENSORS = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
MAX_THUMBNAIL = 512  # px along its longer side
_TRUNCATED = "is truncated: {}. Copy it again."


def holds_raw(path: Path) -> bool:
    """Say whether this is a camera's raw file in a TIFF's form, as DNG, NEF, ARW and PEF are."""
    with open_file(path) as stream, TiffFile(stream) as file:
        if not len(file.pages):
            return False
        first = file.pages.first
        return first.is_dng or _main_picture(first).photometric in _SENSORS


def _main_picture(image: TiffPage) -> TiffPage:
    """TIFF/EP begins with a thumbnail, and has the picture itself in a SubIFD."""
    within = [page.aspage() for page in image.pages or ()] if image.is_reduced else []
    return max([image, *within], key=lambda page: (page.photometric in _SENSORS, _area(page)))


def count_frames(path: Path) -> int:
    with _pyramids(path) as pyramids:
        return len(pyramids)


def frame_labels(path: Path) -> list[tuple[str, ...]]:
    with _pyramids(path) as pyramids:
        pages = [pyramid[0] for pyramid in pyramids]
        slices = (pages[0].parent.imagej_metadata or {}).get("Labels", ())
        if len(slices) == len(pages):
            return [(str(label),) for label in slices]
        return [(str(page.tags.valueof("PageName", "")), page.description) for page in pages]


def decode(path: Path, request: DecodeRequest) -> Frame:
    with _pyramids(path) as pyramids:
        if not 0 <= request.frame < len(pyramids):
            raise UnusableImageError(f"has no page {request.frame + 1}: it has {len(pyramids)}.")
        full = pyramids[request.frame][0]
        check_size(full.imagewidth, full.imagelength)
        page = _smallest_level(pyramids[request.frame], request.at_least)
        pixels, tags = _pixels(page), full.tags
        is_cmyk = page.photometric == PHOTOMETRIC.SEPARATED
        pixels = to_srgb(pixels, full.iccprofile if is_cmyk else request.profile(full.iccprofile))
        orientation = int(tags.valueof("Orientation", 1))
        return Frame(pixels, full.imagewidth, full.imagelength, orientation, *_resolution(full))


def _resolution(page: TiffPage) -> tuple[tuple[float, float], bool]:
    with suppress(ArithmeticError, TypeError, ValueError):  # a bad tag costs the tag only
        if "XResolution" in page.tags and "YResolution" in page.tags:
            has_dpi = page.resolutionunit != RESUNIT.NONE
            return page.get_resolution(RESUNIT.INCH if has_dpi else None), has_dpi
    return (1, 1), False


@contextmanager
def _pyramids(path: Path) -> Iterator[list[list[TiffPage]]]:
    """Give each page of the book as its full-size image followed by its reduced ones."""
    with open_file(path) as stream, TiffFile(stream) as file:
        images = [_main_picture(page.aspage()) for page in file.pages]
        if len(images) == 2 and _is_exif_thumbnail(images[1], images[0]):
            del images[1]
        _check_whole(file, images)
        pyramids: list[list[TiffPage]] = []
        for image in images:
            if pyramids and (image.is_reduced or _is_next_level(pyramids[-1][-1], image)):
                pyramids[-1].append(image)
            elif not image.is_reduced and not image.is_mask:
                pyramids.append([image])
        yield pyramids or [images]


def _check_whole(file: TiffFile, images: list[TiffPage]) -> None:
    """tifffile stops in silence at the first page that is missing."""
    if not images or file.pages.next_page_offset is None:
        raise UnusableImageError(_TRUNCATED.format("its list of pages is missing"))
    handle = file.filehandle
    handle.seek(file.pages.next_page_offset)
    (following,) = struct.unpack(file.tiff.offsetformat, handle.read(file.tiff.offsetsize))
    if following:
        raise UnusableImageError(_TRUNCATED.format(f"it breaks off after page {len(images)}"))
    for number, image in enumerate(images, 1):
        ends = [start + size for start, size in zip(image.dataoffsets, image.databytecounts, strict=False)]
        if len(ends) < np.prod(image.chunked) or not 0 < max(ends) <= handle.size:
            raise UnusableImageError(_TRUNCATED.format(f"part of page {number} is missing"))


def _is_exif_thumbnail(second: TiffPage, first: TiffPage) -> bool:
    """Exif puts one second, with no flag, and perhaps with no size (CIPA DC-008, 4.6.8)."""
    longer = max(second.imagewidth, second.imagelength)
    is_small = longer <= min(MAX_THUMBNAIL, max(first.imagewidth, first.imagelength) / 4)
    is_marked = "JPEGInterchangeFormat" in second.tags or "ExifTag" in first.tags
    return is_small and not second.is_reduced and (is_marked or _same_shape(second, first))


def _is_next_level(larger: TiffPage, image: TiffPage) -> bool:
    """Some pyramids do not flag their levels, which are then known as tiled halves."""
    sides = (larger.imagewidth, image.imagewidth), (larger.imagelength, image.imagelength)
    return larger.is_tiled and image.is_tiled and all(abs(whole - 2 * half) <= 1 for whole, half in sides)


def _smallest_level(pyramid: list[TiffPage], at_least: float | None) -> TiffPage:
    full = pyramid[0]
    if at_least is None:
        return full
    levels = [*pyramid[1:], *(page.aspage() for page in full.pages or ())]
    usable = [
        level
        for level in levels
        if at_least**2 <= _area(level) < _area(full) and not level.is_mask and _same_shape(level, full)
    ]
    return min(usable, key=_area, default=full)


def _area(page: TiffPage) -> int:
    return page.imagewidth * page.imagelength


def _same_shape(level: TiffPage, full: TiffPage) -> bool:
    """A thumbnail may be padded or cropped, where a level is the whole page to within rounding."""
    skew = level.imagewidth * full.imagelength - level.imagelength * full.imagewidth
    return abs(skew) <= full.imagewidth + full.imagelength


def _pixels(page: TiffPage) -> Array:
    """Return grey, RGB or CMYK."""
    channels = _colour_channels(page)
    planes, _, height, width, interleaved = page.shaped
    stored = page.asarray(maxworkers=1).reshape(planes, height, width, interleaved)
    samples = np.moveaxis(stored, 0, -1).reshape(height, width, -1)
    if page.photometric == PHOTOMETRIC.PALETTE:
        return _palette(page)[samples[..., 0]]
    whole_numbers = samples.dtype.kind in "ub" and page.bitspersample <= 16
    samples = fill_range(samples, page.bitspersample) if whole_numbers else quantise(samples)
    colour = samples[..., 0] if channels == 1 else samples[..., :channels]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colour = ~colour
    extra = page.extrasamples[0] if page.extrasamples and channels < 4 else EXTRASAMPLE.UNSPECIFIED
    if extra == EXTRASAMPLE.UNSPECIFIED:
        return colour
    return on_white(colour, samples[..., channels], premultiplied=extra == EXTRASAMPLE.ASSOCALPHA)


def _colour_channels(page: TiffPage) -> int:
    channels = _CHANNELS.get(PHOTOMETRIC(page.photometric))
    # The JPEG codec gives RGB for YCbCr, and no other does.
    in_jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG) and page.shaped[0] == 1
    if channels is None or (page.photometric == PHOTOMETRIC.YCBCR and not in_jpeg):
        name = PHOTOMETRIC(page.photometric).name
        raise UnusableImageError(f"stores its colours as {name}. Save it as RGB or grey.")
    if page.imagedepth > 1 or page.samplesperpixel > channels + 1:
        raise UnusableImageError("holds a stack of bands in one image. Save each band as a file of its own.")
    return channels


def _palette(page: TiffPage) -> Array:
    colours = np.asarray(page.colormap).T
    # The standard asks for 16 bits, but some writers give 8.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
