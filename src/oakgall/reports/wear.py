"""What wear comes to, in words."""

from collections.abc import Iterable, Iterator, Sequence

from oakgall.records.books import Book
from oakgall.records.wear import BookWear, Mark, Ordering, Repair, State, Wear
from oakgall.reports.tables import Table

AGAINST_DATES = "conflicts with the catalogue's dates"
MOST_NAMED = 6  # books in one sentence


def dated(book: Book) -> str:
    return f"{book.name} ({book.date})" if book.date else book.name


def name_books(books: Sequence[Book], most: int = MOST_NAMED) -> str:
    rest = f" and {len(books) - most} more" if len(books) > most else ""
    return ", ".join(map(dated, books[:most])) + rest


def name_marks(marks: Iterable[Mark]) -> str:
    return "; ".join(map(str, marks))


def note_on(ordering: Ordering) -> str:
    notes = [AGAINST_DATES] if ordering.against_dates else []
    if ordering.agreeing:
        numbers = ", ".join(map(str, ordering.agreeing))
        notes.append(f"block {numbers} agrees" if len(ordering.agreeing) == 1 else f"blocks {numbers} agree")
    return "; ".join(notes)


def orderings_table(orderings: Iterable[Ordering]) -> Table:
    rows = (
        (one.earlier.name, one.later.name, name_marks(one.marks), one.block, note_on(one))
        for one in orderings
    )
    return Table(("earlier", "later", "marks", "block", "note"), rows)


def remarks_on_block(wear: Wear) -> Iterator[str]:
    """Yield what the rows cannot say: why there are none, the ties, and what was set aside."""
    name = f"Block {wear.block.number}"
    if wear.obstacle:
        yield f"{name} gives no order: {wear.obstacle}."
    elif not wear.steps:
        yield f"{name} gives no order: no lasting damage tells its editions apart."
    else:
        yield from (f"Tied: {name_books(state.books)}." for state in wear.states if _is_tie(state, wear))
    yield from (describe_repair(repair, wear.block.number) for repair in wear.repairs)
    yield from _conflicts(wear.orderings())
    if wear.unconfirmed:
        marks = name_marks(wear.unconfirmed)
        yield f"Not counted, as a crease, a hole in the leaf or the inking could be the cause: {marks}."
    if wear.unread:
        numbers = ", ".join(map(str, wear.unread))
        yield f"Impressions left out, as they repeat a scan or could not be laid on the others: {numbers}."


def place_book(found: BookWear) -> str:
    return f"{found.book.name}: {found.bounds or 'its wear puts it neither before nor after any dated book'}"


def remarks_on_book(found: BookWear) -> Iterator[str]:
    yield f"{place_book(found)}."
    if found.disputed:
        yield f"Its blocks put it both before and after {name_books(found.disputed)}, so neither is given."
    for wear in found.blocks:
        yield from (describe_repair(repair, wear.block.number) for repair in wear.repairs)
    yield from _conflicts(found.orderings)


def describe_repair(repair: Repair, block: int) -> str:
    why = f"which shows {repair.despite}" if repair.despite else "which is dated later"
    if repair.other_block:
        why = f"which block {repair.other_block} makes the later"
    return (
        f"Possible repair or cast of block {block}: {repair.mark} is in {dated(repair.shown_in)} "
        f"and not in {dated(repair.gone_in)}, {why}."
    )


def _is_tie(state: State, wear: Wear) -> bool:
    return len(state.books) > 1 and any(state is one.earlier or state is one.later for one in wear.steps)


def _conflicts(orderings: Iterable[Ordering]) -> Iterator[str]:
    if first := next((one for one in orderings if one.against_dates), None):
        yield (
            f"The damage puts {dated(first.earlier)} before {dated(first.later)}, which {AGAINST_DATES}. "
            "Either a date is wrong, or the block was repaired or cast."
        )
