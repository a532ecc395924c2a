"""Compare the inks of regions, or of whole pages."""

from collections.abc import Sequence
from pathlib import Path

from oakgall.errors import InputError, UsageError
from oakgall.records.captures import CaptureOptions
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.workflows.inks.methods.measuring import Measured, measure_captures
from oakgall.workflows.inks.methods.spectrum import compare_by_spectrum
from oakgall.workflows.inks.output.figures import check_figure, write_curves
from oakgall.workflows.inks.output.keeping import keep
from oakgall.workflows.inks.reading.finding import Marked, Named, find_marked
from oakgall.workflows.paths import Location
from oakgall.workflows.progress import Progress, silent

MOST_COMPARED = 1000  # regions or captures: half a million pairs
MOST_CLUSTERS = 100


def compare_inks(
    captures: Named | Sequence[Named] = (),
    options: CaptureOptions | None = None,
    *,
    regions: Marked | None = None,
    method: InkMethod | str = InkMethod.AUTO,
    by: Unit | str | None = None,
    figure: Location | None = None,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figures: Path | str | None = None,
    collection: Location | None = None,
    progress: Progress = silent,
) -> InkComparison:
    """Say of every pair of regions whether their inks are different, and why.

    `regions` is a table's path or a list of `Region`s. With none, or with `by="capture"`, whole captures are
    compared. The method `auto` is spectrum, or texture if there is only one band. `figure` names a file for
    spectrum's curves. Texture takes `clusters`, a `band` in nm, `colour`, and a folder for its `figures`.
    The rest is as for `survey_inks`.
    """
    by = by or (Unit.CAPTURE if regions is None else Unit.REGION)
    _check_options(method, by, clusters, regions is not None)
    for_texture = colour or any(one is not None for one in (clusters, band, figures))
    method, by = _narrowed(InkMethod(method), figure is not None, for_texture), Unit(by)
    check_figure(figure)
    found, marked = find_marked(captures, options, regions)
    _check_count(len(marked or ()) if by is Unit.REGION else len(found), by)

    measured = None if method is InkMethod.TEXTURE else measure_captures(found, marked, progress)
    if measured and (method is InkMethod.SPECTRUM or not _in_one_band(measured)):
        comparison = compare_by_spectrum(measured, by, progress)
        write_curves(figure, comparison.curves)
    else:
        from oakgall.workflows.inks.methods.texture import compare_by_texture

        comparison = compare_by_texture(
            found, marked, by, clusters=clusters, band=band, colour=colour, figures=figures, progress=progress
        )
    keep(collection, comparison)
    return comparison


def _check_options(method: str, by: str, clusters: int | None, has_regions: bool) -> None:
    for name, value, choices in (("method", method, list(InkMethod)), ("by", by, list(Unit))):
        if value not in choices:
            raise UsageError(f"'{value}' is no choice for {name}. Use {' or '.join(choices)}.")
    if by == Unit.REGION and not has_regions:
        raise UsageError("There are no regions to compare. Give a table of them with --regions.")
    if clusters is not None and not 1 <= clusters <= MOST_CLUSTERS:
        raise UsageError(f"The number of clusters must be from 1 to {MOST_CLUSTERS}, not {clusters}.")


def _check_count(count: int, by: Unit) -> None:
    if count < 2:
        raise InputError(f"There is only one {by} to compare. Give a second, or survey the page.")
    if count > MOST_COMPARED:
        raise InputError(f"There are {count:,} {by}s. Compare up to {MOST_COMPARED:,} at a time.")


def _narrowed(method: InkMethod, for_spectrum: bool, for_texture: bool) -> InkMethod:
    """An option that only one method has chooses that method."""
    spectrum = for_spectrum or method is InkMethod.SPECTRUM
    texture = for_texture or method is InkMethod.TEXTURE
    if spectrum and texture:
        raise UsageError(
            "--figure is for spectrum, and --clusters, --band, --colour and --figures are for texture. "
            "Use one method at a time."
        )
    return InkMethod.SPECTRUM if spectrum else InkMethod.TEXTURE if texture else method


def _in_one_band(measured: Measured) -> bool:
    """One band has no spectrum, and only texture can say how alike its writing looks."""
    return len({axis.name for tiles in measured.tiles for axis in tiles.axes}) == 1
