"""How writing behaves in infrared, and the kinds of ink that would behave so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from oakgall.errors import Failure, InputError
from oakgall.geometry import Region
from oakgall.inks.reading import RegionsLike, find_with_regions, measure_captures
from oakgall.inks.results import (
    InkResult,
    curves_figure,
    curves_table,
    draw_densities,
    keep,
    places_of,
    regions_table,
)
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import check_figure_path, save_plot
from oakgall.reports.tables import Table
from oakgall.sources.captures import CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike
from oakgall.vision.spectrum.fading import VERSION, InkType, ink_type
from oakgall.vision.spectrum.verdict import Sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True)
class InkTyping(InkResult):
    """How each region's ink behaves in infrared, and the kinds of ink that fit."""

    version: int = field(repr=False)  # of the method
    captures: tuple[CapturePicture, ...] = field(repr=False)
    regions: tuple[Region, ...] = field(repr=False)  # a whole capture is one region, named after it
    types: tuple[InkType, ...]  # one for each region
    failures: tuple[Failure, ...] = ()

    KIND: ClassVar[str] = "type"

    def question(self) -> list[object]:
        return [places_of(self.regions)]

    def table(self) -> Table:
        columns = ("name", "seen", "band", "low", "high", "fits", "reason", "curve")
        return Table(columns, [_type_row(ink) for ink in self.types])

    def tables(self) -> dict[str, Table]:
        curves = curves_table(ink.curve for ink in self.types)
        return {"verdicts": self.table(), "regions": regions_table(self.regions), "curves": curves}

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        return curves_figure([ink.curve for ink in self.types], [ink.seen for ink in self.types])

    def _draw(self) -> "Figure":
        return draw_densities([ink.curve for ink in self.types], [ink.seen for ink in self.types])


def type_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    regions: RegionsLike | None = None,
    figure: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkTyping:
    """Say whether each region's ink fades in infrared, and which kinds of ink fit that.

    `regions` is as for `compare_inks`. With none, all the writing of each capture is judged together.
    `figure` names a PNG, SVG or PDF file for the curves. The rest is as for `survey_inks`.
    """
    check_figure_path(figure)
    measured = measure_captures(*find_with_regions(captures, options, regions), progress)
    if not measured.regions:
        raise InputError("\n".join(failure.cause for failure in measured.failures))
    types = tuple(
        ink_type(Sample(region.name, region.capture, tiles))
        for region, tiles in zip(measured.regions, measured.tiles, strict=True)
    )
    typing = InkTyping(VERSION, measured.captures, measured.regions, types, measured.failures)
    save_plot(typing, figure)
    keep(collection, typing)
    return typing


def _type_row(ink: InkType) -> tuple[object, ...]:
    left = (None if share is None else round(share, 2) for share in (ink.low, ink.high))
    curve = "; ".join(f"{band.band}: {band.density:.2f}" for band in ink.curve.bands)
    return ink.name, ink.seen.value, ink.band, *left, "; ".join(ink.fits), ink.reason, curve
