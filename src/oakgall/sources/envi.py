"""ENVI cubes: a text header beside a file of bare samples."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from oakgall.errors import InputError
from oakgall.sources.images.formats import UnusableImageError, check_size
from oakgall.vision.arrays import Array
from oakgall.vision.stack import ceiling_of, full_scale_of

# -- What an ENVI header says of its cube, checked against the data file.

MAX_HEADER_BYTES = 10_000_000  # that of a thousand bands has about 50,000
MAX_WAVELENGTH = 1_000_000  # nm, where the infrared ends
_DATA_SUFFIXES = (".img", ".raw", ".dat", ".bsq", ".bil", ".bip", ".cube", ".hyspex", ".bin", ".float")
_TYPES = {
    "1": "u1",
    "2": "i2",
    "3": "i4",
    "4": "f4",
    "5": "f8",
    "12": "u2",
    "13": "u4",
    "14": "i8",
    "15": "u8",
}
_ORDERS = {"0": "<", "1": ">"}
_AXES = {"bsq": "byx", "bil": "ybx", "bip": "yxb"}  # band, line and sample, from the slowest
_NANOMETRES = {"nanomet": 1, "nm": 1, "micro": 1000, "um": 1000}
_FIELD = re.compile(r"^([^=\n]+)=[ \t]*(\s*\{[^{}]*\}|.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Cube:
    header: Path
    data: Path
    width: int
    height: int
    bands: int
    sample_type: str  # as NumPy spells it, with the byte order
    axes: str
    offset: int  # bytes before the first sample
    wavelengths: tuple[float, ...]  # nm; empty if the header gives none
    bad: frozenset[int]  # the bands, from 0, that the header marks as unusable
    no_data: float | None
    # Each band's gain and offset, which turn what is stored into what is meant. Empty if they are one.
    calibration: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True, slots=True)
class _Fields:
    path: Path
    values: Mapping[str, str]

    def error(self, name: str, wanted: str) -> InputError:
        said = f"gives {name} as '{self.values[name][:60]}'" if name in self.values else f"has no {name}"
        return InputError(f"{self.path} {said}, where {wanted} is needed. Export the cube again.")

    def whole(self, name: str, default: str = "") -> int:
        if not re.fullmatch("[0-9]{1,15}", text := self.values.get(name, default)):
            raise self.error(name, "a whole number")
        return int(text)

    def choice(self, name: str, choices: Mapping[str, str]) -> str:
        if self.values.get(name) not in choices:
            raise self.error(name, f"one of {', '.join(choices)}")
        return choices[self.values[name]]

    def numbers(self, name: str, count: int) -> list[float]:
        try:
            found = [float(word) for word in self.values.get(name, "").strip("{}").split(",") if word.strip()]
        except ValueError as error:
            raise self.error(name, "a list of numbers") from error
        if len(found) not in (0, count):
            raise self.error(name, f"a list of {count}, and not of {len(found)},")
        return found


def header_of(path: Path) -> Path | None:
    """Return the header of the cube that this file is either half of, or None if it is of no cube."""
    if path.suffix.lower() == ".hdr":
        return path
    if path.suffix.lower() in (".tif", ".tiff"):  # ENVI leaves a header beside each TIFF that it opens
        return None
    stems = [path.name, *([path.stem] if path.suffix.lower() in _DATA_SUFFIXES else [])]
    beside = (path.parent / (stem + suffix) for stem in stems for suffix in (".hdr", ".HDR"))
    return next(filter(Path.is_file, beside), None)


def read_cube(path: Path) -> Cube:
    """Return the cube of a header or of a data file. No sample is read."""
    header = header_of(path) or path
    try:
        fields = _fields(header)
        cube = _cube(fields, _data_of(header) if path == header else path)
        check_size(cube.width, cube.height)
        held = cube.data.stat().st_size
    except OSError as error:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    except UnusableImageError as error:
        raise InputError(f"{header} {error}") from error
    implied = cube.offset + cube.width * cube.height * cube.bands * int(cube.sample_type[-1])
    if held != implied:
        fault = "truncated" if held < implied else "too long"
        raise InputError(
            f"{cube.data} is {fault}: it has {held:,} bytes, where {header.name} implies {implied:,}. "
            "Copy both again, and check that they belong together."
        )
    return cube if "byte order" in fields.values else _in_smoother_order(cube, held)


def _in_smoother_order(cube: Cube, size: int) -> Cube:
    """ENVI takes the machine's own order if none is given. In the wrong one, a picture is noise."""
    kind = np.dtype(cube.sample_type)
    middle = cube.offset + (size - cube.offset) // kind.itemsize // 2 * kind.itemsize
    little = np.fromfile(cube.data, kind, _SURVEYED**2 * 10, offset=middle)

    def roughness(samples: Array) -> float:
        with np.errstate(all="ignore"):
            values = np.abs(samples.astype(np.float64))
            steps = np.abs(np.diff(values)) / (values[1:] + values[:-1])
            return float(np.nansum(steps))

    is_big = 2 * roughness(little.byteswap()) < roughness(little)
    return replace(cube, sample_type=cube.sample_type.replace("<", ">")) if is_big else cube


def _fields(header: Path) -> _Fields:
    with header.open("rb") as file:
        data = file.read(MAX_HEADER_BYTES + 1)
    text = data.decode("ascii", errors="ignore").lower()  # all that is used is ASCII
    if not text.lstrip().startswith("envi") or len(data) > MAX_HEADER_BYTES:
        raise InputError(
            f"{header} is not an ENVI header: a short text that starts with ENVI. Copy it again."
        )
    text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(";"))
    values = {" ".join(name.split()): " ".join(value.split()) for name, value in _FIELD.findall(text)}
    for name, value in values.items():
        if (
            name in ("wavelength", "bbl", "data gain values", "data offset values")
            and "{" in value
            and not value.endswith("}")
        ):
            raise InputError(f"{header} is truncated: its {name} list has no closing brace. Copy it again.")
    return _Fields(header, values)


def _data_of(header: Path) -> Path:
    if (bare := header.with_suffix("")).is_file():
        return bare
    beside = [path for path in header.parent.iterdir() if path.stem == header.stem and path.is_file()]
    found = sorted(path for path in beside if path.suffix.lower() in _DATA_SUFFIXES)
    if len(found) > 1:
        raise InputError(f"{header} may describe {found[0].name} or {found[1].name}. Name the one you mean.")
    if not found:
        raise InputError(f"{header} has no data file, such as {header.stem}.img or .raw. Put it beside it.")
    return found[0]


def _cube(fields: _Fields, data: Path) -> Cube:
    width, height, bands = (fields.whole(name) for name in ("samples", "lines", "bands"))
    if not bands:
        raise fields.error("bands", "at least 1")
    kind = fields.choice("data type", _TYPES)
    if fields.values.get("file compression", "0") != "0":
        raise InputError(
            f"{data} is compressed, which oakgall does not read. Unpack it with gzip, and take the line "
            f"`file compression` out of {fields.path.name}."
        )
    order = fields.choice("byte order", _ORDERS) if "byte order" in fields.values and kind != "u1" else "<"
    return Cube(
        fields.path,
        data,
        width,
        height,
        bands,
        sample_type=kind if kind == "u1" else order + kind,
        axes=fields.choice("interleave", _AXES),
        offset=fields.whole("header offset", "0"),
        wavelengths=_wavelengths(fields, bands),
        bad=frozenset(at for at, good in enumerate(fields.numbers("bbl", bands)) if not good),
        no_data=next(iter(fields.numbers("data ignore value", 1)), None),
        calibration=_calibration(fields, bands),
    )


def _calibration(fields: _Fields, bands: int) -> tuple[tuple[float, float], ...]:
    """A header may lead both to reflectance and to radiance. The first is what ink is measured in."""
    for meant in ("data reflectance", "data"):
        gains = fields.numbers(f"{meant} gain values", bands) or [1.0] * bands
        offsets = fields.numbers(f"{meant} offset values", bands) or [0.0] * bands
        if not all(map(math.isfinite, (*gains, *offsets))):
            raise fields.error(f"{meant} gain values", "a list of numbers, as for the offsets,")
        if set(gains) != {1} or any(offsets):
            return tuple(zip(gains, offsets, strict=True))
    return ()


def _wavelengths(fields: _Fields, bands: int) -> tuple[float, ...]:
    given, units = fields.numbers("wavelength", bands), fields.values.get("wavelength units", "unknown")
    if not given or units == "index":
        return ()
    if not all(map(math.isfinite, given)):
        raise fields.error("wavelength", "a list of numbers")
    factor = next((factor for name, factor in _NANOMETRES.items() if units.startswith(name)), None)
    # With no unit the values tell, since no camera for ink sees below 100 nm or beyond 20 micrometres.
    if factor is None and units not in ("unknown", "", "m"):  # "m" is what ASCII keeps of the micro sign's
        raise fields.error("wavelength units", "Nanometers or Micrometers")
    if factor is None and given == list(range(int(given[0]), int(given[0]) + bands)) and given[0] <= 1:
        return ()  # the bands' numbers
    found = tuple(round(value * (factor or (1000 if max(given) <= 20 else 1)), 1) for value in given)
    if not all(0 < wavelength < MAX_WAVELENGTH for wavelength in found):
        raise fields.error("wavelength", "a list of wavelengths of light")
    return found


# -- Read a cube a strip at a time, averaging the bands that are asked for as one.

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
            f"the limit is {MAX_SAMPLES // 10**6:,} million samples. Cut it into parts, or leave out bands."
        )
    try:
        bands = [band for group in groups for band in group]
        top = _full_scale(cube, bands)
        gain, full_scale = (1, top) if top and not cube.calibration else (_gain(cube, bands), 65535)
        kind = np.uint8 if full_scale == 255 and cube.sample_type == "u1" else np.uint16
        images = tuple(np.empty((cube.height, cube.width), kind) for _ in groups)
        for rows, strip in _strips(cube):
            for image, group in zip(images, groups, strict=True):
                values = _meant(cube, strip, list(group))
                if top and cube.calibration:  # what the sensor clipped is clipped, whatever its gain
                    values[(strip[list(group)] >= ceiling_of(top)) & ~np.isnan(values)] = full_scale / gain
                image[rows] = _mean(values, gain, full_scale)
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


def _meant(cube: Cube, strip: Array, bands: list[int]) -> Array:
    """Return these bands as floats, with gains and offsets applied, and NaN for what is missing."""
    stored = strip[bands]
    with np.errstate(over="ignore", invalid="ignore"):
        values = stored.astype(np.promote_types(stored.dtype, np.float32), order="C")
        if cube.calibration:
            gains, offsets = np.array(cube.calibration, np.float32)[bands].T[..., None, None]
            values = values * gains + offsets
    if stored.dtype.kind == "f":
        values[~np.isfinite(stored)] = np.nan
    if cube.no_data is not None:
        values[stored == cube.no_data] = np.nan
    return values


def _full_scale(cube: Cube, bands: list[int]) -> int | None:
    """Return the value at which the sensor clips, if the cube holds its counts."""
    if cube.sample_type == "u1":
        return 255
    if np.dtype(cube.sample_type).itemsize > 2:
        return None
    tops = [
        strip.max((1, 2), initial=0, where=cube.no_data is None or strip != cube.no_data)[bands].max()
        for _, strip in _strips(cube)
    ]
    return full_scale_of(np.array(tops, np.uint16))


def _gain(cube: Cube, bands: list[int]) -> float:
    """Return one gain for all bands, so that a spectrum keeps its shape."""
    down, across = (max(1, side // _SURVEYED) for side in (cube.height, cube.width))
    parts = [
        _meant(cube, strip[:, -rows.start % down :: down, ::across], bands[:: 1 if cube.calibration else 4])
        for rows, strip in _strips(cube)
    ]
    values = np.concatenate([part[np.isfinite(part)] for part in parts])
    if not values.size or (bright := float(np.quantile(values, 0.999))) <= 0:
        raise InputError(f"{cube.data} holds no positive values. Check that the capture was finished.")
    if not BRIGHTNESS[0] < bright < BRIGHTNESS[1]:
        raise InputError(
            f"{cube.data} holds values of about {bright:.0e}, which measure no light. "
            f"Check the data type and byte order in {cube.header.name}."
        )
    return 65535 / (HEADROOM * bright)


def _mean(meant: Array, gain: float, full_scale: int) -> Array:
    """What is missing in every band, or clipped in any, is white, so that it cannot pass for ink."""
    known = ~np.isnan(meant)
    with np.errstate(over="ignore"):
        values = np.where(known, meant, 0) * np.float32(gain)
    count = known.sum(axis=0, dtype=np.float32)
    mean = np.rint(values.clip(-full_scale, full_scale).sum(axis=0) / np.maximum(count, 1)).clip(0, None)
    mean[(count == 0) | (values.max(axis=0) >= ceiling_of(full_scale))] = full_scale
    return mean
