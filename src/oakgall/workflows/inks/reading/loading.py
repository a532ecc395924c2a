"""From a capture's files to a stack."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from oakgall.errors import InputError
from oakgall.inks.alignment import Aligned, align, cannot_be_misplaced
from oakgall.inks.calibration import FULL_SCALE, calibrate
from oakgall.inks.stack import Plane, Stack, planes_of
from oakgall.records.arrays import Array
from oakgall.records.books import Failure
from oakgall.records.captures import Band, Capture, Placement, Region
from oakgall.sources.captures.choices import fetch_band, names_canvases
from oakgall.sources.images import count_frames, is_raw, read_image
from oakgall.workflows.inks.reading.cubes import cube_planes
from oakgall.workflows.progress import Progress, counted

MOST_CAPTURES = 2  # read at once. Each holds a whole stack: 1.5 GB for 12 bands of 60 MP
MOST_READERS = 3  # each holds a band twice while it is decoded or resampled
LEAST_INSIDE = 0.8  # share of a box. A hand overshoots an edge; more than this is another image's box

Result = TypeVar("Result")
_Read = Aligned | tuple[Plane, ...] | Failure  # on the grid, not yet on it, or lost


def load_stack(capture: Capture) -> Stack:
    """Read a capture's bands onto the grid of the first.

    A band that cannot be read or registered is left out, and named in the stack's failures. The first
    must be read, since every box is in its pixels.
    """
    first = capture.grid or capture.bands[0]
    in_cubes = cube_planes(list(dict.fromkeys([first, *capture.bands])))
    grid = _planes(first, 0, in_cubes)

    def read(exposure: int) -> _Read:
        if exposure == 0 and capture.grid is None:
            return Aligned(grid, Placement())
        try:
            planes = _planes(capture.bands[exposure], exposure, in_cubes)
        except InputError as error:
            return Failure(capture.bands[exposure].source, str(error))
        one_cube = first in in_cubes and capture.bands[exposure].source == first.source
        if (capture.aligned or one_cube) and planes[0].pixels.shape == grid[0].pixels.shape:
            return Aligned(planes, Placement())
        return align(planes, grid) or planes

    # Threads are enough: decoding and filtering release the interpreter's lock.
    with ThreadPoolExecutor(min(MOST_READERS, os.cpu_count() or 1)) as pool:
        bands = list(pool.map(read, range(len(capture.bands))))
    for at, band in enumerate(capture.bands):
        loose = bands[at]
        if isinstance(loose, tuple):
            placed = [plane for one in bands if isinstance(one, Aligned) for plane in one.planes]
            bands[at] = _through_neighbours(loose, placed, grid) or _unregistered(band, loose, capture, grid)
    aligned = [band for band in bands if isinstance(band, Aligned)]
    failures = tuple(band for band in bands if isinstance(band, Failure))
    if not aligned:
        raise InputError("\n".join(failure.cause for failure in failures))
    planes = tuple(replace(plane, placement=band.placement) for band in aligned for plane in band.planes)
    return Stack(capture.name, planes, failures)


def _planes(band: Band, exposure: int, in_cubes: Mapping[Band, Plane]) -> tuple[Plane, ...]:
    if band in in_cubes:
        return (replace(in_cubes[band], exposure=exposure),)
    image, raw = _image(band)
    if band.white or band.dark:
        white, dark = (_reference(Path(file), band) if file else None for file in (band.white, band.dark))
        try:
            image = calibrate(image, white, dark)
        except InputError as error:
            raise InputError(f"{band.source} cannot be corrected: {error}") from error
    full_scale = FULL_SCALE if raw or band.white or band.dark else None
    return planes_of(image, band.light, exposure, raw or band.linear, full_scale)


def _image(band: Band) -> tuple[Array, bool]:
    """Return a band's pixels, and whether they are a camera's raw values."""
    if names_canvases(band.source):
        return fetch_band(band), False
    path = Path(band.source)
    if band.frame is None and (frames := count_frames(path)) > 1:
        raise InputError(
            f"{path} holds {frames} images, and does not name the wavelength of each. "
            "List them in a bands table, with a frame column."
        )
    return read_image(path, band.frame or 0), is_raw(path)


def _reference(path: Path, band: Band) -> Array:
    """Return a white or dark frame: the band's own page, if the file has a page for each band."""
    return read_image(path, (band.frame or 0) if count_frames(path) > 1 else 0)


def _through_neighbours(
    planes: Sequence[Plane], placed: Sequence[Plane], grid: Sequence[Plane]
) -> Aligned | None:
    """Writing that has faded too far to match the first band may still match the next in wavelength."""
    neighbours = [plane for plane in placed if not any(plane is first for first in grid)]
    if neighbours and (aligned := align(planes, neighbours)):
        return aligned
    return Aligned(tuple(planes), Placement()) if cannot_be_misplaced(planes, [*grid, *neighbours]) else None


def _unregistered(band: Band, planes: Sequence[Plane], capture: Capture, grid: Sequence[Plane]) -> Failure:
    first = Path((capture.grid or capture.bands[0]).source).name
    page = "" if band.frame is None else f" ({band.light})"
    same_size = planes[0].pixels.shape == grid[0].pixels.shape
    return Failure(
        band.source,
        f"{band.source}{page} was left out: too little of it matches {first}. "
        "Check that both show the same page, flat and in focus."
        + (" If nothing moved between them, add --aligned." if same_size else ""),
    )


def place_region(region: Region, stack: Stack) -> Region:
    """Return the region cut to the capture's edges, or refuse one that was drawn on another image."""
    box = region.box.intersection(stack.box)
    if not box.area or box.area < LEAST_INSIDE * region.box.area:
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
    at_once: int = MOST_CAPTURES,
) -> list[Result]:
    """Return the work's result for each capture. If one raises an error, the rest are not begun."""
    pool = ThreadPoolExecutor(min(at_once, os.cpu_count() or 1))
    try:
        return list(counted(pool.map(work, captures), len(captures), step, progress))
    finally:
        pool.shutdown(cancel_futures=True)
