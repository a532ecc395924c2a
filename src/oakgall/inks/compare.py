"""What is concluded about the inks of regions and captures."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.maps import map_of_parts
from oakgall.inks.reading import (
    Measured,
    RegionsLike,
    Sampled,
    find_with_regions,
    measure_captures,
    sample_captures,
)
from oakgall.inks.results import (
    InkResult,
    curves_figure,
    curves_table,
    draw_densities,
    keep,
    measured_figure,
    pairs_table,
    places_of,
    regions_table,
    sources_of,
)
from oakgall.paths import Location
from oakgall.progress import Progress, counted, silent
from oakgall.reports.figures import FigureFormat, check_figure_path, save_figure, save_plot
from oakgall.reports.tables import Table
from oakgall.sources.captures import Capture, CaptureOptions, CapturePicture
from oakgall.sources.captures.finding import CaptureLike
from oakgall.vision.ink_verdicts import InkMethod, InkPair, Unit
from oakgall.vision.spectrum.tiles import Tiles, join_tiles
from oakgall.vision.spectrum.verdict import SPECTRUM_VERSION, InkCurve, Sample, curve_of, judge
from oakgall.vision.texture.compare import (
    TEXTURE_VERSION,
    InkProfile,
    TextureEvidence,
    TextureSettings,
    compare_textures,
)
from oakgall.vision.texture.samples import InkSample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_COMPARED = 1000  # regions or captures: half a million pairs
MAX_CLUSTERS = 100

SEED = 0


@dataclass(frozen=True, slots=True)
class InkComparison(InkResult):
    """Every pair of the regions or captures that were compared together."""

    method: InkMethod  # the one that ran: never `auto`
    version: int = field(repr=False)  # of that method
    by: Unit
    settings: TextureSettings | None = field(repr=False)  # None by spectrum
    captures: tuple[CapturePicture, ...] = field(repr=False)
    # By capture, these are the segments: the user's, or found
    regions: tuple[Region, ...] = field(repr=False)
    # By texture, one for each name in `pairs`, in the same order
    profiles: tuple[InkProfile, ...] = field(repr=False)
    pairs: tuple[InkPair, ...]
    failures: tuple[Failure, ...] = ()  # band files that could not be read, and were left out
    curves: tuple[InkCurve, ...] = field(default=(), repr=False)  # by spectrum, one for each name in `pairs`
    strokes: tuple[bytes, ...] = field(default=(), repr=False)  # see `measured`

    KIND: ClassVar[str] = "comparison"

    def question(self) -> list[object]:
        asked: list[object] = [places_of(self.regions), self.method, self.by]
        if settings := self.settings:
            asked += [str(settings.band), settings.colour, settings.clusters_fixed and settings.clusters]
        return asked

    @property
    def measured(self) -> tuple[bytes, ...]:
        return self.strokes

    def table(self) -> Table:
        sources = sources_of(self.captures)
        places = {
            own.name: (str(Box(0, 0, own.width, own.height)), *sources[own.name]) for own in self.captures
        }
        if self.by is Unit.REGION:
            places = {own.name: (str(own.box), *sources[own.capture]) for own in self.regions}
        columns, rows = pairs_table(self.pairs, self.settings)
        return Table(
            (
                *columns,
                *(f"{column}_{side}" for side in "ab" for column in ("box", "file", "checksum")),
                "version",
            ),
            [
                (*row, *places[pair.a], *places[pair.b], self.version)
                for row, pair in zip(rows, self.pairs, strict=True)
            ],
        )

    def tables(self) -> dict[str, Table]:
        return {
            "verdicts": self.table(),
            "regions": regions_table(self.regions),
            "curves": curves_table(self.curves),
        }

    def figures(self) -> dict[str, Callable[[], "Figure"]]:
        return curves_figure(self.curves) | measured_figure(self, self.regions)

    def _draw(self) -> "Figure":
        if self.method is InkMethod.SPECTRUM:
            return draw_densities(self.curves)
        from oakgall.inks.texture_folder import similarity_figure

        return similarity_figure(self)


def compare_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    regions: RegionsLike | None = None,
    method: InkMethod | str = InkMethod.AUTO,
    by: Unit | str | None = None,
    figure: Location | None = None,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figures: Path | str | None = None,
    figure_format: FigureFormat | str = FigureFormat.PNG,
    measured: Location | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Say of every pair of regions whether their inks are different, and why.

    `regions` is a table's path, or a list of `Region`s, boxes or a survey's passages. With none, or with
    `by="capture"`, whole captures are compared. The method `auto` is spectrum, or texture if there is only
    one band. `figure` names a file for spectrum's curves. Texture takes `clusters`, a `band` in nm, `colour`,
    and a folder for its `figures`, in a `figure_format`. `measured` names a figure of the pixels that were
    measured. The rest is as for `survey_inks`.
    """
    by = by or (Unit.CAPTURE if regions is None else Unit.REGION)
    _check_options(method, by, clusters, regions is not None)
    for_texture = colour or any(option is not None for option in (clusters, band, figures))
    method, by = _narrowed(InkMethod(method), figure is not None, for_texture), Unit(by)
    check_figure_path(figure)
    check_figure_path(measured)
    if figure_format not in list(FigureFormat):
        raise UsageError(f"{figure_format} is no kind of figure. Choose from {', '.join(FigureFormat)}.")
    found, marked = find_with_regions(captures, options, regions)
    _check_count(len(marked or ()) if by is Unit.REGION else len(found), by)

    read = None if method is InkMethod.TEXTURE else measure_captures(found, marked, progress)
    if read and (method is InkMethod.SPECTRUM or not _in_one_band(read)):
        comparison = compare_by_spectrum(read, by, progress)
        save_plot(comparison, figure)
    else:
        comparison = compare_by_texture(
            found,
            marked,
            by,
            clusters=clusters,
            band=band,
            colour=colour,
            figures=figures,
            figure_format=FigureFormat(figure_format),
            progress=progress,
        )
    if measured is not None:
        save_figure(comparison.figures()["measured"](), Path(measured))
    keep(collection, comparison)
    return comparison


def _check_options(method: str, by: str, clusters: int | None, has_regions: bool) -> None:
    for name, value, choices in (("method", method, list(InkMethod)), ("by", by, list(Unit))):
        if value not in choices:
            raise UsageError(f"'{value}' is no choice for {name}. Use {' or '.join(choices)}.")
    if by == Unit.REGION and not has_regions:
        raise UsageError("There are no regions to compare. Mark some, or compare whole captures.")
    if clusters is not None and not 1 <= clusters <= MAX_CLUSTERS:
        raise UsageError(f"The number of clusters must be from 1 to {MAX_CLUSTERS}, not {clusters}.")


def _check_count(count: int, by: Unit) -> None:
    if count < 2:
        raise InputError(f"There is only one {by} to compare. Give a second, or survey the page.")
    if count > MAX_COMPARED:
        raise InputError(f"There are {count:,} {by}s. Compare up to {MAX_COMPARED:,} at a time.")


def _narrowed(method: InkMethod, for_spectrum: bool, for_texture: bool) -> InkMethod:
    """An option that only one method has chooses that method."""
    spectrum = for_spectrum or method is InkMethod.SPECTRUM
    texture = for_texture or method is InkMethod.TEXTURE
    if spectrum and texture:
        raise UsageError(
            "One figure is for spectrum. Clusters, band, colour and a folder of figures are for texture. "
            "Use one method at a time."
        )
    return InkMethod.SPECTRUM if spectrum else InkMethod.TEXTURE if texture else method


def _in_one_band(measured: Measured) -> bool:
    """One band has no spectrum, and only texture can say how alike its writing looks."""
    return len({axis.name for tiles in measured.tiles for axis in tiles.axes}) == 1


def compare_by_spectrum(measured: Measured, by: Unit, progress: Progress) -> InkComparison:
    """Judge every pair. By capture, a page's regions are pooled, and the ink of most of them is judged."""
    parts: dict[tuple[str, str], list[Tiles]] = defaultdict(list)
    for region, tiles in zip(measured.regions, measured.tiles, strict=True):
        parts[region.name if by is Unit.REGION else region.capture, region.capture].append(tiles)
    if len(parts) < 2:
        causes = [failure.cause for failure in measured.failures]
        raise InputError("\n".join([*causes, f"That leaves fewer than two {by}s to compare."]))
    samples = [Sample(name, capture, join_tiles(tiles)) for (name, capture), tiles in parts.items()]
    pairs = (judge(a, b) for a, b in combinations(samples, 2))
    return InkComparison(
        InkMethod.SPECTRUM,
        SPECTRUM_VERSION,
        by,
        settings=None,
        captures=measured.captures,
        regions=measured.regions,
        profiles=(),
        pairs=tuple(counted(pairs, math.comb(len(samples), 2), "Comparing inks", progress)),
        failures=measured.failures,
        curves=tuple(curve_of(sample) for sample in samples),
        strokes=measured.strokes,
    )


def compare_by_texture(
    captures: Sequence[Capture],
    regions: Sequence[Region] | None,
    by: Unit,
    *,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figures: Path | str | None = None,
    figure_format: FigureFormat = FigureFormat.PNG,
    progress: Progress = silent,
) -> InkComparison:
    """Read the captures and compare every pair of the regions, or of the captures.

    By capture, the regions are each page's segments; with no regions, segments are found. `figures` names
    a folder for the paper's figures and tables.
    """
    folder = None if figures is None else _make_folder(Path(figures))
    sampled = sample_captures(captures, regions, progress)
    return compare_sampled(
        sampled,
        by,
        clusters=clusters,
        band=band,
        colour=colour,
        folder=folder,
        figure_format=figure_format,
        progress=progress,
    )


def compare_sampled(
    sampled: Sampled,
    by: Unit,
    *,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    folder: Path | None = None,
    figure_format: FigureFormat = FigureFormat.PNG,
    progress: Progress = silent,
) -> InkComparison:
    """Compare what has been read already. Reading takes longest, and serves for any settings."""
    result = compare_textures(
        _units(sampled, by),
        by,
        np.random.default_rng(SEED),
        clusters=clusters,
        wavelength=band,
        colour=colour,
        both_lights=folder is not None,
    )
    comparison = InkComparison(
        InkMethod.TEXTURE,
        TEXTURE_VERSION,
        by,
        result.evidence.settings,
        captures=sampled.captures,
        regions=tuple(sample.region for sample in sampled.samples),
        profiles=result.profiles,
        pairs=result.pairs,
        failures=sampled.failures,
        strokes=tuple(
            map_of_parts(
                Box(0, 0, own.width, own.height),
                [(ink.region.box, ink.ink) for ink in sampled.samples if ink.region.capture == own.name],
            )
            for own in sampled.captures
        ),
    )
    if folder is not None:
        progress("Drawing figures", 0, 1)
        _write_figures(folder, figure_format, comparison, result.evidence)
        progress("Drawing figures", 1, 1)
    return comparison


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{folder} cannot be a folder for the figures: {error.strerror}. Name another."
        ) from error
    return folder


def _units(sampled: Sampled, by: Unit) -> dict[str, list[InkSample]]:
    """Return the samples of each thing to compare, in the table's order, less what could not be read."""
    units: dict[str, list[InkSample]] = {
        picture.name: [] for picture in sampled.captures if by is Unit.CAPTURE
    }
    for sample in sampled.samples:
        owner = sample.region.capture if by is Unit.CAPTURE else sample.region.name
        units.setdefault(owner, []).append(sample)
    if len(units) < 2:
        causes = [failure.cause for failure in sampled.failures]
        raise InputError("\n".join([*causes, f"That leaves fewer than two {by}s to compare."]))
    if not sampled.samples:
        raise InputError("No writing was found on any page. Mark some regions of it.")
    return units


def _write_figures(
    folder: Path, kind: FigureFormat, comparison: InkComparison, evidence: TextureEvidence
) -> None:
    from oakgall.inks.evaluate import evaluate_comparison, known_inks
    from oakgall.inks.texture_folder import write_outputs

    has_inks = len(set(known_inks(comparison.regions, comparison.by).values())) > 1
    write_outputs(folder, kind, comparison, evidence, evaluate_comparison(comparison) if has_inks else None)
