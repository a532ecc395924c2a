"""How writing behaves in infrared, and the kinds of ink that would behave so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from oakgall.errors import Failure, InputError
from oakgall.geometry import Region
from oakgall.inks.reading import RegionsLike, find_with_regions, measure_captures
from oakgall.inks.results import (
    PROVENANCE,
    InkResult,
    curves_figure,
    curves_table,
    draw_densities,
    keep,
    measured_figure,
    places_of,
    regions_table,
    sources_of,
)
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import check_figure_path, save_figure, save_plot
from oakgall.reports.tables import Table
from oakgall.sources.captures import CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike
from oakgall.vision.spectrum.fading import SWAPPED, VERSION, InkType, ink_type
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
    strokes: tuple[bytes, ...] = field(default=(), repr=False)  # see `measured`

    KIND: ClassVar[str] = "type"

    def question(self) -> list[object]:
        return [places_of(self.regions)]

    @property
    def measured(self) -> tuple[bytes, ...]:
        return self.strokes

    def table(self) -> Table:
        columns, sources = (
            ("name", "seen", "band", "low", "high", "fits", "reason", "curve", "box", *PROVENANCE),
            sources_of(self.captures),
        )
        rows = [
            (*_type_row(ink), str(region.box), *sources[region.capture], self.version)
            for ink, region in zip(self.types, self.regions, strict=True)
        ]
        return Table(columns, rows)

    def tables(self) -> dict[str, Table]:
        curves = curves_table(ink.curve for ink in self.types)
        return {"verdicts": self.table(), "regions": regions_table(self.regions), "curves": curves}

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        curves = curves_figure([ink.curve for ink in self.types], [ink.seen for ink in self.types])
        return curves | measured_figure(self, self.regions)

    def _draw(self) -> "Figure":
        return draw_densities([ink.curve for ink in self.types], [ink.seen for ink in self.types])


def type_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    regions: RegionsLike | None = None,
    figure: Location | None = None,
    measured: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkTyping:
    """Say whether each region's ink fades in infrared, and which kinds of ink fit that.

    `regions` is as for `compare_inks`. With none, all the writing of each capture is judged together.
    `figure` names a PNG, SVG or PDF file for the curves, and `measured` one for the pixels behind them.
    The rest is as for `survey_inks`.
    """
    check_figure_path(figure)
    check_figure_path(measured)
    read = measure_captures(*find_with_regions(captures, options, regions), progress)
    if not read.regions:
        raise InputError("\n".join(failure.cause for failure in read.failures))
    types = tuple(
        ink_type(Sample(region.name, region.capture, tiles))
        for region, tiles in zip(read.regions, read.tiles, strict=True)
    )
    for capture in read.captures:
        own = [ink for ink, region in zip(types, read.regions, strict=True) if region.capture == capture.name]
        if 2 * sum(ink.reason == SWAPPED for ink in own) > len(own):
            raise InputError(f"{capture.name} was not judged. {SWAPPED} Check which is which.")
    typing = InkTyping(VERSION, read.captures, read.regions, types, read.failures, read.strokes)
    save_plot(typing, figure)
    if measured is not None:
        save_figure(typing.figures()["measured"](), Path(measured))
    keep(collection, typing)
    return typing


def _type_row(ink: InkType) -> tuple[object, ...]:
    left = (None if share is None else round(share, 2) for share in (ink.low, ink.high))
    curve = "; ".join(f"{band.band}: {band.density:.2f}" for band in ink.curve.bands)
    return ink.name, ink.seen.value, ink.band, *left, "; ".join(ink.fits), ink.reason, curve
