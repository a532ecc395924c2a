"""Read captures one after another, and keep of each only what a question needs."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

import cv2

from oakgall.collection.ink_results import digest_of_source
from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.maps import map_of_parts
from oakgall.inks.survey.result import InkPassage
from oakgall.progress import Progress, counted, silent
from oakgall.sources.captures import Capture, CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike, as_list, find_captures
from oakgall.sources.captures.loading import load_stack
from oakgall.sources.captures.memory import without_pixels
from oakgall.sources.regions import named_apart, read_regions
from oakgall.vision.arrays import Grey, Mask
from oakgall.vision.false_colour import for_display
from oakgall.vision.mask import Writing, find_writing, preview
from oakgall.vision.spectrum.tiles import Tiles, measure_tiles
from oakgall.vision.spectrum.verdict import MIN_TILES, Sample
from oakgall.vision.stack import Plane, Stack
from oakgall.vision.texture.features import MIN_INK
from oakgall.vision.texture.samples import InkSample, find_segments, sample_ink

MAX_CAPTURES_AT_ONCE = 2  # read at once. Each holds a whole stack: 1.5 GB for 12 bands of 60 MP
MIN_INSIDE = 0.8  # share of a box. A hand overshoots an edge; more than this is another image's box


PICTURE_SIZE = 1200  # pixels, as the square root of the area: small writing is still legible
PICTURE_QUALITY = 80

# Pixels of support around a box. With 16 at first, darker neighbours hid a faint stamp from the mask.
MARGINS = (8, 128)

FAINT_WRITING = -3.0  # log odds
CONTEXT = 640  # pixels each way for a second look: in a box of two large letters, the mask finds nothing


RegionsLike: TypeAlias = Path | str | Sequence[Region | InkPassage | Box]  # a table, or the regions

Found = TypeVar("Found")


@dataclass(frozen=True)
class Examined(Generic[Found]):
    """What was found in some captures, less those that could not be read."""

    pictures: tuple[CapturePicture, ...]
    findings: tuple[Found, ...]
    failures: tuple[Failure, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Measured:
    captures: tuple[CapturePicture, ...]
    regions: tuple[Region, ...]  # in the order given, less those of captures that could not be read
    tiles: tuple[Tiles, ...]  # for each region
    failures: tuple[Failure, ...]
    strokes: tuple[bytes, ...]  # for each capture, a map of what was measured


@dataclass(frozen=True, slots=True)
class Sampled:
    captures: tuple[CapturePicture, ...]  # those that could be read
    samples: tuple[InkSample, ...]  # in the order of the regions
    failures: tuple[Failure, ...]


def find_with_regions(
    names: CaptureLike | Sequence[CaptureLike], options: CaptureOptions | None, regions: RegionsLike | None
) -> tuple[list[Capture], list[Region] | None]:
    """Return the captures asked for or, given regions, those that they mark and the regions."""
    captures = find_captures(names, options)
    if regions is None:
        return captures, None
    known = [capture.name for capture in captures]
    if (
        as_list(names) and options and options.bands
    ):  # the table of regions may cover the rest of the manuscript
        known += [capture.name for capture in find_captures((), CaptureOptions(options.bands))]
    if isinstance(regions, Path | str):
        rows = read_regions(Path(regions), dict.fromkeys(known))
    else:
        rows = _checked(named_apart(_as_regions(regions, captures)), known)
    marked = {row.capture for row in rows} & {capture.name for capture in captures}
    if not marked:
        raise InputError(f"None of the regions is on {', '.join(capture.name for capture in captures)}.")
    return [capture for capture in captures if capture.name in marked], [
        row for row in rows if row.capture in marked
    ]


def _checked(regions: list[Region], captures: Sequence[str]) -> list[Region]:
    if not regions or len({region.name for region in regions}) < len(regions):
        raise UsageError("Give one region or more, each with a name of its own.")
    for region in regions:
        if region.capture not in captures:
            raise UsageError(
                f"The region {region.name} is on {region.capture}, which is not among the captures."
            )
    return regions


def _as_regions(given: Sequence[Region | InkPassage | Box], captures: Sequence[Capture]) -> list[Region]:
    regions = []
    for number, region in enumerate(given, start=1):
        if isinstance(region, InkPassage):
            region = Region(f"passage {number}", region.capture, region.box)
        elif isinstance(region, Box):
            if len(captures) > 1:
                raise UsageError("A box does not say which capture it is on. Give a Region, which does.")
            region = Region(f"region {number}", captures[0].name, region)
        regions.append(region)
    return regions


def examine_captures(
    examine: Callable[[Capture, Stack], tuple[CapturePicture, Iterable[Found]]],
    captures: Sequence[Capture],
    progress: Progress,
    step: str = "Reading captures",
    at_once: int = MAX_CAPTURES_AT_ONCE,
) -> Examined[Found]:
    """Load and examine each capture. If examining one raises an error, the rest are not begun."""

    def work(capture: Capture) -> Examined[Found]:
        try:
            loaded = [load_stack(capture)]
        except InputError as error:
            return Examined((), (), (Failure(capture.bands[0].source, str(error)),))
        failures = loaded[0].failures
        picture, findings = examine(capture, loaded.pop())  # which may let the stack go before it is done
        return Examined((picture,), tuple(findings), failures)

    pool = ThreadPoolExecutor(min(at_once, os.cpu_count() or 1))
    try:
        parts = list(counted(pool.map(work, captures), len(captures), step, progress))
    finally:
        pool.shutdown(cancel_futures=True)
    return Examined(
        tuple(picture for part in parts for picture in part.pictures),
        tuple(finding for part in parts for finding in part.findings),
        tuple(failure for part in parts for failure in part.failures),
    )


def measure_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Measured:
    """Measure the tiles of these regions or, given None, of each capture as a region named after it."""

    def measure(
        capture: Capture, stack: Stack
    ) -> tuple[CapturePicture, list[tuple[dict[Region, Tiles], bytes]]]:
        placed = _placed(regions or [Region(capture.name, capture.name, stack.box)], stack)
        looks = {region: _look(stack, region) for region in placed}
        strokes = map_of_parts(stack.box, [(look.around, look.strokes) for look in looks.values()])
        return picture_of(capture, stack), [({region: look.tiles for region, look in looks.items()}, strokes)]

    examined = examine_captures(measure, captures, progress)
    found = {region.name: (region, tiles) for own, _ in examined.findings for region, tiles in own.items()}
    ordered = [found[named.name] for named in regions or captures if named.name in found]
    return Measured(
        examined.pictures,
        tuple(region for region, _ in ordered),
        tuple(tiles for _, tiles in ordered),
        examined.failures,
        tuple(strokes for _, strokes in examined.findings),
    )


def samples_of(captures: Sequence[Capture], regions: Sequence[Region]) -> list[Sample]:
    """Return the writing of each region, or raise an InputError if any has none that can be judged."""
    marked = {region.capture for region in _checked(list(regions), [capture.name for capture in captures])}
    measured = measure_captures([capture for capture in captures if capture.name in marked], regions, silent)
    samples = [
        Sample(own.name, own.capture, tiles)
        for own, tiles in zip(measured.regions, measured.tiles, strict=True)
    ]
    if len(samples) < len(regions):
        raise InputError("\n".join(failure.cause for failure in measured.failures))
    for sample in samples:
        if cause := sample.why_incomparable:
            raise InputError(cause)
    return samples


def sample_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Sampled:
    """Sample the ink of these regions or, given None, of the writing that is found in each capture."""

    def sample(capture: Capture, stack: Stack) -> tuple[CapturePicture, list[InkSample]]:
        if not stack.reflected:
            raise InputError(f"{capture.name} has only fluorescence. Add a visible or infrared image of it.")
        samples = list(
            _found(stack) if regions is None else map(partial(_sample, stack), _placed(regions, stack))
        )
        clearest = max(
            stack.reflected, key=lambda plane: sum(ink.visibility[plane.light].clarity for ink in samples)
        )
        return picture_of(capture, stack, clearest), samples

    examined = examine_captures(sample, captures, progress)
    order = {region.name: place for place, region in enumerate(regions or ())}
    samples = sorted(examined.findings, key=lambda ink: order.get(ink.region.name, 0))
    return Sampled(examined.pictures, tuple(samples), examined.failures)


def _placed(regions: Iterable[Region], stack: Stack) -> list[Region]:
    return [place_region(region, stack) for region in regions if region.capture == stack.name]


def _look_again(
    stack: Stack,
    region: Region,
    margins: Iterable[tuple[float, float]],
    measure: Callable[[Box, Writing], Found],
    is_enough: Callable[[Found], object],
) -> list[Found]:
    """Measure a region with each margin in turn, until the mask finds enough writing in it.

    The narrowest comes first, since darker neighbours would hide a faint stamp from the mask. But a box of
    one or two large letters may show it too little support. Last, it takes the person's word that fainter
    marks there are writing.
    """
    if region.box == stack.box:
        return [measure(stack.box, find_writing(stack))]
    boxes = list(dict.fromkeys(region.box.grown(*margin).intersection(stack.box) for margin in margins))
    looks = []
    for around, least in [*((box, 0.0) for box in boxes), (boxes[0], FAINT_WRITING)]:
        part = stack.crop(around)
        looks.append(measure(around, find_writing(part, preview(part, is_part=True), least)))
        if is_enough(looks[-1]):
            break
    return looks


@dataclass(frozen=True, slots=True, eq=False)
class _Look:
    tiles: Tiles
    around: Box
    strokes: Mask  # in that box: those that a verdict rests on


def _look(stack: Stack, region: Region) -> _Look:
    def measure(around: Box, writing: Writing) -> _Look:
        within = region.mask(around)
        tiles = measure_tiles(stack.crop(around), writing, within)
        return _Look(tiles, around, writing.ink & within & Sample("", "", tiles).tiles.cover(within.shape))

    margins = ((margin, margin) for margin in MARGINS)
    looks = _look_again(stack, region, margins, measure, lambda look: len(look.tiles) >= 2 * MIN_TILES)
    return max(looks, key=lambda look: len(look.tiles))


def _sample(stack: Stack, region: Region) -> InkSample:
    box = region.box

    def measure(around: Box, writing: Writing) -> InkSample:
        own = Box(box.x - around.x, box.y - around.y, box.width, box.height).slices
        return sample_ink(region, stack.crop(box), writing.ink[own], writing.support[own])

    margins = (0, 0), (max(0, CONTEXT - box.width) / 2, max(0, CONTEXT - box.height) / 2)
    looks = _look_again(stack, region, margins, measure, lambda sample: sample.ink.mean() >= MIN_INK)
    return max(looks, key=lambda sample: sample.ink.sum())


def place_region(region: Region, stack: Stack) -> Region:
    """Return the region cut to the capture's edges, or refuse one that was drawn on another image."""
    box = region.box.intersection(stack.box)
    if not box.area or box.area < MIN_INSIDE * region.box.area:
        raise InputError(
            f"The region {region.name} ({region.box}) lies outside {region.capture}, which is "
            f"{stack.width}x{stack.height}. Give its place in the upright, full-size image's pixels."
        )
    return replace(region, box=box)


def displayed(planes: Sequence[Plane]) -> list[Grey]:
    """Return the planes of one picture in 8 bits. An ordinary colour scan keeps its own look."""
    first = planes[0]
    as_stored = first.channel and first.pixels.itemsize == 1 and not first.linear
    return [plane.pixels if as_stored else for_display(plane) for plane in planes]


def picture_of(capture: Capture, stack: Stack, clearest: Plane | None = None) -> CapturePicture:
    """Return a reduced picture of a capture: in colour if it has any, or else in its `clearest` plane."""
    colour = [plane for plane in stack.reflected if plane.channel]
    scale = min(1, PICTURE_SIZE / math.sqrt(stack.width * stack.height))
    size = math.ceil(stack.width * scale), math.ceil(stack.height * scale)
    shown = colour or [clearest or (stack.reflected or stack.planes)[0]]
    small = [
        replace(plane, pixels=cv2.resize(plane.pixels, size, None, 0, 0, cv2.INTER_AREA)) for plane in shown
    ]
    picture = cv2.merge(displayed(small))
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1].tobytes()
    checksums = tuple(digest_of_source(band.source) for band in capture.bands)
    bands = tuple(map(without_pixels, capture.bands))
    return CapturePicture(
        capture.name, stack.width, stack.height, jpeg, bands, capture.book, capture.page, checksums
    )


def _found(stack: Stack) -> Iterator[InkSample]:
    writing = find_writing(stack)
    for number, box in enumerate(find_segments(writing.ink), 1):
        region = Region(f"{stack.name}:{number}", stack.name, box)
        yield sample_ink(region, stack.crop(box), writing.ink[box.slices], writing.support[box.slices])
