"""Read captures, and keep only the tiles of their writing."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

from oakgall.errors import InputError, UsageError
from oakgall.inks.mask import find_writing
from oakgall.inks.spectrum.tiles import Tiles, measure_tiles
from oakgall.inks.stack import Stack
from oakgall.records.books import Failure
from oakgall.records.captures import Capture, CaptureOptions, CapturePicture, Region
from oakgall.sources.regions import named_apart, read_regions
from oakgall.workflows.inks.loading import Named, find_captures, load_stack, picture_of, place_region
from oakgall.workflows.progress import Progress, counted

Result = TypeVar("Result")
Marked: TypeAlias = Path | str | Sequence[Region]  # a table of regions, or the regions themselves

MOST_READERS = 2  # each holds a whole stack: 1.5 GB for 12 bands of 60 MP
# Pixels of support around a box. With 16 at first, darker neighbours hid a faint stamp from the mask.
MARGINS = (8, 128)


@dataclass(frozen=True, slots=True, eq=False)
class Measured:
    captures: tuple[CapturePicture, ...]
    regions: tuple[Region, ...]  # in the order given, less those of captures that could not be read
    tiles: tuple[Tiles, ...]  # for each region
    failures: tuple[Failure, ...]


def measure_captures(
    captures: Sequence[Capture], regions: Sequence[Region] | None, progress: Progress
) -> Measured:
    """Measure these regions or, given None, each capture as one region that is named after it."""

    parts = for_each_capture(_measure, captures, regions, progress)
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


def for_each_capture(
    work: Callable[[Capture, Sequence[Region] | None], Result],
    captures: Sequence[Capture],
    regions: Sequence[Region] | None,
    progress: Progress,
) -> list[Result]:
    """Return the work's result for each capture, given that capture's own regions."""
    own = [regions and [one for one in regions if one.capture == capture.name] for capture in captures]
    # Threads are enough: decoding and filtering release the interpreter's lock.
    pool = ThreadPoolExecutor(MOST_READERS)
    try:
        return list(counted(pool.map(work, captures, own), len(captures), "Reading captures", progress))
    finally:
        pool.shutdown(cancel_futures=True)


def _measure(capture: Capture, regions: Sequence[Region] | None) -> Measured:
    try:
        stack = load_stack(capture)
    except InputError as error:
        return Measured((), (), (), (Failure(capture.bands[0].source, str(error)),))
    whole = [Region(capture.name, capture.name, stack.box)]
    placed = tuple(place_region(region, stack) for region in regions or whole)
    tiles = tuple(_tiles(stack, region) for region in placed)
    return Measured((picture_of(capture, stack),), placed, tiles, stack.failures)


def _tiles(stack: Stack, region: Region) -> Tiles:
    """A box of one or two large letters may show the mask too little support. Then it looks wider."""
    for box in dict.fromkeys(region.box.grown(one, one).intersection(stack.box) for one in MARGINS):
        crop = stack.crop(box)
        if len(tiles := measure_tiles(crop, find_writing(crop), region.mask(box))):
            break
    return tiles


def find_marked(
    names: Sequence[Named], options: CaptureOptions | None, regions: Marked | None
) -> tuple[list[Capture], list[Region] | None]:
    """Return the captures asked for or, given regions, those that they mark and the regions."""
    captures = find_captures(names, options or CaptureOptions())
    if regions is None:
        return captures, None
    known = [capture.name for capture in captures]
    if names and options and options.bands:  # the table of regions may cover the rest of the manuscript
        known += [capture.name for capture in find_captures((), CaptureOptions(options.bands))]
    if isinstance(regions, Path | str):
        rows = read_regions(Path(regions), dict.fromkeys(known))
    else:
        rows = _checked(named_apart(regions), known)
    captures = [capture for capture in captures if any(capture.name == row.capture for row in rows)]
    return captures, [row for row in rows if any(capture.name == row.capture for capture in captures)]


def _checked(regions: list[Region], captures: Sequence[str]) -> list[Region]:
    if not regions or len({region.name for region in regions}) < len(regions):
        raise UsageError("Give one region or more, each with a name of its own.")
    for region in regions:
        if region.capture not in captures:
            raise UsageError(
                f"The region {region.name} is on {region.capture}, which is not among the captures."
            )
    return regions
