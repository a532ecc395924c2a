"""A capture's registered bands and its false colour, as pictures for the screen."""

import itertools
from pathlib import Path

import cv2
import numpy as np

from oakgall.errors import InputError
from oakgall.inks.false_colour import false_colour, false_colour_planes
from oakgall.inks.stack import Stack
from oakgall.records.arrays import Array
from oakgall.records.kept_captures import CaptureOutline, KeptCapture, ShownBand
from oakgall.sources.captures.choices import names_canvases
from oakgall.workflows.inks.reading.pictures import displayed

UNCOVERED = 255  # as in false colour: a band's repeated edge must not pass for the page


def outline_of(stack: Stack) -> CaptureOutline:
    shown = []
    for exposure, planes in itertools.groupby(stack.planes, lambda plane: plane.exposure):
        first = next(planes)
        ordinary = "colour" if first.channel else "grey"
        name = ordinary if first.light.wavelength is None and not first.light.fluorescence else first.light
        shown.append(ShownBand(str(name), exposure, first.placement))
    if mixed := false_colour_planes(stack):
        shown.append(ShownBand("false colour", None, made_of=tuple(plane.name for plane in mixed)))
    return CaptureOutline(stack.width, stack.height, tuple(shown), stack.failures)


def files_of(kept: KeptCapture) -> list[Path]:
    """Return the files of the bands that could be read when the capture was brought."""
    capture = kept.capture
    bands = [capture.bands[one.exposure] for one in kept.outline.shown if one.exposure is not None]
    named = (
        file
        for band in (capture.grid or capture.bands[0], *bands)
        for file in (band.source, band.white, band.dark)
    )
    return [Path(file) for file in dict.fromkeys(named) if file and not names_canvases(file)]


def check_online(kept: KeptCapture) -> None:
    for file in files_of(kept):
        if not file.exists():
            raise InputError(
                f"{file} is offline. Connect its disk, or bring the leaf again: its regions stay."
            )


def decoded(jpeg: bytes) -> Array:
    return cv2.cvtColor(
        np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)), cv2.COLOR_BGR2RGB
    )


def band_picture(stack: Stack, shown: ShownBand) -> Array:
    """Return 8-bit grey or RGB at full size. It is for looking at, and not for measuring."""
    if shown.exposure is None and (mixed := false_colour_planes(stack)):
        return false_colour(mixed)
    planes = [plane for plane in stack.planes if plane.exposure == shown.exposure]
    if not planes:
        causes = (failure.cause for failure in stack.failures)
        raise InputError("\n".join([f"{shown.name} can no longer be shown.", *causes]))
    picture = cv2.merge(displayed(planes))
    if planes[0].footprint:
        picture[~planes[0].covered()] = UNCOVERED
    return picture
