"""Segments and windows over the page (Fig. 2), and a segment's votes (Fig. 4)."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from oakgall.geometry import Box
from oakgall.records.captures import CapturePicture
from oakgall.records.texture import Segment, TextureSettings
from oakgall.reports.figures.sheet import new_figure
from oakgall.reports.figures.texture.keys import add_caption, add_key, colours, short

OUTLINE = "#005a1e"  # green, as in the paper
WINDOW_TINT = 0.2  # opacity: the writing stays legible
MOST_NAMED = 20  # segments on a page: more names would hide the writing


def draw_segments(picture: CapturePicture, segments: Sequence[Segment], settings: TextureSettings) -> Figure:
    figure = new_figure(8, float(np.clip(6.3 * picture.height / picture.width + 1.2, 4.5, 11)))
    page = figure.subplots()
    _draw_page(page, picture, segments, settings)
    page.set(xlabel="Pixels")
    for segment in segments if len(segments) <= MOST_NAMED else ():
        box, name = segment.region.box, short(segment.region.name)
        tag = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
        page.text(box.x, box.y, name, color=OUTLINE, fontsize=6, va="bottom", bbox=tag, in_layout=False)
    used = sorted({int(cluster) for segment in segments for cluster in segment.window_labels})
    add_key(figure, {str(cluster + 1): colours(settings.clusters)[cluster] for cluster in used}, "Cluster")
    add_caption(figure, f"{short(picture.name)}: segments (solid) and windows (dashed)", str(settings))
    return figure


def draw_votes(
    segments: Sequence[Segment], pictures: Sequence[CapturePicture], settings: TextureSettings
) -> Figure:
    """Draw a row for each segment: its windows, their posteriors, and the sums that choose its label."""
    figure = new_figure(10, 0.9 + 2.2 * len(segments))
    rows = figure.subplots(len(segments), 3, squeeze=False)
    pages = {picture.name: picture for picture in pictures}
    numbers = np.arange(1, settings.clusters + 1)
    for (crop, each, summed), segment in zip(rows, segments, strict=True):
        _draw_page(crop, pages[segment.region.capture], [segment], settings)
        box = segment.region.box.grown(settings.window / 8, settings.window / 8)
        crop.set(xlim=(box.x, box.right), ylim=(box.bottom, box.y), xticks=[], yticks=[])
        crop.set_title(short(segment.region.name), fontsize="medium")
        extent = (0.5, settings.clusters + 0.5, len(segment.windows) + 0.5, 0.5)
        each.imshow(
            segment.posteriors, "Greys", aspect="auto", vmin=0, vmax=1, extent=extent, interpolation="nearest"
        )
        each.set(xlabel="Cluster", ylabel="Window")
        each.set_title("Posteriors, from 0 (white) to 1", fontsize="medium")
        bars = summed.bar(numbers, segment.votes, color=colours(settings.clusters))
        bars[segment.label].set(edgecolor="black", linewidth=1.5, hatch="//")
        summed.set(xlabel="Cluster", ylabel="Sum of posteriors", xlim=extent[:2])
        summed.set_title(f"Most votes: cluster {segment.label + 1}", fontsize="medium")
        for axis in (each.xaxis, each.yaxis, summed.xaxis):
            axis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    add_caption(figure, "How a segment's windows vote", str(settings))
    return figure


def _draw_page(
    panel: Axes, picture: CapturePicture, segments: Sequence[Segment], settings: TextureSettings
) -> None:
    pixels = np.asarray(Image.open(io.BytesIO(picture.jpeg)))
    extent = (0, picture.width, picture.height, 0)
    panel.imshow(pixels, "gray", vmin=0, vmax=255, extent=extent, interpolation="none")
    palette = colours(settings.clusters)
    tints = [palette[cluster] for segment in segments for cluster in segment.window_labels]
    panel.add_collection(
        PolyCollection(
            [_corners(window) for segment in segments for window in segment.windows],
            facecolors=to_rgba_array(tints, WINDOW_TINT),
            edgecolors=tints,
            linestyles="dashed",
            linewidths=0.7,
        ),
        autolim=False,
    )
    outlines = [segment.region.polygon or _corners(segment.region.box) for segment in segments]
    panel.add_collection(PolyCollection(outlines, facecolors="none", edgecolors=OUTLINE), autolim=False)


def _corners(box: Box) -> list[tuple[int, int]]:
    return [(box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)]
