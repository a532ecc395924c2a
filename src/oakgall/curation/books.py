"""Describe and rename books, divide works that are bound together, and take books out."""

from collections.abc import Callable
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.books import corrections_to, is_name_taken, read_book
from oakgall.collection.decisions import Action, Decision
from oakgall.collection.impressions import read_impressions
from oakgall.collection.pictures import unmatched_pictures
from oakgall.collection.subjects import page_subject
from oakgall.collection.uploads import discard_unused_uploads
from oakgall.collection.volumes import decisions_lost_with, find_page, page_range, remove_book
from oakgall.curation.decide.recording import author_or_user, record
from oakgall.errors import UsageError
from oakgall.paths import DEFAULT_COLLECTION, Location, as_typed
from oakgall.progress import Progress, silent
from oakgall.sources.books import Book


@dataclass(frozen=True, slots=True)
class Removed:
    """What goes, or has gone, with a book."""

    book: str
    impressions: int
    decisions: tuple[Decision, ...]  # which go with them


def describe(entry: Book, *, collection: Location = DEFAULT_COLLECTION, author: str | None = None) -> None:
    """Replace the catalogue data of the book with this entry's name. What it leaves blank is cleared.

    What this changes is a decision. It can be undone, and no table that is added later overwrites it.
    """
    with Collection(collection).open() as opened:
        subject = page_subject(opened, find_page(opened, entry.name, "#1"), of_book=True)
        if corrections := corrections_to(read_book(opened, entry.name), entry):
            record(opened, author_or_user(author), Action.DESCRIBE, [subject], corrections)


def rename(
    book: str, name: str, *, collection: Location = DEFAULT_COLLECTION, author: str | None = None
) -> None:
    """Give a book another name. It is a decision, and can be undone. Its files keep their names."""
    with Collection(collection).open() as opened:
        subject = page_subject(opened, find_page(opened, book, "#1"), of_book=True)
        if (name := as_typed(name.strip())) == subject.place.book:
            return
        if is_name_taken(opened, name):
            raise UsageError(f"There is already a book called {name}. Choose another name.")
        record(opened, author_or_user(author), Action.NAME_BOOK, [subject], name)


def divide(
    book: str,
    first: str,
    last: str,
    name: str,
    *,
    collection: Location = DEFAULT_COLLECTION,
    author: str | None = None,
) -> int:
    """Make the pages from `first` to `last` a book called `name`, and return how many they are.

    A page is given by its label, or by its place as `#12`. No impression or block changes. It is a decision,
    and can be undone.
    """
    with Collection(collection).open() as opened:
        pages = page_range(opened, book, first, last)
        ends = [page_subject(opened, page, of_book=True) for page in (pages[0], pages[-1])]
        record(opened, author_or_user(author), Action.DIVIDE, ends, as_typed(name))
        return len(pages)


def remove(
    book: str,
    *,
    collection: Location = DEFAULT_COLLECTION,
    confirm: Callable[[Removed], bool] | None = None,
    progress: Progress = silent,
) -> Removed:
    """Take a book out of the collection. Its scans are not touched.

    Where they were dropped on the workbench, the collection's own copies of them are deleted. If decisions
    would go with the book, `confirm` is shown them and must return True. They apply again, and the
    impressions have their numbers again, if the book is added again.
    """
    with Collection(collection).open() as opened, opened.sole_job() as hold_pictures:
        hold_pictures()
        decisions = tuple(decisions_lost_with(opened, book))
        removed = Removed(book, len(read_impressions(opened, book=book)), decisions)
        if decisions and not (confirm and confirm(removed)):
            raise UsageError(f"{book} was kept, because {len(decisions)} of your decisions would go with it.")
        with opened.transaction():
            remove_book(opened, book)
        discard_unused_uploads(opened)
        if unmatched_pictures(opened):
            _match(opened, progress)
        back_up_latest(opened)
    return removed


def _match(collection: Collection, progress: Progress) -> None:
    """Match the pictures that the book alone had joined to their blocks. Only they need the index."""
    from oakgall.curation.add.match import match_waiting_pictures
    from oakgall.parallel import start_workers

    with start_workers(None) as workers:
        match_waiting_pictures(collection, workers, progress)
