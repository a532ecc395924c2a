"""Matrices: distance and confusion over known inks (Fig. 5), and page against page (Tables 3 to 5)."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oakgall.records.arrays import Floats
from oakgall.records.ink_evaluation import InkEvaluation
from oakgall.reports.figures.sheet import new_figure
from oakgall.reports.figures.texture.keys import add_caption, short

CELL = 0.42  # inches
MOST_WRITTEN = 30  # rows whose cells have room for a number
MOST_NAMED = 80  # rows
UNMEASURED = "#f3e6cf"  # no shade of the scale


def draw_known_inks(evaluation: InkEvaluation, caption: str) -> Figure:
    names = [short(ink) for ink in evaluation.inks]
    side = _side(names)
    figure = new_figure(2 * side + 1, side + 0.8)
    left, right = figure.subplots(1, 2, width_ratios=(len(names), len(names) + 1))
    distances = np.array(evaluation.distances, float)
    _draw_matrix(left, 1 - distances, distances, ".2f", names, names)
    left.set_title("Mean distance: darker is more alike", fontsize="medium")
    counts = np.array(evaluation.confusion, float)
    _draw_matrix(right, counts / counts.sum(axis=1, keepdims=True), counts, ".0f", names, [*names, "none"])
    right.set(ylabel="Known ink", xlabel="Taken for")
    right.set_title(f"Confusion: {evaluation.right} of {len(evaluation.regions)} right", fontsize="medium")
    add_caption(figure, f"Known inks, by {evaluation.method}", caption)
    return figure


def draw_similarities(names: Sequence[str], books: Sequence[str], table: Floats, caption: str) -> Figure:
    """Draw every pair's similarity, with a rule wherever one book ends and the next begins."""
    rows = [short(name) for name in names]
    side = _side(rows)
    figure = new_figure(max(side + 1.5 * any(books), 6.5), side + 0.8)
    panel = figure.subplots()
    _draw_matrix(panel, table, table, ".0%", rows, rows)
    if len(rows) > MOST_WRITTEN:
        figure.colorbar(panel.images[0], label="Similarity", shrink=0.4)
    starts = [index for index, book in enumerate(books) if not index or book != books[index - 1]]
    if any(books) and len(starts) <= MOST_NAMED:
        for start in starts[1:]:
            panel.axhline(start - 0.5, color="black")
            panel.axvline(start - 0.5, color="black")
        middles = (np.array(starts) + np.array([*starts[1:], len(books)]) - 1) / 2
        margin = panel.secondary_yaxis("right")
        margin.set_yticks(middles, [short(books[start]) for start in starts], fontsize="small")
    add_caption(figure, "Similarity of texture, which is not a verdict", caption)
    return figure


def _side(names: Sequence[str]) -> float:
    """Return the inches that a matrix and its names take."""
    return CELL * float(np.clip(len(names), 6, MOST_WRITTEN)) + 0.07 * max(map(len, names)) + 0.5


def _draw_matrix(
    panel: Axes, shades: Floats, values: Floats, form: str, rows: Sequence[str], columns: Sequence[str]
) -> None:
    scale = colormaps["Blues"].with_extremes(bad=UNMEASURED)
    panel.imshow(shades, scale, vmin=0, vmax=1, interpolation="none")
    if len(rows) > MOST_NAMED:
        panel.set(xlabel=f"All {len(rows)}, in the order of the table", xticks=[], yticks=[])
        return
    panel.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticks(range(len(rows)), rows)
    panel.tick_params(labelsize="small")
    for (row, column), value in np.ndenumerate(values) if len(rows) <= MOST_WRITTEN else ():
        text = "\N{EN DASH}" if np.isnan(value) else format(value, form)
        colour = "white" if shades[row, column] > 0.6 else "black"
        panel.text(column, row, text, color=colour, ha="center", va="center", fontsize=8, in_layout=False)
