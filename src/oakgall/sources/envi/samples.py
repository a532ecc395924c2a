"""Read a cube a strip at a time, averaging the bands that are asked for as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.errors import InputError
from oakgall.inks.stack import ceiling_of, full_scale_of
from oakgall.records.arrays import Array
from oakgall.sources.envi.header import Cube

STRIP_BYTES = 16_000_000  # of the file, mapped at once
MAX_SAMPLES = 4_000_000_000  # kept of one cube, at 2 bytes each: 40 bands of 100 megapixels
HEADROOM = 2  # white, over the 99.9th percentile: a division by a dead pixel must not set the scale
BRIGHTNESS = (1e-25, 1e25)  # wide enough for any unit, from watts to counts of photons
_SURVEYED = 100  # points along each side that the percentile is taken from


@dataclass(frozen=True, slots=True, eq=False)
class Layers:
    images: tuple[Array, ...]  # uint8 or uint16, rows x columns
    full_scale: int  # which also marks what is clipped or missing
    gain: float  # by which the stored values were multiplied


def read_layers(cube: Cube, groups: Sequence[Sequence[int]]) -> Layers:
    """Return the mean of each group of bands. Whole numbers of up to 16 bits keep their values."""
    if len(groups) * cube.width * cube.height > MAX_SAMPLES:
        raise InputError(
            f"{cube.header} is too large: {len(groups)} bands of {cube.width} x {cube.height} pixels, where "
            f"the limit is {MAX_SAMPLES // 10**6:,} million samples. Cut it into parts, or use --leave-out."
        )
    try:
        gain, full_scale = _scale(cube, [band for group in groups for band in group])
        kind = np.uint8 if cube.sample_type == "u1" else np.uint16
        images = tuple(np.empty((cube.height, cube.width), kind) for _ in groups)
        for rows, strip in _strips(cube):
            for image, group in zip(images, groups, strict=True):
                image[rows] = _mean(strip[list(group)], cube.no_data, gain, full_scale)
    except OSError as error:
        raise InputError(f"{cube.data} cannot be opened: {error.strerror}.") from error
    return Layers(images, full_scale, gain)


def _strips(cube: Cube) -> Iterator[tuple[slice, Array]]:
    """Yield bands x rows x columns. Each has a mapping of its own, so that what was read is let go."""
    sizes = {"b": cube.bands, "y": cube.height, "x": cube.width}
    shape, order = tuple(sizes[axis] for axis in cube.axes), [cube.axes.index(axis) for axis in "byx"]
    step = max(1, STRIP_BYTES // (cube.bands * cube.width * np.dtype(cube.sample_type).itemsize))
    for top in range(0, cube.height, step):
        whole, rows = np.memmap(cube.data, cube.sample_type, "r", cube.offset, shape), slice(top, top + step)
        yield rows, np.asarray(whole).transpose(order)[:, rows]


def _known(values: Array, no_data: float | None) -> Array:
    return np.isfinite(values) if no_data is None else np.isfinite(values) & (values != no_data)


def _scale(cube: Cube, bands: list[int]) -> tuple[float, int]:
    """Return one gain and one full scale for all bands, so that a spectrum keeps its shape."""
    if cube.sample_type == "u1":
        return 1, 255
    if np.dtype(cube.sample_type).itemsize == 2:
        tops = [
            strip.max((1, 2), initial=0, where=cube.no_data is None or strip != cube.no_data)[bands].max()
            for _, strip in _strips(cube)
        ]
        return 1, full_scale_of(np.array(tops, np.uint16))
    down, across = (max(1, side // _SURVEYED) for side in (cube.height, cube.width))
    parts = [strip[:, -rows.start % down :: down, ::across][bands[::4]] for rows, strip in _strips(cube)]
    values = np.concatenate([part[_known(part, cube.no_data)] for part in parts])
    if not values.size or (bright := float(np.quantile(values, 0.999))) <= 0:
        raise InputError(f"{cube.data} holds no positive values. Check that the capture was finished.")
    if not BRIGHTNESS[0] < bright < BRIGHTNESS[1]:
        raise InputError(
            f"{cube.data} holds values of about {bright:.0e}, which measure no light. "
            f"Check the data type and byte order in {cube.header.name}."
        )
    return 65535 / (HEADROOM * bright), 65535


def _mean(stored: Array, no_data: float | None, gain: float, full_scale: int) -> Array:
    """What is missing in every band, or clipped in any, is white, so that it cannot pass for ink."""
    known = _known(stored, no_data)
    with np.errstate(over="ignore"):
        values = np.where(known, stored, 0).astype(np.float32, order="C") * np.float32(gain)
    count = known.sum(axis=0, dtype=np.float32)
    mean = np.rint(values.clip(-full_scale, full_scale).sum(axis=0) / np.maximum(count, 1)).clip(0, None)
    mean[(count == 0) | (values.max(axis=0) >= ceiling_of(full_scale))] = full_scale
    return mean
