"""What the report draws of inks: curves by wavelength, and strokes coloured by group."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageColor

from oakgall.records.inks import InkCurve
from oakgall.records.survey import BLANK

MOST_CURVES = 7  # as many as there are colours
LEAST_TICK_GAP = 0.09  # of the chart's width, so that wavelengths do not overprint


@dataclass(frozen=True, slots=True)
class Line:
    """Places run from 0 to 1, rightwards and upwards."""

    number: int
    name: str
    points: Sequence[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Chart:
    lines: Sequence[Line]
    ticks: Sequence[tuple[float, str]]
    top: float  # the value at the top of the chart; its foot is 0


def colour_of(number: int) -> str:
    """Return the colour of a group or curve, numbered from 1, as the figures have it."""
    from oakgall.reports.figures import survey  # which loads matplotlib

    return survey.colour_of(number)


def chart_of(curves: Sequence[InkCurve], measure: str) -> Chart | None:
    """Chart `density` or `share` in reflected light, or return None if there is no curve to see."""
    reflected = [[band for band in curve.bands if not band.fluorescence] for curve in curves]
    bands = sorted((band for own in reflected for band in own), key=lambda band: band.wavelength)
    if not bands or len(curves) > MOST_CURVES or bands[0].wavelength == bands[-1].wavelength:
        return None
    first, span = bands[0].wavelength, bands[-1].wavelength - bands[0].wavelength
    top = (int(10 * max(0, *(getattr(band, measure) for band in bands))) + 1) / 10
    lines = [
        Line(
            number,
            curve.name,
            sorted(((one.wavelength - first) / span, max(getattr(one, measure), 0) / top) for one in own),
        )
        for number, (curve, own) in enumerate(zip(curves, reflected, strict=True), 1)
        if own
    ]
    ticks: list[tuple[float, str]] = []
    for band in bands:
        place = (band.wavelength - first) / span
        if not ticks or place - ticks[-1][0] >= LEAST_TICK_GAP:
            ticks.append((place, band.band))
    return Chart(lines, ticks, top)


def strokes_address(strokes: bytes) -> str:
    """Return a survey's map of strokes, in colour on a clear ground, ready to embed."""
    colours = [colour_of(number) for number in range(256)]
    file = io.BytesIO()
    with Image.open(io.BytesIO(strokes)) as image:
        image.putpalette([part for colour in colours for part in ImageColor.getrgb(colour)])
        image.save(file, "PNG", transparency=BLANK)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode("ascii")
