"""What an ENVI header says of its cube, checked against the data file."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import InputError
from oakgall.sources.images.frames import UnusableImageError, check_size

MAX_HEADER_BYTES = 10_000_000  # that of a thousand bands has about 50,000
LONGEST_WAVE = 1_000_000  # nm, where the infrared ends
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
            found = [float(one) for one in self.values.get(name, "").strip("{}").split(",") if one.strip()]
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
        cube = _cube(_fields(header), _data_of(header) if path == header else path)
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
    return cube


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
        if name in ("wavelength", "bbl") and not value.endswith("}"):
            raise InputError(f"{header} is truncated: its {name} list has no closing brace. Copy it again.")
    return _Fields(header, values)


def _data_of(header: Path) -> Path:
    if (bare := header.with_suffix("")).is_file():
        return bare
    beside = [one for one in header.parent.iterdir() if one.stem == header.stem and one.is_file()]
    found = sorted(one for one in beside if one.suffix.lower() in _DATA_SUFFIXES)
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
    return Cube(
        fields.path,
        data,
        width,
        height,
        bands,
        sample_type=kind if kind == "u1" else fields.choice("byte order", _ORDERS) + kind,
        axes=fields.choice("interleave", _AXES),
        offset=fields.whole("header offset", "0"),
        wavelengths=_wavelengths(fields, bands),
        bad=frozenset(at for at, good in enumerate(fields.numbers("bbl", bands)) if not good),
        no_data=next(iter(fields.numbers("data ignore value", 1)), None),
    )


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
    found = tuple(round(one * (factor or (1000 if max(given) <= 20 else 1)), 1) for one in given)
    if not all(0 < one < LONGEST_WAVE for one in found):
        raise fields.error("wavelength", "a list of wavelengths of light")
    return found
