"""What a report shows of inks: numbered regions, tables of pairs, curves, and strokes coloured by group."""

import base64
import io
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image, ImageColor

from oakgall.geometry import Region
from oakgall.inks.compare import InkComparison
from oakgall.inks.maps import BLANK, colour_of
from oakgall.inks.results import InkResult
from oakgall.inks.survey.result import InkSurvey
from oakgall.reports.thumbnails import PIXEL_BUDGET
from oakgall.vision.ink_verdicts import InkPair, InkVerdict, Unit
from oakgall.vision.spectrum.fading import InkType
from oakgall.vision.spectrum.verdict import InkCurve
from oakgall.vision.texture.compare import InkProfile

MAX_MATRIX_COLUMNS = 18  # as many as fit across a printed page
MAX_LISTED_PAIRS = 5000  # every pair of 100 regions
LEAF_SIZES = (400, 1400)  # pixels, as the square root of the area

MAX_CURVES = 7  # as many as there are colours
MIN_TICK_GAP = 0.09  # of the chart's width, so that wavelengths do not overprint


@dataclass(frozen=True, slots=True)
class InkLayout:
    comparison: InkComparison
    by_region: bool
    numbers: Mapping[str, int]  # of what was compared, by name: names are too long to draw on a page
    regions: Mapping[str, Region]
    matrix: Sequence[Sequence[InkPair | None]]  # empty if it would be too wide
    listed: Sequence[InkPair]  # least alike first
    verdicts: Mapping[InkVerdict, int]


@dataclass(frozen=True, slots=True)
class ChartLine:
    """Places run from 0 to 1, rightwards and upwards."""

    number: int
    name: str
    points: Sequence[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Chart:
    lines: Sequence[ChartLine]
    ticks: Sequence[tuple[float, str]]
    top: float  # the value at the top of the chart; its foot is 0


def numbered(measured: Sequence[InkProfile | InkCurve | InkType]) -> dict[str, int]:
    return {profile.name: number for number, profile in enumerate(measured, 1)}


def leaf_size(results: Sequence[InkResult]) -> int:
    """Return how finely captures are pictured, so that a report of a whole manuscript still opens."""
    count = sum(len(result.captures) * (1 + isinstance(result, InkSurvey)) for result in results)
    return min(max(math.isqrt(PIXEL_BUDGET // max(count, 1)), LEAF_SIZES[0]), LEAF_SIZES[1])


def lay_out_inks(comparison: InkComparison) -> InkLayout:
    numbers = numbered(comparison.profiles or comparison.curves)
    names = list(numbers)
    pairs = {frozenset((pair.a, pair.b)): pair for pair in comparison.pairs}
    in_matrix = names if len(names) <= MAX_MATRIX_COLUMNS else []
    ordered = sorted(comparison.pairs, key=lambda pair: (pair.similarity is None, pair.similarity))
    return InkLayout(
        comparison,
        by_region=comparison.by is Unit.REGION,
        numbers=numbers,
        regions={region.name: region for region in comparison.regions},
        matrix=[[pairs.get(frozenset((a, b))) for b in in_matrix] for a in in_matrix],
        listed=ordered[:MAX_LISTED_PAIRS],
        verdicts=Counter(pair.verdict for pair in ordered),
    )


def chart_of(curves: Sequence[InkCurve], measure: str) -> Chart | None:
    """Chart `density` or `share` in reflected light, or return None if there is no curve to see."""
    reflected = [[band for band in curve.bands if not band.fluorescence] for curve in curves]
    bands = sorted((band for own in reflected for band in own), key=lambda band: band.wavelength)
    if not bands or len(curves) > MAX_CURVES or bands[0].wavelength == bands[-1].wavelength:
        return None
    first, span = bands[0].wavelength, bands[-1].wavelength - bands[0].wavelength
    top = (int(10 * max(0, *(getattr(band, measure) for band in bands))) + 1) / 10
    lines = [
        ChartLine(
            number,
            curve.name,
            sorted(((band.wavelength - first) / span, max(getattr(band, measure), 0) / top) for band in own),
        )
        for number, (curve, own) in enumerate(zip(curves, reflected, strict=True), 1)
        if own
    ]
    ticks: list[tuple[float, str]] = []
    for band in bands:
        place = (band.wavelength - first) / span
        if not ticks or place - ticks[-1][0] >= MIN_TICK_GAP:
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
