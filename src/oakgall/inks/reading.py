"""Read captures one after another, and keep of each only what a question needs."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import cv2

from oakgall.errors import Failure, InputError
from oakgall.geometry import Box, Region
from oakgall.progress import Progress, counted
from oakgall.sources.captures import Capture, CapturePicture
from oakgall.sources.captures.loading import load_stack
from oakgall.vision.arrays import Grey
from oakgall.vision.false_colour import for_display
from oakgall.vision.mask import find_writing
from oakgall.vision.spectrum.tiles import Tiles, measure_tiles
from oakgall.vision.stack import Plane, Stack
from oakgall.vision.texture.features import MIN_INK
from oakgall.vision.texture.samples import InkSample, find_segments, sample_ink

MAX_CAPTURES_AT_ONCE = 2  # read at once. Each holds a whole stack: 1.5 GB for 12 bands of 60 MP
MIN_INSIDE = 0.8  # share of a box. A hand overshoots an edge; more than this is another image's box

Result = TypeVar("Result")

PICTURE_SIZE = 1200  # pixels, as the square root of the area: small writing is still legible
PICTURE_QUALITY = 80

# Pixels of support around a box. With 16 at first, darker neighbours hid a faint stamp from the mask.
MARGINS = (8, 128)

CONTEXT = 640  # pixels each way for a second look: in a box of two large letters, the mask finds nothing


@dataclass(frozen=True, slots=True, eq=False)
class Measured:
    captures: tuple[CapturePicture, ...]
    regions: tuple[Region, ...]  # in the order given, less those of captures that could not be read
    tiles: tuple[Tiles, ...]  # for each region
    failures: tuple[Failure, ...]


@dataclass(frozen=True, slots=True)
class Sampled:
    captures: tuple[CapturePicture, ...]  # those that could be read
    samples: tuple[InkSample, ...]  # in the order of the regions
    failures: tuple[Failure, ...]


def place_region(region: Region, stack: Stack) -> Region:
    """Return the region cut to the capture's edges, or refuse one that was drawn on another image."""
    box = region.box.intersection(stack.box)
    if not box.area or box.area < MIN_INSIDE * region.box.area:
        raise InputError(
            f"The region {region.name} ({region.box}) lies outside {region.capture}, which is "
            f"{stack.width}x{stack.height}. Give its place in the upright, full-size image's pixels."
        )
    return replace(region, box=box)


def for_each_capture(
    work: Callable[[Capture], Result],
    captures: Sequence[Capture],
    progress: Progress,
    step: str = "Reading captures",
    at_once: int = MAX_CAPTURES_AT_ONCE,
) -> list[Result]:
    """Return the work's result for each capture. If one raises an error, the rest are not begun."""
    pool = ThreadPoolExecutor(min(at_once, os.cpu_count() or 1))
    try:
        return list(counted(pool.map(work, captures), len(captures), step, progress))
    finally:
        pool.shutdown(cancel_futures=True)


def displayed(planes: Sequence[Plane]) -> list[Grey]:
    """Return the planes of one picture in 8 bits. An ordinary colour scan keeps its own look."""
    first = planes[0]
    as_stored = first.channel and first.pixels.itemsize == 1 and not first.linear
    return [one.pixels if as_stored else for_display(one) for one in planes]


def picture_of(capture: Capture, stack: Stack, clearest: Plane | None = None) -> CapturePicture:
    """Return a reduced picture of a capture: in colour if it has any, or else in its `clearest` plane."""
    colour = [one for one in stack.reflected if one.channel]
    scale = min(1, PICTURE_SIZE / math.sqrt(stack.width * stack.height))
    size = math.ceil(stack.width * scale), math.ceil(stack.height * scale)
    shown = colour or [clearest or (stack.reflected or stack.planes)[0]]
    small = [replace(one, pixels=cv2.resize(one.pixels, size, None, 0, 0, cv2.INTER_AREA)) for one in shown]
    picture = cv2.merge(displayed(small))
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()
    return CapturePicture(
        capture.name, stack.width, stack.height, jpeg, capture.bands, capture.book, capture.page
    )


def measure_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Measured:
    """Measure these regions or, given None, each capture as one region that is named after it."""
    parts = for_each_capture(partial(_measure, regions=regions), captures, progress)
    found = {
        one.name: (one, tiles) for part in parts for one, tiles in zip(part.regions, part.tiles, strict=True)
    }
    names = [one.name for one in regions or captures if one.name in found]
    return Measured(
        tuple(picture for part in parts for picture in part.captures),
        tuple(found[name][0] for name in names),
        tuple(found[name][1] for name in names),
        tuple(failure for part in parts for failure in part.failures),
    )


def _measure(capture: Capture, regions: Sequence[Region] | None) -> Measured:
    try:
        stack = load_stack(capture)
    except InputError as error:
        return Measured((), (), (), (Failure(capture.bands[0].source, str(error)),))
    whole = [Region(capture.name, capture.name, stack.box)]
    placed = tuple(
        place_region(region, stack) for region in regions or whole if region.capture == capture.name
    )
    tiles = tuple(_tiles(stack, region) for region in placed)
    return Measured((picture_of(capture, stack),), placed, tiles, stack.failures)


def _tiles(stack: Stack, region: Region) -> Tiles:
    """A box of one or two large letters may show the mask too little support. Then it looks wider."""
    for box in dict.fromkeys(region.box.grown(one, one).intersection(stack.box) for one in MARGINS):
        crop = stack.crop(box)
        if len(tiles := measure_tiles(crop, find_writing(crop), region.mask(box))):
            break
    return tiles


def sample_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Sampled:
    """Sample these regions or, given None, the writing that is found in each capture."""
    parts = for_each_capture(partial(_sample, regions=regions), captures, progress)
    order = {region.name: place for place, region in enumerate(regions or ())}
    samples = (sample for part in parts for sample in part.samples)
    return Sampled(
        tuple(picture for part in parts for picture in part.captures),
        tuple(sorted(samples, key=lambda sample: order.get(sample.region.name, 0))),
        tuple(failure for part in parts for failure in part.failures),
    )


def _sample(capture: Capture, regions: Sequence[Region] | None) -> Sampled:
    try:
        stack = load_stack(capture)
    except InputError as error:
        return Sampled((), (), (Failure(capture.bands[0].source, str(error)),))
    if not stack.reflected:
        raise InputError(f"{capture.name} has only fluorescence. Add a visible or infrared image of it.")
    samples = tuple(_found(stack) if regions is None else _marked(stack, regions))
    clearest = max(stack.reflected, key=lambda one: sum(s.visibility[one.light].clarity for s in samples))
    return Sampled((picture_of(capture, stack, clearest),), samples, stack.failures)


def _marked(stack: Stack, regions: Sequence[Region]) -> Iterator[InkSample]:
    for region in (one for one in regions if one.capture == stack.name):
        placed = place_region(region, stack)
        # The box alone comes first, since darker neighbours would hide a faint stamp from the mask.
        sample = _masked_in(stack, placed, placed.box)
        if sample.ink.mean() < MIN_INK:
            wider = placed.box.grown(*(max(0, CONTEXT - side) / 2 for side in sample.ink.shape[::-1]))
            again = _masked_in(stack, placed, wider.intersection(stack.box))
            sample = max(sample, again, key=lambda one: one.ink.sum())
        yield sample


def _masked_in(stack: Stack, region: Region, around: Box) -> InkSample:
    box, writing = region.box, find_writing(stack.crop(around))
    own = Box(box.x - around.x, box.y - around.y, box.width, box.height).slices
    return sample_ink(region, stack.crop(box), writing.ink[own], writing.support[own])


def _found(stack: Stack) -> Iterator[InkSample]:
    writing = find_writing(stack)
    for number, box in enumerate(find_segments(writing.ink), 1):
        region = Region(f"{stack.name}:{number}", stack.name, box)
        yield sample_ink(region, stack.crop(box), writing.ink[box.slices], writing.support[box.slices])
