"""A folder of bands, whose file names say what each one is."""

from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.captures import Band, Capture, Light
from oakgall.sources.captures.lights import labelled_light, words
from oakgall.sources.envi import header_of
from oakgall.sources.folders import images_in
from oakgall.sources.paths import as_typed

_NOT_BANDS = {"mask", "false", "white", "dark", "flat"}  # results, and the frames for --white and --dark


def read_folder(folder: Path, leaving: frozenset[str]) -> Capture:
    """Return the folder's bands: broadband first, then by wavelength, then fluorescence.

    The files whose names are in `leaving` need not make sense as bands.
    """
    _refuse_cube(folder)
    files = images_in(folder)
    left_out = [file for file in files if as_typed(file.name) in leaving]
    lights = _lights(files)
    bands = [Band(str(file), light) for file, light in lights.items() if light]
    unnamed = [file for file, light in lights.items() if not light and file not in left_out]
    if len(unnamed) == 1 and all(band.light.infrared or band.light.fluorescence for band in bands):
        bands.append(Band(str(unnamed.pop()), Light()))
    if unnamed:
        raise InputError(
            f"{unnamed[0]} has no wavelength in its name. A folder is the bands of one page: add one, "
            "such as _940nm or _colour, or use --leave-out. For several pages, name the images."
        )
    if not bands:
        raise InputError(f"{folder} holds no images of bands. Name an image, or the folder of one page.")
    check_distinct([band for band in bands if Path(band.source) not in left_out])
    bands.sort(key=lambda band: (band.light.fluorescence, band.light.wavelength or 0))
    stray = tuple(Band(str(file), Light()) for file in left_out if not lights.get(file))
    return Capture(folder.name, tuple(bands), left_out=stray)


def _refuse_cube(folder: Path) -> None:
    """A picture beside a cube would be a mere preview of it."""
    for file in sorted(folder.glob("[!.]*")):
        header = header_of(file)
        if header and header != file:
            raise InputError(f"{folder} holds a cube. Name its header, such as {header}.")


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
                "Give each page a folder of its own, or list the files in a table for --bands."
            )


def _name(band: Band) -> str:
    return band.source if band.frame is None else f"page {band.frame + 1} of {band.source}"
