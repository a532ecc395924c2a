"""The commands that build, serve, list, publish and maintain a collection."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.options import CollectionOption, FormatOption, JobsOption, OutputOption
from oakgall.cli.output import show
from oakgall.cli.terminal import exit_on, progress_bars, say
from oakgall.curation.export import Form
from oakgall.paths import DEFAULT_COLLECTION, DEFAULT_DEMO, DEFAULT_EXPORT, DEFAULT_REPORT
from oakgall.reports.wording import count_of

if TYPE_CHECKING:
    from oakgall.curation.books import Removed


app = typer.Typer()
NAMES_SHOWN = 5

BookOption = Annotated[str | None, typer.Option(help="Only those of this book.")]


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Argument(help="Where to put the specimens and the results.")
    ] = DEFAULT_DEMO,
    jobs: JobsOption = None,
) -> None:
    """Try oakgall on synthetic books and a synthetic manuscript."""
    say("These specimens are synthetic: oakgall draws them itself, and no book among them is real.")
    with progress_bars() as progress:
        done = oakgall.demo(folder, jobs=jobs, progress=progress)
    impressions = sum(len(block.impressions) for block in done.blocks)
    shared = sum(len(block.books) > 1 for block in done.blocks)
    say(f"Found {impressions} impressions of {len(done.blocks)} blocks, {shared} of them in several books.")
    for candidate in done.attribution.candidates[:1]:
        name = done.attribution.imprint.book.name
        say(f"{name} names no printer. {candidate.printer}: {candidate.finding}. {candidate.reason}")
    say(f"It has no date either. The damage to its blocks puts it {done.wear.bounds or 'nowhere'}.")
    gloss = next(pair for pair in done.inks.pairs if "text" in pair.a and "gloss" in pair.b)
    say(f"Compared the ink of {count_of(len(done.inks.pairs), 'pair')} of regions.")
    say(f"The text and its gloss: {gloss.verdict}. {gloss.reason}")
    say(f"Explore with `oakgall blocks -c {done.collection}`, or open the report in a browser:")
    typer.echo(done.report)


@app.command()
def add(
    sources: Annotated[
        list[str] | None,
        typer.Argument(help="Books: folders of images, PDFs, stocks, or IIIF manifests and collections."),
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    crops: Annotated[bool, typer.Option("--crops", help="Each image is one ornament, not a page.")] = False,
    zones: Annotated[
        bool, typer.Option("--zones", help="Take the ornaments from ALTO or PAGE files beside the images.")
    ] = False,
    metadata: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Catalogue data, with a row for each book.")
    ] = None,
    into: Annotated[
        str | None,
        typer.Option(metavar="BOOK", help="Add the scans to this book, as further or mended pages."),
    ] = None,
    pace: Annotated[
        float | None, typer.Option(metavar="N", help="Ask each IIIF server at most N times a minute.")
    ] = None,
    first: Annotated[
        int | None, typer.Option(metavar="N", help="Take the first N books of a IIIF collection.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch IIIF manifests again.")] = False,
    jobs: JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Do the heavy work on this Dask cluster.")
    ] = None,
) -> None:
    """Read books, find their ornaments, and group them into blocks."""
    with progress_bars() as progress:
        added = oakgall.add(
            sources or [],
            collection=collection,
            crops=crops,
            zones=zones,
            metadata=metadata,
            into=into,
            pace=pace,
            first=first,
            refresh=refresh,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if added.pages:
        pages, impressions = count_of(added.pages, "page"), count_of(added.impressions, "impression")
        say(f"Read {pages} of {count_of(len(added.books), 'book')} and found {impressions}.")
    else:
        say(f"There were no new pages for {collection}.")
    for remark in added.remarks:
        say(remark)
    if added.without_zones:
        say(
            f"No zones were read for {count_of(added.without_zones, 'file')}, so the detector was used there."
        )
    if added.without_image:
        say(f"Passed over {count_of(added.without_image, 'page')} for which the manifest has no image.")
    if unknown := added.unknown_books:
        names = ", ".join(unknown[:NAMES_SHOWN]) + (", ..." if len(unknown) > NAMES_SHOWN else "")
        say(f"{metadata} describes {count_of(len(unknown), 'book')} that the collection lacks: {names}")
    exit_on(added.failures)


@app.command()
def report(
    collection: CollectionOption = DEFAULT_COLLECTION,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="The file to write.")
    ] = DEFAULT_REPORT,
    title: Annotated[str | None, typer.Option(help="Its heading. By default, the collection's name.")] = None,
    printer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write this printer's catalogue of blocks instead.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Write the blocks, the books that share them and the ink results as one HTML file."""
    typer.echo(oakgall.report(output, collection=collection, title=title, printer=printer, jobs=jobs))


@app.command()
def serve(
    collection: CollectionOption = DEFAULT_COLLECTION,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default, 8532 or the next free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the collection, or an empty one, in your browser."""
    with suppress(KeyboardInterrupt), oakgall.serve(collection=collection, port=port) as workbench:
        say("The workbench is open. Keep its address to yourself. Ctrl-C, or closing this window, stops it.")
        typer.echo(workbench.address)
        if not no_browser:
            workbench.open_browser()
        while True:
            time.sleep(1)


@app.command()
def shortcut(
    folder: Annotated[Path | None, typer.Argument(help="Where to put it. By default, the desktop.")] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Make a launcher that opens this collection's workbench with a double click."""
    typer.echo(oakgall.shortcut(folder, collection=collection))


@app.command()
def rename(
    book: Annotated[str, typer.Argument(help="The book's present name.")],
    name: Annotated[str, typer.Argument(help="What to call it.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Give a book another name. Its files keep theirs."""
    oakgall.rename(book, name, collection=collection)
    say(f"{book} is now called {name}.")


@app.command()
def divide(
    book: Annotated[str, typer.Argument(help="The book that holds several works.")],
    first: Annotated[str, typer.Argument(help="A work's first page: its label, or its place as '#12'.")],
    last: Annotated[str, typer.Argument(help="Its last page.")],
    name: Annotated[str, typer.Argument(help="What to call it.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
) -> None:
    """Make a range of pages a book of its own, for works that are bound together."""
    moved = oakgall.divide(book, first, last, name, collection=collection)
    say(f"Moved {count_of(moved, 'page')} to {name}.")


@app.command()
def remove(
    book: Annotated[str, typer.Argument(help="The book's name.")],
    collection: CollectionOption = DEFAULT_COLLECTION,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead even if decisions go with it.")] = False,
) -> None:
    """Take a book out of the collection. Its scans are not touched.

    Where they were dropped on the workbench, the collection's own copies of them are deleted.
    """

    def confirm(removal: "Removed") -> bool:
        say("\n  ".join([f"These decisions would go with {book}:", *map(str, removal.decisions)]))
        if not yes and not sys.stdin.isatty():
            say("Add --yes to remove it all the same.")
        return yes or (sys.stdin.isatty() and typer.confirm("Remove it?", err=True))

    removed = oakgall.remove(book, collection=collection, confirm=confirm)
    say(f"Removed {book}, with {count_of(removed.impressions, 'impression')}.")


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(help="Where to write. No file there is replaced.")
    ] = DEFAULT_EXPORT,
    collection: CollectionOption = DEFAULT_COLLECTION,
    only: Annotated[list[Form] | None, typer.Option(help="Write just this. It may be repeated.")] = None,
    printer: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a stock: only this printer's books.")
    ] = None,
    credit: Annotated[str | None, typer.Option(metavar="TEXT", help="For a stock: whose work it is.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Write tables, crops at full resolution, IIIF annotations and the network, or a stock to share."""
    with progress_bars() as progress:
        done = oakgall.export(
            folder,
            collection=collection,
            only=only or (),
            printer=printer,
            credit=credit,
            jobs=jobs,
            progress=progress,
        )
    for path in done.paths:
        typer.echo(path)
    if Form.ANNOTATIONS in (only or ()) and not any(path.suffix == ".json" for path in done.paths):
        say("There are no annotations, because no impression comes from a IIIF canvas.")
    for remark in done.remarks:
        say(remark)
    exit_on(done.failures)


@app.command()
def check(
    collection: CollectionOption = DEFAULT_COLLECTION,
    rebuild: Annotated[
        bool,
        typer.Option(
            "--rebuild", help="If the database is damaged, keep it aside and make one of what can be read."
        ),
    ] = False,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Verify the collection, repair what can be derived again, and restore decisions from their backup."""
    with progress_bars() as progress:
        checked = oakgall.check(collection=collection, rebuild=rebuild, jobs=jobs, progress=progress)
    show(*checked.table(), format, output)
    if not checked.is_sound:
        raise typer.Exit(1)


@app.command()
def books(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the books, with their catalogue data."""
    from oakgall.curation.listings import books_table

    show(*books_table(oakgall.books(collection=collection)), format, output)


@app.command()
def pages(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pages."""
    from oakgall.curation.listings import pages_table, stream_pages

    with stream_pages(collection, book) as listed:
        show(*pages_table(listed), format, output)


@app.command()
def impressions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    block: Annotated[int | None, typer.Option(help="Only those of this block.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the impressions: where each ornament is, and which block printed it."""
    from oakgall.curation.listings import impressions_table, stream_impressions

    with stream_impressions(collection, book, block) as listed:
        show(*impressions_table(listed), format, output)


@app.command()
def blocks(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the blocks, with how many impressions each has and in how many books."""
    from oakgall.curation.listings import blocks_table

    show(*blocks_table(oakgall.blocks(collection=collection)), format, output)
