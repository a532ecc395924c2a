"""From what the user named to captures, and from a capture's files to a stack."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.inks.stack import Plane, Stack, planes_of
from oakgall.records.captures import (
    SOME_INFRARED,
    Band,
    Capture,
    CaptureOptions,
    CapturePicture,
    Light,
    Region,
)
from oakgall.sources.captures import read_band, read_captures

PICTURE_SIZE = 1200  # pixels, as the square root of the area: small writing is still legible
PICTURE_QUALITY = 80
LEAST_INSIDE = 0.8  # share of a box. A hand overshoots an edge; more than this is another image's box


def find_captures(names: Sequence[Path | str], options: CaptureOptions) -> list[Capture]:
    """Return the captures named or, given no names, all that the options describe. No image is opened."""
    listed = {one.name: one for one in read_captures(Path(options.bands))} if options.bands else {}
    if options.visible and options.infrared:
        bands = Band(str(options.visible), Light()), Band(str(options.infrared), SOME_INFRARED)
        return [Capture(Path(options.visible).stem, bands)]
    named = [listed.get(str(n)) or Capture(Path(n).stem, (Band(str(n), Light()),)) for n in names]
    return named or list(listed.values())


def load_stack(capture: Capture) -> Stack:
    """Read a capture's bands onto the grid of the first."""
    bands = enumerate(capture.bands)
    return Stack(capture.name, tuple(p for at, b in bands for p in planes_of(read_band(b), b.light, at)))


def place_region(region: Region, stack: Stack) -> Region:
    """Return the region cut to the capture's edges, or refuse one that was drawn on another image."""
    box: Box = region.box.intersection(stack.box)
    if not box.area or box.area < LEAST_INSIDE * region.box.area:
        raise InputError(
            f"The region {region.name} ({region.box}) lies outside {region.capture}, which is "
            f"{stack.width}x{stack.height}. Give its place in the upright, full-size image's pixels."
        )
    return replace(region, box=box)


def picture_of(capture: Capture, stack: Stack, plane: Plane | None = None) -> CapturePicture:
    """Return a reduced picture of a whole capture: in colour if it has any, or else of `plane`."""
    colour = [one for one in stack.reflected if one.channel]
    scale = min(1, PICTURE_SIZE / math.sqrt(stack.width * stack.height))
    size = math.ceil(stack.width * scale), math.ceil(stack.height * scale)
    shown = colour or [plane or stack.planes[0]]
    small = np.dstack([cv2.resize(one.pixels, size, None, 0, 0, cv2.INTER_AREA) for one in shown])
    if small.dtype != np.uint8:  # cameras use any part of the 16 bits
        small = cv2.convertScaleAbs(small, alpha=245 / max(float(np.percentile(small[::4, ::4], 99.5)), 1))
    jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()
    return CapturePicture(
        capture.name, stack.width, stack.height, jpeg, capture.bands, capture.book, capture.page
    )
