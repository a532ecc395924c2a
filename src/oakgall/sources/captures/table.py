"""bands.csv: which images show each page, and in what light."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.captures import SOME_INFRARED, Band, Capture, Light
from oakgall.sources.captures.lights import INFRARED_WORDS, parse_light, words
from oakgall.sources.captures.stacked import bands_in
from oakgall.sources.envi import header_of, read_cube
from oakgall.sources.paths import as_stored
from oakgall.sources.tables import Row, read_table

_REQUIRED = ("capture", "file", "wavelength_nm")
_COLUMNS = (*_REQUIRED, "frame", "white", "dark", "book", "page")
_ALIASES = {"wavelength": "wavelength_nm", "nm": "wavelength_nm", "filename": "file", "file name": "file"}


def read_captures(path: Path) -> list[Capture]:
    """Return the table's captures in its order. No pixel is read."""
    captures: dict[str, Capture] = {}
    for row in read_table(path, _REQUIRED, _ALIASES):
        name = row.required_text("capture")
        captures[name] = _with_place(captures.get(name, Capture(name, ())), row)
        for band in _bands(row):
            captures[name] = _with_band(captures[name], band, row)
    if not captures:
        raise InputError(f"{path} lists no bands. Add a row for each image.")
    return list(captures.values())


def _with_place(capture: Capture, row: Row) -> Capture:
    for column, known in (("book", capture.book), ("page", capture.page)):
        if known and row.text(column) not in ("", known):
            raise row.error(f"{column} is '{row.text(column)}', but '{known}' above for {capture.name}.")
    return replace(capture, book=capture.book or row.text("book"), page=capture.page or row.text("page"))


def _bands(row: Row) -> list[Band]:
    """Return the row's band, or all that its file holds if the row does not say which."""
    row.required_text("file")
    file, white, dark = (_path(row, column) for column in ("file", "white", "dark"))
    band = Band(file, _light(row), row.others(_COLUMNS), _frame(row), white, dark)
    is_whole_file = band.frame is None and not row.text("wavelength_nm")
    if is_whole_file and (held := bands_in(Path(file))):
        return [replace(one, other=band.other, white=white, dark=dark) for one in held]
    if header_of(Path(file)):
        with suppress(InputError):  # it is named as a failure when it is read
            return [replace(band, source=str(read_cube(Path(file)).data))]
    return [band]


def _with_band(capture: Capture, band: Band, row: Row) -> Capture:
    if band in capture.bands:
        return capture
    for other in capture.bands:
        if (other.source, other.frame) == (band.source, band.frame):
            raise row.error(
                f"this image is already the {other.light} band of {capture.name}. Check the file."
            )
        # Fluorescence is often taken through several filters under one lamp.
        if other.light == band.light and not band.light.fluorescence:
            raise row.error(
                f"{capture.name} already has a {band.light} band. Give this its own wavelength or capture."
            )
    return replace(capture, bands=(*capture.bands, band))


def _path(row: Row, column: str) -> str:
    return str(as_stored(row.path.parent, row.text(column))) if row.text(column) else ""


def _frame(row: Row) -> int | None:
    frame = row.optional_number("frame")
    if frame is not None and (frame < 1 or frame % 1):
        raise row.error(f"frame is {frame:g}. Count the file's images from 1.")
    return None if frame is None else int(frame) - 1


def _light(row: Row) -> Light:
    """The table alone says what light it is, whatever the file is called."""
    kind = unicodedata.normalize("NFKC", row.text("kind")).casefold()
    if row.text("wavelength_nm"):
        light = _stated_light(row)
    else:
        light = SOME_INFRARED if words(kind) & INFRARED_WORDS else Light()
    return replace(light, fluorescence=kind.startswith("uv") or "fluoresc" in kind)


def _stated_light(row: Row) -> Light:
    text = row.text("wavelength_nm")
    light = parse_light(text)
    if light is None and "-" not in text:  # a number in a spreadsheet's format, such as `1 050`
        light = parse_light(f"{row.number('wavelength_nm'):.2f}")
    if light is None:
        raise row.error(
            f"wavelength_nm is {text}. Give nanometres, such as 940 or 850-, or leave it empty for broadband."
        )
    return light
