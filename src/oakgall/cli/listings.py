"""The commands that list what a collection holds."""

from typing import Annotated

import typer

import oakgall
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, OutputOption
from oakgall.cli.output import show
from oakgall.reports.listings import blocks_table, books_table, impressions_table, pages_table

app = typer.Typer()

BookOption = Annotated[str | None, typer.Option(help="Only those of this book.")]


@app.command()
def books(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the books, with their catalogue data."""
    show(*books_table(oakgall.books(collection=collection)), format, output)


@app.command()
def pages(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pages."""
    show(*pages_table(oakgall.pages(collection=collection, book=book)), format, output)


@app.command()
def impressions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    block: Annotated[int | None, typer.Option(help="Only those of this block.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the impressions: where each ornament is, and which block printed it."""
    show(
        *impressions_table(oakgall.impressions(collection=collection, book=book, block=block)), format, output
    )


@app.command()
def blocks(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the blocks, with how many impressions each has and in how many books."""
    show(*blocks_table(oakgall.blocks(collection=collection)), format, output)
