"""The commands that divide a book and take one out."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import oakgall
from oakgall.cli.messages import say
from oakgall.cli.options import DEFAULT_COLLECTION, CollectionOption
from oakgall.reports.wording import count_of

if TYPE_CHECKING:
    from oakgall.workflows.volumes import Removed

app = typer.Typer()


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
