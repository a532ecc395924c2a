"""bands.csv: which images show each page, and in what light."""

from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.arrays import Array
from oakgall.records.captures import Band, Capture, Light
from oakgall.sources.images import count_frames, read_image
from oakgall.sources.tables import Row, read_table

_COLUMNS = ("capture", "file", "wavelength_nm")
_ALIASES = {"wavelength": "wavelength_nm", "nm": "wavelength_nm", "filename": "file", "file name": "file"}
_WAVELENGTHS = (100, 20_000)  # nm, from far ultraviolet to thermal infrared


def read_captures(path: Path) -> list[Capture]:
    """Return the table's captures in its order. Their images are not opened."""
    bands: dict[str, list[Band]] = {}
    for row in read_table(path, _COLUMNS, _ALIASES):
        name, band = row.required_text("capture"), _band(row)
        known = bands.setdefault(name, [])
        if band in known:
            continue
        # Fluorescence is often taken through several filters under one lamp.
        if not band.light.fluorescence and any(band.light == other.light for other in known):
            raise row.error(
                f"{name} already has a {band.light} band. Give this file its own wavelength or capture."
            )
        known.append(band)
    if not bands:
        raise InputError(f"{path} lists no bands. Add a row for each image.")
    return [Capture(name, tuple(own)) for name, own in bands.items()]


def _band(row: Row) -> Band:
    wavelength = row.optional_number("wavelength_nm")
    if wavelength is not None and not _WAVELENGTHS[0] <= wavelength <= _WAVELENGTHS[1]:
        raise row.error(
            f"wavelength_nm is {wavelength:g}. Give nanometres, such as 940, or leave it empty for broadband."
        )
    file = row.path.parent / row.required_text("file").replace("\\", "/")  # as typed on Windows
    light = Light(wavelength, fluorescence=row.text("kind").casefold().startswith("uv"))
    return Band(str(file.absolute()), light, row.others(_COLUMNS))


def read_band(band: Band) -> Array:
    """Return a band's image, upright and at its own depth."""
    path = Path(band.source)
    if (frames := count_frames(path)) > 1:
        raise InputError(f"{path} holds {frames} images. Save each band as a file of its own.")
    return read_image(path)
