"""Check a method on regions whose inks are known."""

from collections.abc import Sequence
from pathlib import Path

from oakgall.errors import InputError, UsageError
from oakgall.inks.evaluation import INK_COLUMN, evaluate_comparison, known_inks
from oakgall.records.captures import CaptureOptions, Region
from oakgall.records.ink_evaluation import InkEvaluation
from oakgall.records.inks import InkComparison, InkMethod, Unit
from oakgall.workflows.inks.compare import compare_inks
from oakgall.workflows.inks.output.figures import check_figure
from oakgall.workflows.inks.reading.finding import Marked, Named, find_marked
from oakgall.workflows.paths import Location
from oakgall.workflows.progress import Progress, silent


def evaluate_inks(
    captures: Named | Sequence[Named] = (),
    options: CaptureOptions | None = None,
    *,
    regions: Marked,
    method: InkMethod | str = InkMethod.AUTO,
    hold_out: Unit | str = Unit.REGION,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figure: Location | None = None,
    progress: Progress = silent,
) -> InkEvaluation:
    """Check a method on known inks: take each region for the ink whose other regions are most like it.

    The table `regions` has a column `ink`, which the comparison does not use. With `hold_out="capture"`,
    a region is judged by other pages alone. The other arguments are those of `compare_inks`.
    """
    if hold_out not in list(Unit):
        raise UsageError(f"'{hold_out}' cannot be held out. Use {' or '.join(Unit)}.")
    check_figure(figure)
    found, marked = find_marked(captures, options, regions)
    _check_inks(marked or (), regions)
    comparison = compare_inks(
        found,
        regions=marked,
        method=method,
        clusters=clusters,
        band=band,
        colour=colour,
        progress=progress,
    )
    evaluation = evaluate_comparison(comparison, Unit(hold_out))
    if figure is not None:
        _draw(evaluation, comparison, Unit(hold_out), Path(figure))
    return evaluation


def _check_inks(regions: Sequence[Region], given: Marked) -> None:
    table = given if isinstance(given, Path | str) else "The list of regions"
    inks = list(known_inks(regions).values())
    if not 2 <= len(set(inks)) < len(inks):
        raise InputError(
            f"{table} names too few inks to check a method on. In a column '{INK_COLUMN}', name at least "
            "two, and give each of them two regions or more."
        )


def _draw(evaluation: InkEvaluation, comparison: InkComparison, hold_out: Unit, path: Path) -> None:
    from oakgall.reports.figures.sheet import save_figure
    from oakgall.reports.figures.texture.matrices import draw_known_inks

    settings = f"; {comparison.settings}" if comparison.settings else ""
    save_figure(draw_known_inks(evaluation, f"One {hold_out} held out at a time{settings}"), path)
