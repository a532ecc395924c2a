"""Read one capture's files, a band at a time, and keep only the ink of its regions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.inks.samples import InkSample, sample_inks
from oakgall.inks.segments import find_segments
from oakgall.records.arrays import Array
from oakgall.records.books import Failure
from oakgall.records.captures import Band, Capture, CapturePicture, Light, Region
from oakgall.sources.captures import read_band

PICTURE_SIZE = 1200  # pixels, as the square root of the area: small writing is still legible
PICTURE_QUALITY = 80
LEAST_INSIDE = 0.8  # share of a box. A hand overshoots an edge; more than this is another image's box


@dataclass(frozen=True, slots=True)
class SampledCapture:
    picture: CapturePicture | None  # None if no band could be read
    samples: tuple[InkSample, ...]
    failures: tuple[Failure, ...]


def sample_capture(capture: Capture, regions: Sequence[Region] | None) -> SampledCapture:
    """Sample these regions of a capture or, given None, the writing that is found in it."""
    failures: dict[str, Failure] = {}
    if regions is None:
        regions = _found_regions(capture, failures)
    crops: dict[Light, list[Array]] = {}
    pictures: dict[Light, CapturePicture] = {}
    for band, image in _images(capture, failures):
        height, width = image.shape[:2]
        regions = [_inside(region, width, height) for region in regions]
        crops[band.light] = [_grey(image[region.box.slices]) for region in regions]
        pictures[band.light] = CapturePicture(capture.name, width, height, _jpeg(image), capture.bands)
    samples = sample_inks(regions, crops) if crops and regions else []
    picture = pictures[samples[0].masked_in] if samples else next(iter(pictures.values()), None)
    return SampledCapture(picture, tuple(samples), tuple(failures.values()))


def _images(capture: Capture, failures: dict[str, Failure]) -> Iterator[tuple[Band, Array]]:
    """Yield the bands of reflected light that can be read, and note the files that cannot."""
    reflected = [band for band in capture.bands if not band.light.fluorescence]
    if not reflected:
        raise InputError(f"{capture.name} has only fluorescence. Add a visible or infrared image of it.")
    size = None
    for band in reflected:
        try:
            image = read_band(band)
        except InputError as error:
            failures[band.source] = Failure(band.source, str(error))
            continue
        own = f"{image.shape[1]}x{image.shape[0]}"
        size = size or own
        if own != size:
            raise InputError(
                f"{band.source} is {own} but the bands of {capture.name} before it are {size}. "
                "Align it with them, or give it a capture of its own in the bands table."
            )
        yield band, image


def _found_regions(capture: Capture, failures: dict[str, Failure]) -> list[Region]:
    found = (find_segments(_grey(image)) for _, image in _images(capture, failures))
    boxes: list[Box] = max(found, key=len, default=[])
    return [Region(f"{capture.name}:{number}", capture.name, box) for number, box in enumerate(boxes, 1)]


def _inside(region: Region, width: int, height: int) -> Region:
    box = region.box.intersection(Box(0, 0, width, height))
    if not box.area or box.area < LEAST_INSIDE * region.box.area:
        raise InputError(
            f"The region {region.name} ({region.box}) lies outside {region.capture}, which is "
            f"{width}x{height}. Give x, y, width and height in the upright, full-size image's pixels."
        )
    return replace(region, box=box)


def _grey(image: Array) -> Array:
    """Return luminance at the image's own depth, as a copy, so that a crop does not hold its page."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image.copy()


def _jpeg(image: Array) -> bytes:
    height, width = image.shape[:2]
    scale = min(1, PICTURE_SIZE / math.sqrt(width * height))
    small = cv2.resize(
        image, (math.ceil(width * scale), math.ceil(height * scale)), None, 0, 0, cv2.INTER_AREA
    )
    if small.dtype != np.uint8:  # cameras use any part of the 16 bits
        small = cv2.convertScaleAbs(small, alpha=245 / max(float(np.percentile(small[::4, ::4], 99.5)), 1))
    if small.ndim == 3:
        small = cv2.cvtColor(small, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()
