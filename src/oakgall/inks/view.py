"""Write a capture's registered bands, and its false-colour infrared picture."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oakgall.errors import Failure
from oakgall.geometry import Box, Region
from oakgall.inks.images import check_replaceable, folder_for, protect_sources, write_image
from oakgall.inks.reading import place_region
from oakgall.paths import Location
from oakgall.reports.tables import Table
from oakgall.sources.captures import Band, Capture, CaptureOptions
from oakgall.sources.captures.finding import CaptureLike, find_capture
from oakgall.sources.captures.loading import load_stack
from oakgall.vision import unmixing
from oakgall.vision.false_colour import false_colour, false_colour_planes
from oakgall.vision.light import Light
from oakgall.vision.stack import Placement, Plane, Stack

FALSE_COLOUR = "false-colour.png"
COMPONENTS = "components"  # a folder of their own, so that they are never read as bands
MAKER = "oakgall ink view"


@dataclass(frozen=True, slots=True)
class ViewedBand:
    band: Band
    file: Path
    placement: Placement
    clipped: float  # share of the pixels, in its worst channel


@dataclass(frozen=True, slots=True)
class View:
    """The files that were written of a capture, and how each band was moved."""

    capture: str
    bands: tuple[ViewedBand, ...]
    false_colour: Path | None  # None unless the capture has both visible and infrared light
    shown: tuple[str, ...]  # the planes that are its red, green and blue
    failures: tuple[Failure, ...]
    components: tuple[Path, ...] = ()

    def table(self) -> Table:
        columns = ("band", "file", "alignment", "x", "y", "turn", "scale", "tiles", "residual", "clipped")
        return Table(columns, [_row(viewed) for viewed in self.bands])


def view_capture(
    capture: CaptureLike | None = None,
    options: CaptureOptions | None = None,
    *,
    output: Location | None = None,
    components: Box | None = None,
) -> View:
    """Write one capture's bands, laid on the first, and its false-colour infrared picture.

    They go into the folder `output`, by default `NAME-view`, which is then a capture itself.
    `components` is a box round some faded writing. The bands' principal and independent components are
    fitted there, and written for the whole capture as 16-bit files.
    """
    found = find_capture(capture, options)
    folder = folder_for(found, output, "view")
    files = [folder / name for name in _file_names(found.bands)]
    outputs = [*files, folder / FALSE_COLOUR]
    _check_outputs([*outputs, *(folder / COMPONENTS).glob("*-[0-9].tif")], found)
    stack = load_stack(found)
    written = write_components(stack, components, folder / COMPONENTS) if components else ()
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in outputs:  # a band that fails now must not live on from the last run
        earlier.unlink(missing_ok=True)
    exposures = itertools.groupby(stack.planes, lambda plane: plane.exposure)
    bands = tuple(_write_band(found.bands[at], list(planes), files[at]) for at, planes in exposures)
    shown = _write_false_colour(stack, folder / FALSE_COLOUR)
    return View(found.name, bands, folder / FALSE_COLOUR if shown else None, shown, stack.failures, written)


def write_components(stack: Stack, box: Box, folder: Path) -> tuple[Path, ...]:
    region = place_region(Region("for the components", stack.name, box), stack)
    files = []
    for name, image in unmixing.components(stack.planes, region.box):
        folder.mkdir(parents=True, exist_ok=True)
        files.append(folder / f"{name}.tif")
        write_image(files[-1], image, MAKER)
    return tuple(files)


def _file_names(bands: Sequence[Band]) -> list[str]:
    stems = [_stem(band.light) for band in bands]
    return [
        f"{stem}_{stems[:at].count(stem) + 1}.tif" if stems.count(stem) > 1 else f"{stem}.tif"
        for at, stem in enumerate(stems)
    ]


def _stem(light: Light) -> str:
    """Name a band so that the folder reads back with the same lights."""
    if light.wavelength is None or not light.stated:
        return "uv" if light.fluorescence else "visible" if light.stated else "infrared"
    end = "" if light.up_to is None else "-" if math.isinf(light.up_to) else f"-{light.up_to:g}"
    kind = "_uv" if light.fluorescence else "_reflected" if light.nominal < 400 else ""
    return f"{light.wavelength:g}{end}nm{kind}"


def _check_outputs(files: Sequence[Path], capture: Capture) -> None:
    protect_sources(files, capture)
    for file in files:
        check_replaceable(file, MAKER)


def _write_band(band: Band, planes: Sequence[Plane], file: Path) -> ViewedBand:
    image, first = np.dstack([plane.pixels for plane in planes]), planes[0]
    covered = first.covered()
    image[~covered] = first.full_scale  # which reads back as clipped, and so is never measured
    write_image(file, image if len(planes) > 1 else image[..., 0], MAKER)
    usable = min(int(np.count_nonzero(plane.usable())) for plane in planes)
    return ViewedBand(band, file, first.placement, 1 - usable / max(int(np.count_nonzero(covered)), 1))


def _write_false_colour(stack: Stack, file: Path) -> tuple[str, ...]:
    planes = false_colour_planes(stack)
    if planes is None:
        return ()
    write_image(file, false_colour(planes), MAKER)
    return tuple(plane.name for plane in planes)


def _row(viewed: ViewedBand) -> tuple[object, ...]:
    at = viewed.placement
    alignment = "registered" if at.resampled else "in place" if at.tiles else "as given"
    move = round(at.x, 1), round(at.y, 1), round(at.turn, 2), round(at.scale, 4)
    check = (at.tiles, round(at.residual, 2)) if at.tiles else (None, None)
    return str(viewed.band.light), str(viewed.file), alignment, *move, *check, round(viewed.clipped, 4)
