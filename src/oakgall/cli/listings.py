"""The commands that list what a collection holds."""

from typing import Annotated

import typer

import oakgall
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show

app = typer.Typer()

BookOption = Annotated[str | None, typer.Option(help="Only those of this book.")]


@app.command()
def books(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the books, with their catalogue data."""
    from oakgall.reports.listings import books_table

    show(*books_table(oakgall.books(collection=collection)), format, output)


@app.command()
def pages(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pages."""
    from oakgall.reports.listings import pages_table
    from oakgall.workflows.listings import stream_pages

    with stream_pages(collection, book) as each:
        show(*pages_table(each), format, output)


@app.command()
def impressions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    block: Annotated[int | None, typer.Option(help="Only those of this block.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the impressions: where each ornament is, and which block printed it."""
    from oakgall.reports.listings import impressions_table
    from oakgall.workflows.listings import stream_impressions

    with stream_impressions(collection, book, block) as each:
        show(*impressions_table(each), format, output)


@app.command()
def blocks(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the blocks, with how many impressions each has and in how many books."""
    from oakgall.reports.listings import blocks_table

    show(*blocks_table(oakgall.blocks(collection=collection)), format, output)
