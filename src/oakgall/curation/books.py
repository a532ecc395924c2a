"""Describe books, divide works that are bound together, and take books out."""

from collections.abc import Callable
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_changed_pages
from oakgall.collection.books import decisions_lost_with, divide_book, find_book, remove_book, rewrite_book
from oakgall.collection.decisions import Decision
from oakgall.collection.impressions import read_impressions
from oakgall.collection.pictures import unmatched_pictures
from oakgall.collection.uploads import discard_uploads, unused_uploads
from oakgall.errors import UsageError
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.progress import Progress, silent
from oakgall.sources.books import Book


@dataclass(frozen=True, slots=True)
class Removed:
    """What goes, or has gone, with a book."""

    book: str
    impressions: int
    decisions: tuple[Decision, ...]  # which go with them


def describe(entry: Book, *, collection: Location = DEFAULT_COLLECTION) -> None:
    """Replace the catalogue data of the book with this entry's name. What it leaves blank is cleared."""
    with Collection(collection).changing() as opened:
        rewrite_book(opened, find_book(opened, entry.name), entry)


def divide(book: str, first: str, last: str, name: str, *, collection: Location = DEFAULT_COLLECTION) -> int:
    """Make the pages from `first` to `last` a book called `name`, and return how many they are.

    A page is given by its label, or by its place as `#12`. No impression or block changes.
    """
    with Collection(collection).changing() as opened:
        return divide_book(opened, book, first, last, name)


def remove(
    book: str,
    *,
    collection: Location = DEFAULT_COLLECTION,
    confirm: Callable[[Removed], bool] | None = None,
    progress: Progress = silent,
) -> Removed:
    """Take a book out of the collection. Its scans are not touched.

    Where they were dropped on the workbench, the collection's own copies of them are deleted. If decisions
    would go with the book, `confirm` is shown them and must return True.
    """
    with Collection(collection).open() as opened, opened.sole_job() as hold_pictures:
        hold_pictures()
        decisions = tuple(decisions_lost_with(opened, book))
        removed = Removed(book, len(read_impressions(opened, book=book)), decisions)
        if decisions and not (confirm and confirm(removed)):
            raise UsageError(f"{book} was kept, because {len(decisions)} of your decisions would go with it.")
        with opened.transaction():
            sources = remove_book(opened, book)
        back_up_changed_pages(opened)
        discard_uploads(unused_uploads(opened, sources), opened.folder)
        if unmatched_pictures(opened):
            _match(opened, progress)
    return removed


def _match(collection: Collection, progress: Progress) -> None:
    """Match the pictures that the book alone had joined to their blocks. Only they need the index."""
    from oakgall.curation.add.match import match_waiting_pictures
    from oakgall.parallel import start_workers

    with start_workers(None) as workers:
        match_waiting_pictures(collection, workers, progress)
