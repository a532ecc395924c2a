"""Write the figure of some inks' curves, if one is asked for. Only then is Matplotlib imported."""

from collections.abc import Sequence
from pathlib import Path

from oakgall.records.inks import InkCurve


def check_figure(path: Path | str | None) -> None:
    if path is not None:
        from oakgall.reports.figures.sheet import check_figure_path

        check_figure_path(Path(path))


def write_curves(path: Path | str | None, curves: Sequence[InkCurve], notes: Sequence[str] = ()) -> None:
    if path is not None:
        from oakgall.reports.figures.densities import draw_densities
        from oakgall.reports.figures.sheet import save_figure

        save_figure(draw_densities(curves, notes), Path(path))
