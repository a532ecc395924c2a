"""Place one book among others by all of its blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from oakgall.records.books import Book
from oakgall.records.wear import BookWear, Edition, Wear


def bound_book(book: Book, blocks: Sequence[Wear], editions: Mapping[str, Edition]) -> BookWear:
    """Return the book's place. What is disputed, or goes against the dates, is no bound."""
    found = [one for wear in blocks for one in _about(wear, editions[book.name]).orderings()]
    earlier = {one.earlier for one in found if one.later == book}
    later = {one.later for one in found if one.earlier == book}
    disputed = earlier & later
    orderings = [
        one for one in found if book in (one.earlier, one.later) and not {one.earlier, one.later} & disputed
    ]
    earlier, later = earlier - disputed, later - disputed
    # With no date of its own, a book can still follow one that is dated after another that it precedes.
    crossed = {(a, b) for a in earlier for b in later if editions[b.name].precedes(editions[a.name])}
    in_doubt = {one for pair in crossed for one in pair}
    orderings = [
        replace(one, against_dates=one.against_dates or bool({one.earlier, one.later} & in_doubt))
        for one in orderings
    ]
    sound = [one for one in orderings if not one.against_dates]
    starts = [(span.earliest, one.earlier) for one in sound if (span := editions[one.earlier.name].years)]
    ends = [(span.latest, one.later) for one in sound if (span := editions[one.later.name].years)]
    return BookWear(
        book,
        tuple(sorted(orderings, key=lambda one: (one.earlier == book, one.earlier.name, one.later.name))),
        _nearest([(-year, other) for year, other in starts if year and other != book]),
        _nearest([(year, other) for year, other in ends if year and other != book]),
        tuple(sorted(disputed, key=lambda one: one.name)),
        tuple(blocks),
    )


def _about(wear: Wear, edition: Edition) -> Wear:
    return replace(wear, steps=wear.steps_of(edition))


def _nearest(dated: list[tuple[int, Book]]) -> Book | None:
    return min(dated, key=lambda one: (one[0], one[1].name))[1] if dated else None
