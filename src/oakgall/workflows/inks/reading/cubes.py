"""Read the bands that a capture takes from ENVI cubes, all of one file together."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oakgall.errors import InputError
from oakgall.inks.calibration import FULL_SCALE, calibrate
from oakgall.inks.stack import Plane
from oakgall.records.arrays import Array
from oakgall.records.captures import Band
from oakgall.sources.captures.stacked import cube_bands_of
from oakgall.sources.envi import Cube, header_of, read_cube, read_layers


def cube_planes(bands: Sequence[Band]) -> dict[Band, Plane]:
    """Return the plane of each band that lies in a cube."""
    together = defaultdict(list)
    for band in bands:
        if header_of(Path(band.source)):
            together[band.source, band.white, band.dark].append(band)
    return {
        band: plane for some in together.values() for band, plane in zip(some, _planes(some), strict=True)
    }


def _planes(bands: Sequence[Band]) -> list[Plane]:
    first, cube = bands[0], read_cube(Path(bands[0].source))
    groups = [cube_bands_of(band, cube) for band in bands]
    layers = read_layers(cube, groups)
    full_scale = layers.full_scale
    if first.white or first.dark:
        whites, darks = (_reference(file, cube, groups) for file in (first.white, first.dark))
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


def _reference(file: str, cube: Cube, groups: Sequence[Sequence[int]]) -> Sequence[Array | None]:
    """Return a white or dark cube's layers. A line camera's has a few lines, which stand for them all."""
    if not file:
        return [None] * len(groups)
    other = read_cube(Path(file)) if header_of(Path(file)) else None
    shared = ("width", "bands", "wavelengths", "sample_type")
    if other is None or any(getattr(other, name) != getattr(cube, name) for name in shared):
        raise InputError(
            f"{file} cannot correct {cube.header}. Give a cube of the same width, bands and type."
        )
    layers = read_layers(other, groups)
    if layers.gain != 1:
        raise InputError(f"{cube.header} holds computed values. Use --white and --dark on raw counts only.")
    if other.height == cube.height:
        return layers.images
    lines = (np.rint(image.mean(axis=0)).astype(image.dtype) for image in layers.images)
    return [np.broadcast_to(line, (cube.height, cube.width)) for line in lines]
