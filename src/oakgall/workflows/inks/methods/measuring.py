"""Read captures, and keep only the tiles of their writing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from oakgall.errors import InputError
from oakgall.inks.mask import find_writing
from oakgall.inks.spectrum.tiles import Tiles, measure_tiles
from oakgall.inks.stack import Stack
from oakgall.records.books import Failure
from oakgall.records.captures import Capture, CapturePicture, Region
from oakgall.workflows.inks.reading.loading import for_each_capture, load_stack, place_region
from oakgall.workflows.inks.reading.pictures import picture_of
from oakgall.workflows.progress import Progress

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
