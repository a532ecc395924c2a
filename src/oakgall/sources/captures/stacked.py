"""One file that holds all of a page's bands: an ENVI cube, or a TIFF with a page for each."""

from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.captures import INFRARED_FROM, Band, Light
from oakgall.sources.captures.folder import check_distinct
from oakgall.sources.captures.lights import WAVELENGTHS, labelled_light
from oakgall.sources.envi import Cube, header_of, read_cube
from oakgall.sources.images import frame_labels

MOST_BANDS = 40  # kept of a cube. An ink's spectrum is smooth, so more add only noise, memory and time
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
            "in a table for --bands, with a frame column."
        )
    if not WAVELENGTHS[0] <= min(usable.values()) <= max(usable.values()) <= WAVELENGTHS[1]:
        raise InputError(
            f"{cube.header} has wavelengths of {min(usable.values()):g} to {max(usable.values()):g} nm, "
            "which no camera records. Correct its wavelength units."
        )
    frames = {Light(wavelength): at for at, wavelength in usable.items()}
    for span in _SPANS:
        if len(frames) > MOST_BANDS:
            frames = {_span(wavelength, span): at for at, wavelength in usable.items()}
    lights = sorted(frames, key=lambda light: light.nominal)
    return tuple(Band(str(cube.data), light, frame=frames[light]) for light in lights)


def _span(wavelength: float, span: int) -> Light:
    """Spans have round ends, so that the bands of two cubes can be compared."""
    start = wavelength // span * span
    return Light(start, up_to=start + span)
