"""The ways to search, and what the method of Uttama et al. (2005) sees in an ornament."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oakgall.geometry import Box
from oakgall.ornaments.queries import QueryLike, as_query, resolve_query
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.figures import PALETTE, Plotted, new_figure, save_plot
from oakgall.reports.tables import Table
from oakgall.vision.arrays import Floats, Grey
from oakgall.vision.lettrine.layers import Layer, LayerKind, find_layers
from oakgall.vision.lettrine.signature import Tree, cast_votes, spanning_tree
from oakgall.vision.matching.picture import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANEL = 2.3  # inches


@dataclass(frozen=True, slots=True, eq=False)
class MeasuredLayer:
    layer: Layer
    tree: Tree
    histogram: Floats  # weighted votes, by angle and then by relative position


@dataclass(frozen=True, slots=True, eq=False)
class Lettrine(Plotted):
    """An ornament's working picture, and its layers at each size."""

    name: str
    picture: Grey = field(repr=False)
    layers: tuple[MeasuredLayer, ...] = field(repr=False)

    def table(self) -> Table:
        def row(layer: Layer, tree: Tree) -> tuple[object, ...]:
            area = round(float(layer.area.mean()), 3)
            return layer.kind, layer.size, area, len(layer.axes), round(tree.length, 3)

        rows = [row(measured.layer, measured.tree) for measured in self.layers]
        return Table(("layer", "size", "area", "components", "tree_length"), rows)

    def _draw(self) -> "Figure":
        return draw_layers(self)


def layers(
    image: QueryLike,
    *,
    region: Box | None = None,
    figure: Location | None = None,
    collection: Location = DEFAULT_COLLECTION,
) -> Lettrine:
    """Return the layers of an image, its `region` or an impression, measured, and draw them in `figure`."""
    query = as_query(resolve_query(image, Path(collection)), region)
    grey = Picture.decode(query.jpeg).grey
    measured = tuple(
        MeasuredLayer(
            layer, spanning_tree(layer.axes.centres / layer.size), cast_votes(layer.axes).sum(axis=0)
        )
        for layer in find_layers(grey)
    )
    lettrine = Lettrine(query.name, grey, measured)
    save_plot(lettrine, figure)

    return lettrine


def draw_layers(lettrine: Lettrine) -> "Figure":
    """Return a row for each layer at its largest size. Its histogram is that of all the sizes."""
    height, width = lettrine.picture.shape
    shape = float(np.clip(width / height, 0.7, 2))
    figure = new_figure(PANEL * (3 * shape + 1.8), 3 * PANEL + 1)
    figure.suptitle(lettrine.name)
    rows = figure.subplots(3, 4, width_ratios=[shape, shape, shape, 1])
    total = sum(measured.histogram.sum() for measured in lettrine.layers) or 1
    for (area, tree, axes, histogram), kind, colour in zip(rows, LayerKind, PALETTE, strict=False):
        sizes = [measured for measured in lettrine.layers if measured.layer.kind is kind]
        for panel in (area, tree, axes):
            _draw_picture(panel, lettrine.picture, sizes[-1].layer, 0.75 if panel is area else 0.2)
        _draw_area(area, sizes[-1].layer, colour)
        _draw_tree(tree, sizes[-1], colour)
        _draw_axes(axes, sizes[-1].layer, colour)
        _draw_histogram(histogram, 100 * np.sum([measured.histogram for measured in sizes], axis=0) / total)
    for panel in rows.flat:
        panel.title.set_fontsize("medium")
    return figure


def _draw_picture(panel: "Axes", picture: Grey, layer: Layer, strength: float) -> None:
    panel.imshow(picture, cmap="gray", vmin=0, vmax=255, alpha=strength, extent=_extent(layer))
    panel.set_axis_off()


def _extent(layer: Layer) -> tuple[int, int, int, int]:
    return 0, layer.area.shape[1], layer.area.shape[0], 0


def _draw_area(panel: "Axes", layer: Layer, colour: str) -> None:
    from matplotlib.colors import to_rgb

    panel.imshow(layer.area[..., None] * np.array([*to_rgb(colour), 0.55]), extent=_extent(layer))
    panel.set_title(f"{layer.kind.capitalize()}: {layer.area.mean():.0%}")


def _draw_tree(panel: "Axes", measured: MeasuredLayer, colour: str) -> None:
    from matplotlib.collections import LineCollection

    centres = measured.layer.axes.centres
    panel.add_collection(LineCollection(list(centres[measured.tree.edges]), colors=colour, linewidths=0.7))
    panel.scatter(centres[:, 0], centres[:, 1], s=1.5, color="black", linewidths=0, zorder=3)
    panel.set_title(f"Tree: length {measured.tree.length:.2f}")


def _draw_axes(panel: "Axes", layer: Layer, colour: str) -> None:
    from matplotlib.collections import LineCollection

    centres, reach = layer.axes.centres, layer.axes.directions * layer.axes.lengths[:, None] / 2
    ends = np.stack([centres - reach, centres + reach], axis=1)
    widths = 0.2 + 0.7 * layer.axes.elongations  # as their votes are weighted
    panel.add_collection(LineCollection(list(ends), colors=colour, linewidths=widths), autolim=False)
    panel.set_title(f"Axes: {len(layer.axes)}")


def _draw_histogram(panel: "Axes", percentages: Floats) -> None:
    cells = panel.imshow(
        percentages.T,
        origin="lower",
        extent=(0, 180, 0, 1),
        aspect="auto",
        cmap="Greys",
        vmin=0,
        vmax=percentages.max() or 1,
    )
    panel.set(xlabel="Angle (degrees)", ylabel="Relative position", xticks=range(0, 181, 45))
    panel.set_title("Histogram")
    panel.figure.colorbar(cells, ax=panel, label="% of all votes")
