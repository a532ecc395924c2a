"""The commands that build a collection and write its report."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import exit_on, progress_bars, say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, JobsOption
from oakgall.reports.wording import count_of
from oakgall.workflows.paths import DEFAULT_DEMO, DEFAULT_REPORT

app = typer.Typer()
NAMES_SHOWN = 5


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
        typer.Argument(
            help="Books: folders of images, PDFs, or IIIF manifests and collections by address or file."
        ),
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    crops: Annotated[bool, typer.Option("--crops", help="Each image is one ornament, not a page.")] = False,
    zones: Annotated[
        bool, typer.Option("--zones", help="Take the ornaments from ALTO or PAGE files beside the images.")
    ] = False,
    metadata: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Catalogue data, with a row for each book.")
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
