"""The figure behind a verdict: both pictures, their overlay in two colours, and where they disagree."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from oakgall.records.ornaments import Judgement
from oakgall.records.overlay import Overlay, Shown
from oakgall.reports.figures.sheet import GREEN, TEXT_WIDTH, new_figure
from oakgall.reports.overlay import shaded, two_colours


def draw_comparison(
    a: Shown, b: Shown, overlay: Overlay | None, judgement: Judgement, version: str
) -> Figure:
    tallest = max(one.grey.shape[0] / one.grey.shape[1] for one in (a, b))
    columns = 1 if tallest < 0.35 else 2  # headpieces go one above the other
    rows = (4 if overlay else 2) // columns
    figure = new_figure(TEXT_WIDTH, 1.0 + rows * (min(tallest, 1.2) * (TEXT_WIDTH - 0.3) / columns + 0.35))
    figure.suptitle(f"{judgement.verdict.capitalize()}\n{judgement.reason}", fontsize=11)
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.set_axis_off()
    _draw_picture(panels[0], "A", a)
    _draw_picture(panels[1], "B", b)
    if overlay:
        panels[2].imshow(two_colours(overlay))
        panels[2].set_title("Overlay: A alone is blue, B alone orange, both black", fontsize=8)
        panels[3].imshow(shaded(overlay))
        panels[3].set_title("Where the strokes disagree: darker is more", fontsize=8)
    note = "Not to scale." if overlay else "The two could not be laid on one another."
    figure.supxlabel(f"{note} oakgall {version}, method {judgement.method}.", fontsize=7, color="0.35")
    return figure


def _draw_picture(panel: Axes, letter: str, shown: Shown) -> None:
    darkest, lightest = np.percentile(shown.grey, (0.5, 99))
    panel.imshow(shown.grey, cmap="gray", vmin=darkest, vmax=lightest, interpolation="bicubic")
    title = textwrap.fill(f"{letter}: {shown.name}", 55)
    if box := shown.agreeing:
        corner = (box.x - 0.5, box.y - 0.5)
        panel.add_patch(
            Rectangle(corner, box.width, box.height, fill=False, color=GREEN, lw=2, clip_on=False)
        )
        title += "\nThe part that agrees is outlined"
    panel.set_title(title, fontsize=8)
