"""The figures of Licata, Psarrou and Kokla (ICDAR 2009), drawn for the user's own pages."""

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from oakgall.geometry import Box
from oakgall.inks.evaluate import InkEvaluation
from oakgall.reports.figures import PALETTE, new_figure
from oakgall.reports.wording import count_of
from oakgall.sources.captures import CapturePicture
from oakgall.vision.arrays import Floats
from oakgall.vision.texture.compare import Segment, TextureEvidence, TextureSettings

# -- Colours and names for clusters and inks, of which there may be many.

EIGHT = (*PALETTE, "#f0e442", "#444444")  # with the last two of Okabe and Ito's, for the paper's eight inks
MAX_IN_KEY = 40
MAX_NAME_LENGTH = 36  # characters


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
    half = MAX_NAME_LENGTH // 2
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: half - 1]}…{name[-half:]}"


def add_key(figure: Figure, key: Mapping[str, str], title: str) -> None:
    """Name the colours beside the figure, unless there are too many to tell apart."""
    if 0 < len(key) <= MAX_IN_KEY:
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


# -- Segments and windows over the page (Fig. 2), and a segment's votes (Fig. 4).

OUTLINE = "#005a1e"  # green, as in the paper
WINDOW_TINT = 0.2  # opacity: the writing stays legible
MAX_SEGMENTS_NAMED = 20  # segments on a page: more names would hide the writing


def draw_segments(picture: CapturePicture, segments: Sequence[Segment], settings: TextureSettings) -> Figure:
    figure = new_figure(8, float(np.clip(6.3 * picture.height / picture.width + 1.2, 4.5, 11)))
    page = figure.subplots()
    _draw_page(page, picture, segments, settings)
    page.set(xlabel="Pixels")
    for segment in segments if len(segments) <= MAX_SEGMENTS_NAMED else ():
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
    for (crop, posteriors, summed), segment in zip(rows, segments, strict=True):
        _draw_page(crop, pages[segment.region.capture], [segment], settings)
        box = segment.region.box.grown(settings.window / 8, settings.window / 8)
        crop.set(xlim=(box.x, box.right), ylim=(box.bottom, box.y), xticks=[], yticks=[])
        crop.set_title(short(segment.region.name), fontsize="medium")
        extent = (0.5, settings.clusters + 0.5, len(segment.windows) + 0.5, 0.5)
        posteriors.imshow(
            segment.posteriors, "Greys", aspect="auto", vmin=0, vmax=1, extent=extent, interpolation="nearest"
        )
        posteriors.set(xlabel="Cluster", ylabel="Window")
        posteriors.set_title("Posteriors, from 0 (white) to 1", fontsize="medium")
        bars = summed.bar(numbers, segment.votes, color=colours(settings.clusters))
        bars[segment.label].set(edgecolor="black", linewidth=1.5, hatch="//")
        summed.set(xlabel="Cluster", ylabel="Sum of posteriors", xlim=extent[:2])
        summed.set_title(f"Most votes: cluster {segment.label + 1}", fontsize="medium")
        for axis in (posteriors.xaxis, posteriors.yaxis, summed.xaxis):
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


# -- The windows in feature space, visible against infrared (Fig. 3).

# The paper's four, each against the mean. It names no angle or band sum.
PLOTTED = {
    "variance": "Variance",
    "entropy": "Entropy (bits)",
    "eigenvalue_1_0": "Larger eigenvalue at 0°",
    "band_2_0": "Band sum 2 at 0°",
}


def draw_features(
    evidence: TextureEvidence, groups: Mapping[str, str], kind: str, settings: TextureSettings
) -> Figure:
    """Draw a column for each band, with each window in the colour of its region's or page's group."""
    names = list(dict.fromkeys(groups.values()))
    key = dict(zip(names, colours(len(names)), strict=True))
    figure = new_figure(3 + 3.3 * len(evidence.bands), 10)
    panels = figure.subplots(len(PLOTTED), len(evidence.bands), squeeze=False, sharex="col")
    tints = np.array([key[groups[segment.owner]] for segment in evidence.segments for _ in segment.windows])
    order = np.random.default_rng(0).permutation(len(tints))  # or the last ink would cover the others
    size = float(np.clip(3000 / len(tints), 3, 16))
    for column, band in zip(panels.T, evidence.bands, strict=True):
        features = np.concatenate([segment.features[band] for segment in evidence.segments])[order]
        values = dict(zip(evidence.feature_names, features.T, strict=True))
        for panel, (name, label) in zip(column, PLOTTED.items(), strict=True):
            panel.scatter(values["mean"], values[name], size, tints[order], linewidths=0, rasterized=True)
            panel.set(ylabel=label)
        column[0].set_title(f"{'Infrared' if band.infrared else 'Visible'}: {band}", fontsize="medium")
        column[-1].set(xlabel="Mean grey (0: this band's darkest ink)")
    add_key(figure, key, kind.capitalize())
    add_caption(figure, "The windows' features", str(settings))
    return figure


# -- Matrices: distance and confusion over known inks (Fig. 5), and page against page (Tables 3 to 5).

CELL = 0.42  # inches
MAX_WRITTEN = 30  # rows whose cells have room for a number
MAX_NAMED = 80  # rows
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
    if len(rows) > MAX_WRITTEN:
        figure.colorbar(panel.images[0], label="Similarity", shrink=0.4)
    starts = [index for index, book in enumerate(books) if not index or book != books[index - 1]]
    if any(books) and len(starts) <= MAX_NAMED:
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
    return CELL * float(np.clip(len(names), 6, MAX_WRITTEN)) + 0.07 * max(map(len, names)) + 0.5


def _draw_matrix(
    panel: Axes, shades: Floats, values: Floats, form: str, rows: Sequence[str], columns: Sequence[str]
) -> None:
    scale = colormaps["Blues"].with_extremes(bad=UNMEASURED)
    panel.imshow(shades, scale, vmin=0, vmax=1, interpolation="none")
    if len(rows) > MAX_NAMED:
        panel.set(xlabel=f"All {len(rows)}, in the order of the table", xticks=[], yticks=[])
        return
    panel.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticks(range(len(rows)), rows)
    panel.tick_params(labelsize="small")
    for (row, column), value in np.ndenumerate(values) if len(rows) <= MAX_WRITTEN else ():
        text = "\N{EN DASH}" if np.isnan(value) else format(value, form)
        colour = "white" if shades[row, column] > 0.6 else "black"
        panel.text(column, row, text, color=colour, ha="center", va="center", fontsize=8, in_layout=False)


# -- Each cluster's share of inks (Fig. 6).

ACROSS = 4  # pies


def draw_clusters(members: Sequence[Mapping[str, int]], kind: str, settings: TextureSettings) -> Figure:
    """Draw a pie for each cluster, given how many of its windows each ink, region or page has."""
    key = dict(zip(members[0], colours(len(members[0])), strict=True))
    across = max(min(ACROSS, len(members)), math.isqrt(len(members)))
    down = math.ceil(len(members) / across)
    figure = new_figure(max(7, 2.5 + 2.4 * across), max(2.2 * down + 1, 0.22 * min(len(key), 20) + 1.2))
    for number, counts in enumerate(members, 1):
        panel, total = figure.add_subplot(down, across, number), sum(counts.values())
        title = f"Cluster {number}: {count_of(total, 'window')}"
        if not total:
            panel.set_title(title, fontsize="small")
            panel.set_axis_off()
            continue
        held = {name: count for name, count in counts.items() if count}
        edges = {"edgecolor": "white", "linewidth": 0.5 * (len(held) > 1)}
        panel.pie(list(held.values()), colors=[key[name] for name in held], startangle=90, wedgeprops=edges)
        largest = max(held, key=held.__getitem__)
        panel.set_title(f"{title}\n{held[largest] / total:.0%} {short(largest)}", fontsize="small", pad=0)
    add_key(figure, key, kind.capitalize())
    add_caption(figure, f"Each cluster's windows, by {kind}", str(settings))
    return figure
