"""Colours and names for clusters and inks, of which there may be many."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from oakgall.reports.figures.sheet import PALETTE

EIGHT = (*PALETTE, "#f0e442", "#444444")  # with the last two of Okabe and Ito's, for the paper's eight inks
MOST_IN_KEY = 40
LONGEST_NAME = 36  # characters


def colours(count: int) -> list[str]:
    """Return so many colours, no two of them equal."""
    if count <= len(EIGHT):
        return list(EIGHT[:count])
    pairs = [to_hex(colormaps["tab20"](index)) for index in range(20)]
    if count <= len(pairs):
        return (pairs[::2] + pairs[1::2])[:count]
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0, 1, count))]


def short(name: str) -> str:
    """Cut the middle out of a long name: leaves of one book differ at the end. The tables have it whole."""
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def add_key(figure: Figure, key: Mapping[str, str], title: str) -> None:
    """Name the colours beside the figure, unless there are too many to tell apart."""
    if 0 < len(key) <= MOST_IN_KEY:
        marks = [Line2D([], [], color=colour, marker="s", linestyle="") for colour in key.values()]
        figure.legend(
            marks,
            [short(name) for name in key],
            title=title,
            loc="outside right center",
            ncols=1 + (len(key) - 1) // 20,
            frameon=False,
            fontsize="small",
        )


def add_caption(figure: Figure, title: str, caption: str) -> None:
    figure.suptitle(title)
    figure.supxlabel(caption, fontsize="small", color="0.3")
