"""The command that shows a lettrine's layers."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.options import FormatOption, OutputOption, parse_box
from oakgall.cli.output import show
from oakgall.geometry import Box

app = typer.Typer()


@app.command()
def layers(
    image: Annotated[Path, typer.Argument(help="A picture of an ornament.")],
    region: Annotated[
        Box | None, typer.Option(parser=parse_box, metavar="X,Y,W,H", help="Take this part only.")
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw them in this PNG, SVG or PDF file.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Show the layers, trees, axes and histograms that the methods mst and pgh see in a picture."""
    rows = []
    for measured in oakgall.layers(image, region=region, figure=figure).layers:
        layer, length = measured.layer, round(measured.tree.length, 3)
        rows.append((layer.kind, layer.size, round(float(layer.area.mean()), 3), len(layer.axes), length))
    show(("layer", "size", "area", "components", "tree_length"), rows, format, output)
