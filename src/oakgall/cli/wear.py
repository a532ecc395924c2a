"""The command that puts books in order by the damage to their blocks."""

from pathlib import Path
from typing import Annotated

import typer

import oakgall
from oakgall.cli.messages import say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption, FormatOption, JobsOption, OutputOption
from oakgall.cli.output import show
from oakgall.errors import UsageError

app = typer.Typer()


@app.command()
def wear(
    block: Annotated[str | None, typer.Argument(help="The number of a block.")] = None,
    book: Annotated[
        str | None,
        typer.Option(
            "--book", metavar="BOOK", help="Place this book among the others, by all of its blocks."
        ),
    ] = None,
    collection: CollectionOption = DEFAULT_COLLECTION,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Picture each step and its marks, as PNG, SVG or PDF.")
    ] = None,
    jobs: JobsOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Find a block's lasting damage, and the order of books that it implies."""
    from oakgall.reports.wear import orderings_table, remarks_on_block, remarks_on_book

    if block is not None and book is None:
        if not (block.isdecimal() and len(block) < 16):
            raise UsageError(f"{block} is no block's number. For a book, write --book before its name.")
        of_block = oakgall.wear(int(block), collection=collection, figure=figure, jobs=jobs)
        orderings, remarks = tuple(of_block.orderings()), remarks_on_block(of_block)
    elif book is not None and block is None:
        of_book = oakgall.wear_of_book(book, collection=collection, figure=figure, jobs=jobs)
        orderings, remarks = of_book.orderings, remarks_on_book(of_book)
    else:
        raise UsageError("Give either the number of a block, or --book and the name of a book.")
    show(*orderings_table(orderings), format, output)
    for remark in remarks:
        say(remark)
