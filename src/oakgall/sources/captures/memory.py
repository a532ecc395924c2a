"""Captures whose bands are arrays or PIL images."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from oakgall.errors import UsageError
from oakgall.paths import absolute
from oakgall.sources.captures import Band, Capture
from oakgall.sources.captures.bands import check_distinct
from oakgall.sources.captures.lights import labelled_light, parse_light
from oakgall.sources.images.memory import ImageLike, LoadedImage, as_source
from oakgall.vision.light import Light

IN_MEMORY = "(in memory)"  # begins the source of such a band, which goes on with its name and checksum


@dataclass(frozen=True, slots=True, kw_only=True)
class LoadedBand(Band):
    image: LoadedImage = field(repr=False, compare=False)


def band_of(image: ImageLike, light: Light, name: str) -> Band:
    """Return any image as a band in this light."""
    if isinstance(source := as_source(image, name), Path):
        return Band(str(absolute(source)), light)
    checksum = hashlib.sha256(source.pixels.tobytes() + str(source.pixels.shape).encode()).hexdigest()[:16]
    return LoadedBand(f"{IN_MEMORY} {name} {checksum}", light, image=source)


def capture_of_bands(images: Mapping[Any, ImageLike], name: str) -> Capture:
    """Return images of one page, each under its wavelength or a word: `visible`, `infrared` or `uv`."""
    bands = []
    for key, image in images.items():
        if not (light := Light() if key is None else parse_light(str(key)) or labelled_light(str(key))):
            raise UsageError(
                f"'{key}' names no light. Give a wavelength in nm, 'visible', 'infrared' or 'uv'."
            )
        bands.append(band_of(image, light, f"{name}, {light}"))
    if not bands:
        raise UsageError(f"{name} has no bands. Give each image under its wavelength.")
    check_distinct(bands)
    return Capture(name, tuple(bands))


def without_pixels(band: Band) -> Band:
    """Return a band as a result keeps it."""
    return Band(**{kept.name: getattr(band, kept.name) for kept in fields(Band)})
