"""A IIIF canvas as a capture: the choices of image that are bands, known by their labels.

A band's source is `MANIFEST#N`, for the Nth canvas, and its frame is the place of its choice.
"""

import re
from dataclasses import replace
from pathlib import Path

from oakgall.errors import InputError, UsageError
from oakgall.paths import absolute, as_typed
from oakgall.sources.captures import Band, Capture
from oakgall.sources.captures.lights import labelled_light, named_light, words
from oakgall.sources.envi import header_of
from oakgall.sources.iiif import Canvas, is_address
from oakgall.sources.iiif.images import fetch_image
from oakgall.sources.iiif.manifests import names_manifest, read_manifest, scans_of
from oakgall.sources.iiif.web import Web
from oakgall.vision.arrays import Array
from oakgall.vision.light import Light

# Views that were computed, or whose light does not come back from the page's face. Many name a wavelength.
_NO_BAND = re.compile(
    r"(?i)(?<![a-z])(pca?|ica|mnf|(ir|uv)?fcc?|fcir|x-?ray|xrf|rti|ratio|minus|tx)(?![a-z])|component|pseudo"
    r"|false|fausse|falsch|falso|transcri|enhanc|(?<!un)process|sharp|stretch|invert|composite|combin"
    r"|differen|subtract|overlay|mask|rak(ing|ed)|transmi|backli|nm\b.*\dnm|\d nm\b.*\d nm"
)
_ORDINARY = frozenset({"natural", "normal", "daylight", "white"})


def names_canvases(name: Path | str) -> bool:
    """Say whether this is a manifest, by address or file, with or without a `#` and a canvas."""
    if is_address(name):
        return True
    if header_of(Path(name)):  # bare samples may begin as JSON does
        return False
    return not (Path(name).exists() and "#" in Path(name).name) and names_manifest(_split(name)[0])


def read_canvases(name: Path | str) -> list[Capture]:
    """Return the canvas that is named after `#`, by number or label, or else each that has an image."""
    source, asked = _split(name)
    manifest = read_manifest(source, replace(_web(), refresh=True))
    labels = {scan.canvas: scan.label for scan in scans_of(manifest)}
    shown = {at: canvas for at, canvas in enumerate(manifest.canvases, 1) if canvas in labels}
    if not shown:
        raise InputError(f"{source} is a IIIF manifest with no images. The library may withhold them.")
    if asked:
        meant = [at for at in shown if str(at) == asked]  # a number outranks a label
        meant += [at for at, canvas in shown.items() if asked in (as_typed(labels[canvas]), canvas.id)]
        if not meant:
            known = ", ".join(labels.values())[:200]
            raise UsageError(
                f"{source} has no canvas '{asked}' with an image. Give a number, or one of: {known}."
            )
        shown = {meant[0]: shown[meant[0]]}
    return [Capture(labels[canvas], _bands(f"{source}#{at}", canvas)) for at, canvas in shown.items()]


def fetch_band(band: Band) -> Array:
    source, number = _split(band.source)
    canvas = read_manifest(source, _web()).canvases[int(number) - 1]
    if band.frame is None:
        offered = ", ".join(choice.label or "unlabelled" for choice in canvas.choices)[:300]
        raise InputError(
            f"{band.source} offers no image whose label names its light: {offered}. "
            "Download its bands, and list them in a bands table."
        )
    return fetch_image(canvas.choices[band.frame], _web())


def _web() -> Web:
    """The ink commands need no collection, so their downloads are kept in the user's own cache."""
    from platformdirs import user_cache_path

    return Web(user_cache_path("oakgall", appauthor=False))


def _split(name: Path | str) -> tuple[str, str]:
    if is_address(name):
        source, _, canvas = str(name).partition("#")
        return source, canvas
    file, _, canvas = Path(name).name.partition("#")
    return str(absolute(Path(name).parent / file)), canvas


def _bands(source: str, canvas: Canvas) -> tuple[Band, ...]:
    if len(canvas.choices) == 1:  # an ordinary scan, whose label is the page's and may say anything
        return (Band(source, named_light(canvas.choices[0].label) or Light(), frame=0),)
    bands: list[Band] = []
    for at, choice in enumerate(canvas.choices):
        light = _light(choice.label)
        if light and (light.fluorescence or all(band.light != light for band in bands)):
            bands.append(Band(source, light, {"label": choice.label}, frame=at))
    return tuple(bands) or (Band(source, Light()),)  # which fails when it is read, and costs this page only


def _light(label: str) -> Light | None:
    if _NO_BAND.search(label):
        return None
    return labelled_light(label) or (Light() if words(label) & _ORDINARY else None)
