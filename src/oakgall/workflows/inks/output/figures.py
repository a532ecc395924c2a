"""Write a result's figure, if one is asked for. Only then is Matplotlib imported."""

from collections.abc import Sequence
from pathlib import Path

from oakgall.records.inks import InkCurve
from oakgall.records.survey import InkSurvey
from oakgall.workflows.paths import Location


def check_figure(path: Location | None) -> None:
    if path is not None:
        from oakgall.reports.figures.sheet import check_figure_path

        check_figure_path(Path(path))


def write_curves(path: Location | None, curves: Sequence[InkCurve], notes: Sequence[str] = ()) -> None:
    if path is not None:
        from oakgall.reports.figures.densities import draw_densities
        from oakgall.reports.figures.sheet import save_figure

        save_figure(draw_densities(curves, notes), Path(path))


def write_map(path: Location | None, survey: InkSurvey) -> None:
    if path is not None:
        from oakgall.reports.figures.sheet import save_figure
        from oakgall.reports.figures.survey import draw_survey

        save_figure(draw_survey(survey), Path(path))
