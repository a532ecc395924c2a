"""The commands that list what a collection holds."""

from dataclasses import astuple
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
    found = oakgall.books(collection=collection)
    known = ("title", "printer", "date", "edition", "publisher", "place", "shelfmark")
    others = list(dict.fromkeys(column for book in found for column in book.other))
    rows = (
        (
            book.name,
            *(getattr(book, column) for column in known),
            *(book.other.get(one, "") for one in others),
        )
        for book in found
    )
    show(("book", *known, *others), rows, format, output)


@app.command()
def pages(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the pages."""
    found = oakgall.pages(collection=collection, book=book)
    rows = ((page.book, page.label, page.source, page.width, page.height) for page in found)
    show(("book", "page", "file", "width", "height"), rows, format, output)


@app.command()
def impressions(
    collection: CollectionOption = DEFAULT_COLLECTION,
    book: BookOption = None,
    block: Annotated[int | None, typer.Option(help="Only those of this block.")] = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the impressions: where each ornament is, and which block printed it."""
    rows = (
        (one.id, one.page.book, one.page.label, one.page.source, *astuple(one.box), one.kind, one.block)
        for one in oakgall.impressions(collection=collection, book=book, block=block)
    )
    show(("id", "book", "page", "file", "x", "y", "width", "height", "kind", "block"), rows, format, output)


@app.command()
def blocks(
    collection: CollectionOption = DEFAULT_COLLECTION,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """List the blocks, with how many impressions each has and in how many books."""
    found = oakgall.blocks(collection=collection)
    rows = ((block.number, block.kind, len(block.impressions), len(block.books)) for block in found)
    show(("block", "kind", "impressions", "books"), rows, format, output)
