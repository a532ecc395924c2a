"""From a capture's images and cubes to a stack."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from oakgall.cancelling import stop_if_cancelled
from oakgall.errors import Failure, InputError
from oakgall.sources.captures import Band, Capture
from oakgall.sources.captures.bands import cube_bands_of
from oakgall.sources.captures.choices import fetch_band, names_canvases
from oakgall.sources.captures.memory import LoadedBand
from oakgall.sources.envi import Cube, header_of, read_cube, read_layers
from oakgall.sources.images.reading import count_frames, is_raw, read_image
from oakgall.vision.arrays import Array
from oakgall.vision.calibration import FULL_SCALE, calibrate
from oakgall.vision.light import SOME_INFRARED, Light
from oakgall.vision.registration import AlignedBand, align_band, cannot_be_misplaced
from oakgall.vision.stack import Placement, Plane, Stack, is_grey, planes_of

MAX_READERS = 3  # each holds a band twice while it is decoded or resampled
_Read = AlignedBand | tuple[Plane, ...] | Failure  # on the grid, not yet on it, or lost


def load_stack(capture: Capture) -> Stack:
    """Read a capture's bands onto the grid of the first.

    A band that cannot be read or registered is left out, and named in the stack's failures. The first
    must be read, since every box is in its pixels.
    """
    _refuse_copies(capture.bands)
    first = capture.grid or capture.bands[0]
    in_cubes = cube_planes(list(dict.fromkeys([first, *capture.bands])))
    grid = _planes(first, 0, in_cubes)

    def read(exposure: int) -> _Read:
        stop_if_cancelled()
        if exposure == 0 and capture.grid is None:
            return AlignedBand(grid, Placement())
        try:
            planes = _planes(
                capture.bands[exposure], exposure, in_cubes, len(grid) == 1 and first.light == Light()
            )
        except InputError as error:
            return Failure(capture.bands[exposure].source, str(error))
        one_cube = first in in_cubes and capture.bands[exposure].source == first.source
        if (capture.aligned or one_cube) and planes[0].pixels.shape == grid[0].pixels.shape:
            return AlignedBand(planes, Placement())
        return align_band(planes, grid) or planes

    # Threads are enough: decoding and filtering release the interpreter's lock.
    with ThreadPoolExecutor(min(MAX_READERS, os.cpu_count() or 1)) as pool:
        reading = [pool.submit(copy_context().run, read, at) for at in range(len(capture.bands))]
        bands = [future.result() for future in reading]
    for at, band in enumerate(capture.bands):
        loose = bands[at]
        if isinstance(loose, tuple):
            placed = [plane for band in bands if isinstance(band, AlignedBand) for plane in band.planes]
            bands[at] = _through_neighbours(loose, placed, grid) or _unregistered(band, loose, capture, grid)
    aligned = [band for band in bands if isinstance(band, AlignedBand)]
    failures = tuple(band for band in bands if isinstance(band, Failure))
    if not aligned:
        raise InputError("\n".join(failure.cause for failure in failures))
    planes = tuple(replace(plane, placement=band.placement) for band in aligned for plane in band.planes)
    stack = Stack(capture.name, planes, failures, capture.leaf)
    if capture.leaf and capture.leaf.intersection(stack.box).area <= capture.leaf.area / 2:
        raise InputError(
            f"The leaf {capture.leaf} lies outside {capture.name}, which is {stack.width}x{stack.height}."
        )
    return stack


def _refuse_copies(bands: Sequence[Band]) -> None:
    """One image under two names would make every ink stay dark in infrared."""
    for a, b in combinations((band for band in bands if band.frame is None), 2):
        with suppress(OSError, ValueError):  # it is no file, or is named when it is read
            if a.light.infrared != b.light.infrared and filecmp.cmp(a.source, b.source, shallow=False):
                lights = f"given as {a.light} and as {b.light}"
                raise InputError(f"{a.source} and {b.source} are one image, {lights}. Give two photographs.")


def _planes(
    band: Band, exposure: int, in_cubes: Mapping[Band, Plane], is_grey_beside: bool = False
) -> tuple[Plane, ...]:
    if band in in_cubes:
        return (replace(in_cubes[band], exposure=exposure),)
    image, raw = _image(band)
    if band.white or band.dark:
        white, dark = (_reference(Path(file), band) if file else None for file in (band.white, band.dark))
        try:
            image = calibrate(image, white, dark)
        except InputError as error:
            raise InputError(f"{band.source} cannot be corrected: {error}") from error
    if band.light == SOME_INFRARED and is_grey_beside and image.ndim == 3 and not is_grey(image):
        raise InputError(
            f"{band.source} is given as infrared, but is in colour where the visible photograph is grey. "
            "They seem to be swapped. If they are not, give its wavelength, as in f1_940nm."
        )
    full_scale = FULL_SCALE if raw or band.white or band.dark else None
    return planes_of(image, band.light, exposure, raw or band.linear, full_scale)


def _image(band: Band) -> tuple[Array, bool]:
    """Return a band's pixels, and whether they are a camera's raw values."""
    if isinstance(band, LoadedBand):
        return read_image(band.image), False
    if names_canvases(band.source):
        return fetch_band(band), False
    path = Path(band.source)
    if band.frame is None and (frames := count_frames(path)) > 1:
        raise InputError(
            f"{path} holds {frames} images, and does not name the wavelength of each. "
            "List them in a bands table, with a frame column."
        )
    return read_image(path, band.frame or 0, as_stored=band.linear), is_raw(path)


def _reference(path: Path, band: Band) -> Array:
    """Return a white or dark frame: the band's own page, if the file has a page for each band."""
    return read_image(path, (band.frame or 0) if count_frames(path) > 1 else 0, as_stored=band.linear)


def _through_neighbours(
    planes: Sequence[Plane], placed: Sequence[Plane], grid: Sequence[Plane]
) -> AlignedBand | None:
    """Writing that has faded too far to match the first band may still match the next in wavelength."""
    neighbours = [plane for plane in placed if not any(plane is first for first in grid)]
    if neighbours and (aligned := align_band(planes, neighbours)):
        return aligned
    return (
        AlignedBand(tuple(planes), Placement()) if cannot_be_misplaced(planes, [*grid, *neighbours]) else None
    )


def _unregistered(band: Band, planes: Sequence[Plane], capture: Capture, grid: Sequence[Plane]) -> Failure:
    first = Path((capture.grid or capture.bands[0]).source).name
    page = "" if band.frame is None else f" ({band.light})"
    same_size = planes[0].pixels.shape == grid[0].pixels.shape
    return Failure(
        band.source,
        f"{band.source}{page} was left out: too little of it matches {first}. "
        "Check that both show the same page, flat and in focus."
        + (" If nothing moved between them, say that they are aligned." if same_size else ""),
    )


def cube_planes(bands: Sequence[Band]) -> dict[Band, Plane]:
    """Return the plane of each band that lies in a cube."""
    together = defaultdict(list)
    for band in bands:
        if header_of(Path(band.source)):
            together[band.source, band.white, band.dark].append(band)
    return {
        band: plane
        for some in together.values()
        for band, plane in zip(some, _planes_in_cube(some), strict=True)
    }


def _planes_in_cube(bands: Sequence[Band]) -> list[Plane]:
    first, cube = bands[0], read_cube(Path(bands[0].source))
    groups = [cube_bands_of(band, cube) for band in bands]
    # Dividing by a white frame cancels the gains, and a dark frame holds the offsets.
    layers = read_layers(replace(cube, calibration=()) if first.white or first.dark else cube, groups)
    full_scale = layers.full_scale
    if first.white or first.dark:
        if not first.dark and any(offset for _, offset in cube.calibration):
            raise InputError(f"{cube.header} gives offsets, so its white frame needs a dark frame too.")
        whites, darks = (_reference_layers(file, cube, groups) for file in (first.white, first.dark))
        for image, white, dark in zip(layers.images, whites, darks, strict=True):
            try:
                corrected = calibrate(image, white, dark)
            except InputError as error:
                raise InputError(f"{cube.header} cannot be corrected: {error}") from error
            image[:] = corrected if image.itemsize == 2 else corrected >> 8
        full_scale = FULL_SCALE if layers.images[0].itemsize == 2 else 255
    # A spectral camera applies no tone curve, but a cube of 8 bits may have been made for the screen.
    return [
        Plane(image, band.light, full_scale, linear=band.linear or image.itemsize == 2)
        for band, image in zip(bands, layers.images, strict=True)
    ]


def _reference_layers(file: str, cube: Cube, groups: Sequence[Sequence[int]]) -> Sequence[Array | None]:
    """Return a white or dark cube's layers. A line camera's has a few lines, which stand for them all."""
    if not file:
        return [None] * len(groups)
    other = read_cube(Path(file)) if header_of(Path(file)) else None
    shared = ("width", "bands", "wavelengths", "sample_type", "calibration")
    if other is None or any(getattr(other, name) != getattr(cube, name) for name in shared):
        raise InputError(
            f"{file} cannot correct {cube.header}. Give a cube of the same width, bands, type and gains."
        )
    layers = read_layers(replace(other, calibration=()), groups)
    if layers.gain != 1:
        raise InputError(
            f"{cube.header} holds computed values. White and dark frames correct raw counts only."
        )
    if other.height == cube.height:
        return layers.images
    lines = (np.rint(image.mean(axis=0)).astype(image.dtype) for image in layers.images)
    return [np.broadcast_to(line, (cube.height, cube.width)) for line in lines]
