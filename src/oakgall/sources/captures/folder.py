"""A folder of bands, whose file names say what each one is."""

from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.captures import SOME_INFRARED, Band, Capture, Light
from oakgall.sources.captures.lights import FLUORESCENCE_WORDS, INFRARED_WORDS, named_light, words
from oakgall.sources.folders import images_in

_VISIBLE_WORDS = {"colour", "color", "rgb", "vis", "visible"}
_NOT_BANDS = {"mask", "false", "white", "dark", "flat"}  # results, and the frames for --white and --dark


def light_in_folder(file: Path) -> Light | None:
    """Return what a name says among the names of other bands, where a word such as `ir` is enough."""
    said = words(file.stem)
    if light := named_light(file.stem):
        return light
    if said & FLUORESCENCE_WORDS:
        return Light(fluorescence=True)
    if said & INFRARED_WORDS:
        return SOME_INFRARED
    return Light() if said & _VISIBLE_WORDS else None


def read_folder(folder: Path, leaving: frozenset[str]) -> Capture:
    """Return the folder's bands: broadband first, then by wavelength, then fluorescence.

    The files whose names are in `leaving` need not make sense as bands.
    """
    files = images_in(folder)
    # A word that every name has is part of the shelfmark, and says nothing of one file.
    everywhere = set.intersection(*(words(file.stem) for file in files)) if files else set()
    lights = {
        file: light_in_folder(file) for file in files if not words(file.stem) & (_NOT_BANDS - everywhere)
    }
    bands = [Band(str(file), light) for file, light in lights.items() if light]
    unnamed = [file for file, light in lights.items() if not light and file.name not in leaving]
    if len(unnamed) == 1 and all(band.light.infrared or band.light.fluorescence for band in bands):
        bands.append(Band(str(unnamed.pop()), Light()))
    if unnamed:
        raise InputError(
            f"{unnamed[0]} has no wavelength in its name. A folder is the bands of one page: add one, "
            "such as _940nm or _colour, or use --leave-out. For several pages, name the images."
        )
    if not bands:
        raise InputError(f"{folder} holds no images of bands. Name an image, or the folder of one page.")
    _check_distinct([band for band in bands if Path(band.source).name not in leaving])
    bands.sort(key=lambda band: (band.light.fluorescence, band.light.wavelength or 0))
    stray = (Band(str(file), Light()) for file in files if file.name in leaving and not lights.get(file))
    return replace(Capture(folder.name, tuple(bands)), left_out=tuple(stray))


def _check_distinct(bands: list[Band]) -> None:
    seen: dict[Light, Band] = {}
    for band in bands:
        if seen.setdefault(band.light, band) != band and not band.light.fluorescence:
            raise InputError(
                f"{seen[band.light].source} and {Path(band.source).name} are both {band.light}. "
                "Give each page a folder of its own, or list the files in a table for --bands."
            )
