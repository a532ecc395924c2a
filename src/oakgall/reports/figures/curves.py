"""Recall and precision curves."""

from collections.abc import Sequence
from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oakgall.records.evaluation import Retrieval
from oakgall.reports.figures.sheet import MARKERS, PALETTE, new_figure


def draw_curves(results: Sequence[Retrieval]) -> Figure:
    figure = new_figure(8, 4.2)
    trade, depth = figure.subplots(1, 2)
    for one, colour, marker in zip(results, cycle(PALETTE), cycle(MARKERS)):
        label = f"{one.method}: mAP {one.mean_average_precision:.3f}, top-1 {one.top1:.3f}"
        trade.plot(one.recall, one.precision, color=colour, marker=marker, markersize=3, label=label)
        depth.plot(range(1, len(one.recall) + 1), one.recall, color=colour, marker=marker, markersize=3)
    trade.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), title="After each result")
    depth.set(xlabel="Results looked at", ylabel="Recall", title="Repeats found")
    depth.xaxis.set_major_locator(MaxNLocator(integer=True))
    for panel in (trade, depth):
        panel.set_ylim(0, 1.02)
        panel.grid(color="0.9")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return figure
