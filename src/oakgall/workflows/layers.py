"""Show what the lettrine methods see in a picture."""

from pathlib import Path

from oakgall.geometry import Box
from oakgall.ornaments.lettrine.histogram import cast_votes
from oakgall.ornaments.lettrine.layers import find_layers
from oakgall.ornaments.lettrine.tree import span
from oakgall.ornaments.matching.picture import Picture
from oakgall.records.lettrine import Lettrine, MeasuredLayer
from oakgall.workflows.paths import Location
from oakgall.workflows.pictures.pictured import Pictured, picture_file


def layers(image: Location, *, region: Box | None = None, figure: Location | None = None) -> Lettrine:
    """Return the layers of an image or its `region`, measured, and draw them in `figure`."""
    return layers_of(picture_file(Path(image), region), figure)


def layers_of(pictured: Pictured, figure: Location | None = None) -> Lettrine:
    grey = Picture.decode(pictured.jpeg).grey
    measured = tuple(
        MeasuredLayer(layer, span(layer.axes.centres / layer.size), cast_votes(layer.axes).sum(axis=0))
        for layer in find_layers(grey)
    )
    lettrine = Lettrine(pictured.name, grey, measured)
    if figure is not None:
        from oakgall.reports.figures.layers import draw_layers
        from oakgall.reports.figures.sheet import save_figure

        save_figure(draw_layers(lettrine), Path(figure))
    return lettrine
