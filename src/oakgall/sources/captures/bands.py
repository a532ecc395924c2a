"""The bands of a page as files: in a folder, stacked in one file, or listed in bands.csv."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.paths import as_stored, as_typed
from oakgall.sources.captures import Band, Capture
from oakgall.sources.captures.lights import (
    INFRARED_WORDS,
    WAVELENGTHS,
    labelled_light,
    parse_light,
    why_no_band,
    words,
)
from oakgall.sources.envi import Cube, header_of, read_cube
from oakgall.sources.folders import images_in
from oakgall.sources.images.reading import frame_labels
from oakgall.sources.tables import Row, read_table
from oakgall.vision.light import INFRARED_FROM, SOME_INFRARED, Light

# -- A folder of bands, whose file names say what each one is.

_MEGAVISION = re.compile(r"(.*\+[A-Za-z0-9]+)_\d{3}(?:_[A-Z]+)?")  # the leaf and light, the shot, the state
_NOT_BANDS = {"mask", "false", "white", "dark", "flat"}  # results, and white and dark frames


def read_folder(folder: Path, leaving: frozenset[str]) -> Capture:
    """Return the folder's bands: broadband first, then by wavelength, then fluorescence.

    The files whose names are in `leaving` need not make sense as bands.
    """
    _refuse_cube(folder)
    files = images_in(folder)
    unfit = _unfit(files)
    left_out = [file for file in files if as_typed(file.name) in leaving or file in unfit]
    lights = _lights([file for file in files if file not in unfit])
    bands = [Band(str(file), light) for file, light in lights.items() if light]
    unnamed = [file for file, light in lights.items() if not light and file not in left_out]
    if len(unnamed) == 1 and all(band.light.infrared or band.light.fluorescence for band in bands):
        bands.append(Band(str(unnamed.pop()), Light()))
    if unnamed:
        raise InputError(
            f"{unnamed[0]} has no wavelength in its name. A folder is the bands of one page: add one, "
            "such as _940nm or _colour, or leave it out. For several pages, name the images."
        )
    if not bands:
        raise InputError(f"{folder} holds no images of bands. Name an image, or the folder of one page.")
    check_distinct([band for band in bands if Path(band.source) not in left_out])
    bands.sort(key=lambda band: (band.light.fluorescence, band.light.wavelength or 0))
    stray = tuple(Band(str(file), Light()) for file in left_out if not lights.get(file))
    return Capture(folder.name, tuple(bands), left_out=stray)


def are_bands(files: list[Path]) -> bool:
    """Tell whether most of a folder's images are each in a light of its own, and so show one leaf."""
    unfit = _unfit(files)
    lights = list(_lights([file for file in files if file not in unfit]).values())
    reflected = [light for light in lights if light and not light.fluorescence]
    if len(set(lights)) < 2 or len(set(reflected)) < len(reflected):
        return False
    return lights.count(None) <= max(1, len(lights) // 3) and len(set(lights)) > len(lights) / 3


def _refuse_cube(folder: Path) -> None:
    """A picture beside a cube would be a mere preview of it."""
    for file in sorted(folder.glob("[!.]*")):
        header = header_of(file)
        if header and header != file:
            raise InputError(f"{folder} holds a cube. Name its header, such as {header}.")


def _unfit(files: list[Path]) -> set[Path]:
    """Return what is no band. Of MegaVision's shots in one light, the first flattened one (_F) stays."""
    # A word such as `ICA` in every name is part of the shelfmark.
    shelfmark = set.intersection(*(words(file.stem) for file in files)) if files[1:] else set()
    unfit = {file for file in files if why_no_band(file.stem, shelfmark)}
    first: dict[str, Path] = {}
    for file in sorted(files, key=lambda file: (file.stem.endswith("_R"), file.stem)):
        if (shot := _MEGAVISION.fullmatch(file.stem)) and first.setdefault(shot[1], file) != file:
            unfit.add(file)
    return unfit


def _lights(files: list[Path]) -> dict[Path, Light | None]:
    """Return the files that may be bands, each with the light that its name gives, if any."""
    # A word that every name has is part of the shelfmark, and says nothing of one file.
    everywhere = set.intersection(*(words(file.stem) for file in files)) if files else set()
    telling = _NOT_BANDS - everywhere
    return {file: labelled_light(file.stem) for file in files if not words(file.stem) & telling}


def check_distinct(bands: list[Band]) -> None:
    """Refuse two bands in one reflected light, which would be two pages."""
    seen: dict[Light, Band] = {}
    for band in bands:
        if seen.setdefault(band.light, band) != band and not band.light.fluorescence:
            raise InputError(
                f"{_name(seen[band.light])} and {_name(band)} are both {band.light}. "
                "Give each page a folder of its own, or list the files in a bands table."
            )


def _name(band: Band) -> str:
    return band.source if band.frame is None else f"page {band.frame + 1} of {band.source}"


# -- One file that holds all of a page's bands: an ENVI cube, or a TIFF with a page for each.

MAX_BANDS = 40  # kept of a cube. An ink's spectrum is smooth, so more add only noise, memory and time
# In nm. Each divides INFRARED_FROM, so that no span is part visible and part infrared.
_SPANS = [span for span in range(20, INFRARED_FROM + 1, 10) if INFRARED_FROM % span == 0]


def bands_in(path: Path) -> tuple[Band, ...]:
    """Return the bands of a file that holds several, or none if it is an ordinary image."""
    try:
        if header_of(path):
            return _cube_bands(read_cube(path))
        labels = frame_labels(path)
    except InputError:  # it is named as a failure when it is read, and costs that capture only
        return ()
    lights = [next(filter(None, map(labelled_light, texts)), None) for texts in labels]
    if len(lights) < 2 or None in lights or len(set(lights)) == 1:
        return ()
    bands = [Band(str(path), light, frame=at) for at, light in enumerate(lights) if light]
    check_distinct(bands)
    return tuple(bands)


def cube_bands_of(band: Band, cube: Cube) -> list[int]:
    """Return which of a cube's own bands are averaged as this one."""
    if band.frame is None and cube.bands > 1:
        _cube_bands(cube)  # its wavelengths may be what is wrong
        raise InputError(
            f"{cube.header} holds {cube.bands} bands. Leave its wavelength empty to use them all."
        )
    frame = band.frame or 0
    if frame >= cube.bands:
        raise InputError(f"{cube.header} has no band {frame + 1}: it has {cube.bands}.")
    start, end = band.light.wavelength or 0, band.light.up_to or 0
    within = [at for at, wavelength in _usable(cube).items() if start <= wavelength < end]
    return within if frame in within else [frame]


def _usable(cube: Cube) -> dict[int, float]:
    return {at: wavelength for at, wavelength in enumerate(cube.wavelengths) if at not in cube.bad}


def _cube_bands(cube: Cube) -> tuple[Band, ...]:
    usable = _usable(cube)
    if not usable:
        raise InputError(
            f"{cube.header} gives no wavelengths of usable bands. Add them to it, or list the bands "
            "in a bands table, with a frame column."
        )
    if not WAVELENGTHS[0] <= min(usable.values()) <= max(usable.values()) <= WAVELENGTHS[1]:
        raise InputError(
            f"{cube.header} has wavelengths of {min(usable.values()):g} to {max(usable.values()):g} nm, "
            "which no camera records. Correct its wavelength units."
        )
    frames = {Light(wavelength): at for at, wavelength in usable.items()}
    for span in _SPANS:
        if len(frames) > MAX_BANDS:
            frames = {_span(wavelength, span): at for at, wavelength in usable.items()}
    lights = sorted(frames, key=lambda light: light.nominal)
    return tuple(Band(str(cube.data), light, frame=frames[light]) for light in lights)


def _span(wavelength: float, span: int) -> Light:
    """Spans have round ends, so that the bands of two cubes can be compared."""
    start = wavelength // span * span
    return Light(start, up_to=start + span)


# -- bands.csv: which images show each page, and in what light.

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
    if not (listed := [capture for capture in captures.values() if capture.bands]):
        raise InputError(f"{path} lists no bands. Add a row for each image in reflected light.")
    return listed


def _with_place(capture: Capture, row: Row) -> Capture:
    for column, known in (("book", capture.book), ("page", capture.page)):
        if known and row.text(column) not in ("", known):
            raise row.error(f"{column} is '{row.text(column)}', but '{known}' above for {capture.name}.")
    return replace(capture, book=capture.book or row.text("book"), page=capture.page or row.text("page"))


def _bands(row: Row) -> list[Band]:
    """Return the row's band, or all that its file holds if the row does not say which."""
    row.required_text("file")
    if why_no_band(row.text("kind")):
        return []
    file, white, dark = (_path(row, column) for column in ("file", "white", "dark"))
    band = Band(file, _light(row), row.others(_COLUMNS), _frame(row), white, dark)
    is_whole_file = band.frame is None and not row.text("wavelength_nm")
    if is_whole_file and (held := bands_in(Path(file))):
        return [replace(frame, other=band.other, white=white, dark=dark) for frame in held]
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
