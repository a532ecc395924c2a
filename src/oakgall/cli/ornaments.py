"""The commands that ask about ornaments."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.inks import show_evaluation
from oakgall.cli.options import (
    CollectionOption,
    FormatOption,
    JobsOption,
    OutputOption,
    parse_box,
    with_capture_options,
)
from oakgall.cli.output import show
from oakgall.cli.terminal import exit_on, progress_bars, say
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.paths import DEFAULT_COLLECTION, refuse_to_overwrite
from oakgall.sources.captures import CaptureOptions
from oakgall.vision.ink_verdicts import InkMethod
from oakgall.vision.lettrine import Method

app = typer.Typer()

PictureArgument = Annotated[str, typer.Argument(help="An image file, or the number of an impression.")]


@app.command()
def search(
    images: Annotated[list[Path], typer.Argument(help="Pictures of ornaments, or whole pages.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    region: Annotated[
        Box | None, typer.Option(parser=parse_box, metavar="X,Y,W,H", help="Search for this part only.")
    ] = None,
    page: Annotated[
        bool, typer.Option("--page", help="Take each picture for a page, even if it has little text.")
    ] = False,
    top: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="The most matches to give for each.")
    ] = 10,
    method: Annotated[
        Method, typer.Option(help="How to rank. mst and pgh are those of Uttama et al. (2005).")
    ] = Method.AUTO,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find the impressions that are most like each picture."""
    with progress_bars() as progress:
        results = oakgall.search(
            images,
            collection=collection,
            region=region,
            page=page,
            top=top,
            method=method,
            jobs=jobs,
            progress=progress,
        )
    show(*results.table(), format, output)
    exit_on(results.failures)


def file_or_number(text: str) -> str | int:
    return int(text) if text.isdecimal() and len(text) < 16 and not Path(text).exists() else text


@app.command()
def compare(
    a: PictureArgument,
    b: PictureArgument,
    collection: CollectionOption = DEFAULT_COLLECTION,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw both and their overlay, as PNG, SVG or PDF.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Tell whether two pictures come from the same block, from a copy of it, or from different blocks."""
    found = oakgall.compare(file_or_number(a), file_or_number(b), collection=collection, figure=figure)
    show(*found.table(), format, output)


@app.command()
def editions(
    books: Annotated[
        list[str] | None, typer.Argument(help="Only the pairs of this book, or among these.")
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lay a page of two books together: PNG, SVG or PDF.")
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pairs of books that have a page from one setting of type."""
    found = oakgall.editions(*books or (), collection=collection, figure=figure)
    show(*found.table(), format, output)
    for remark in found.remarks():
        say(remark)


@app.command()
def attribute(
    books: Annotated[
        list[str] | None, typer.Argument(help="Their names, as `oakgall books` lists them.")
    ] = None,
    unsigned: Annotated[bool, typer.Option("--all", help="Every book that names no printer.")] = False,
    as_one: Annotated[
        bool, typer.Option("--as-one", help="Judge the books as the work of one shop.")
    ] = False,
    collection: CollectionOption = DEFAULT_COLLECTION,
    dossier: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Picture the evidence in an HTML file."),
    ] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Rank printers by the blocks that their editions share with a book: likely, or only a lead."""
    if bool(books) == unsigned or (unsigned and as_one):
        raise UsageError("Either name some books, or give --all.")
    found: oakgall.Attribution | oakgall.Attributions
    if books and (as_one or len(books) == 1):
        found = oakgall.attribute(books, collection=collection, dossier=dossier)
    elif dossier:
        raise UsageError("A dossier is of one book, or of several with --as-one.")
    else:
        found = oakgall.attribute_each(books or None, collection=collection)
    show(*found.table(), format, output)
    for remark in found.remarks():
        say(remark)


@app.command()
def wear(
    block: Annotated[str | None, typer.Argument(help="The number of a block.")] = None,
    book: Annotated[
        str | None,
        typer.Option(
            "--book", metavar="BOOK", help="Place this book among the others, by all of its blocks."
        ),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every order that any block gives.")] = False,
    collection: CollectionOption = DEFAULT_COLLECTION,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Picture each step and its marks, as PNG, SVG or PDF.")
    ] = None,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find a block's lasting damage, and the order of books that it implies."""
    if (block is not None) + (book is not None) + every != 1:
        raise UsageError("Give either the number of a block, or --book and the name of a book, or --all.")
    found: oakgall.Wear | oakgall.BookWear | oakgall.CollectionWear
    if block is not None:
        if not (block.isdecimal() and len(block) < 16):
            raise UsageError(f"{block} is no block's number. For a book, write --book before its name.")
        found = oakgall.wear(int(block), collection=collection, figure=figure, jobs=jobs)
    elif book is not None:
        found = oakgall.wear_of_book(book, collection=collection, figure=figure, jobs=jobs)
    elif figure:
        raise UsageError("A figure is of one block or one book.")
    else:
        found = oakgall.wear_of_collection(collection=collection, jobs=jobs)
    show(*found.table(), format, output)
    for remark in found.remarks():
        say(remark)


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
    show(*oakgall.layers(image, region=region, figure=figure).table(), format, output)


@app.command()
@with_capture_options
def evaluate(
    options: CaptureOptions,
    labels: Annotated[
        Path | None, typer.Argument(help="A table with the columns block, and impression or file.")
    ] = None,
    regions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of LABELS: regions with a column named ink.")
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="For blocks auto, mst or pgh; repeat for more. By default, all. "
            "For inks, one of auto, spectrum and texture.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many results of each search count.")] = 20,
    curves: Annotated[bool, typer.Option("--curves", help="List recall and precision at each rank.")] = False,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curves or matrices: PNG, SVG or PDF.")
    ] = None,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Measure the methods against your labels: impressions of one block, or regions of known ink.

    For inks, `oakgall ink evaluate` has more options.
    """
    if output:
        refuse_to_overwrite(output, filter(None, (labels, regions, options.bands)))
    if regions is not None and labels is None:
        if curves or len(method or ()) > 1:
            raise UsageError("Inks are evaluated by one --method at a time, and have no --curves.")
        with progress_bars() as progress:
            evaluation = oakgall.evaluate_inks(
                options=options,
                regions=regions,
                method=method[0] if method else InkMethod.AUTO,
                figure=figure,
                progress=progress,
            )
        show_evaluation(evaluation, format, output)
        return
    if labels is None or regions is not None or options != CaptureOptions():
        raise UsageError("Give either a table of blocks as LABELS, or inks with --bands and --regions.")
    with progress_bars() as progress:
        results = oakgall.evaluate(
            labels,
            collection=collection,
            methods=method or Method,
            top=top,
            figure=figure,
            jobs=jobs,
            progress=progress,
        )
    show(*(results.curves() if curves else results.table()), format, output)
