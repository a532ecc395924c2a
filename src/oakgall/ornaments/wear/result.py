"""A block's lasting damage and the order of books that it implies: the finding, its rows and its remarks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

from oakgall.collection.blocks import Block
from oakgall.collection.impressions import Impression
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.ornaments.wear.decided import picture_box
from oakgall.reports.figures import Plotted
from oakgall.reports.tables import Table
from oakgall.sources.books import Book
from oakgall.sources.imprints import Years
from oakgall.vision.arrays import Grey
from oakgall.vision.damage.marks import Mark
from oakgall.vision.damage.stack import Laid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from oakgall.ornaments.wear.figure import WearFigure

AGAINST_DATES = "conflicts with the catalogue's dates"
MAX_NAMED = 6  # books in one sentence


@dataclass(frozen=True, slots=True)
class Edition:
    """The books of one printing. Damage orders editions, and never the books within one."""

    books: tuple[Book, ...]
    years: Years | None

    def __hash__(self) -> int:
        """A book is in one edition, and all their catalogue data would be slow to hash."""
        return hash(self.books[0].name)

    def precedes(self, other: "Edition") -> bool:
        """Tell whether the catalogue's dates leave no doubt that this one came first."""
        ours, theirs = self.years and self.years.latest, other.years and other.years.earliest
        return bool(ours and theirs and ours < theirs)


@dataclass(frozen=True, slots=True)
class State:
    """Editions that the block's marks do not tell apart."""

    editions: tuple[Edition, ...]
    impressions: tuple[int, ...]

    @property
    def books(self) -> tuple[Book, ...]:
        return tuple(book for edition in self.editions for book in edition.books)


@dataclass(frozen=True, slots=True)
class Step:
    """The block was whole in one state where it is damaged in another."""

    earlier: State
    later: State
    marks: tuple[Mark, ...]
    agreeing: tuple[int, ...] = ()  # the other blocks that bear it out, where its own marks would not do


@dataclass(frozen=True, slots=True)
class Ordering:
    """Two books, in the order that one block gives them."""

    earlier: Book
    later: Book
    block: int
    marks: tuple[Mark, ...]
    agreeing: tuple[int, ...]
    against_dates: bool  # the catalogue has them the other way round


@dataclass(frozen=True, slots=True)
class Repair:
    """A mark that seems to disappear: the block was mended, or there was a cast. It orders nothing."""

    mark: Mark
    shown_in: Book
    gone_in: Book
    despite: Mark | None = None  # what only `gone_in` shows
    other_block: int | None = None  # or the block that makes `gone_in` the later. With neither, the dates do


class _PicturedWear(Plotted):
    __slots__ = ()

    def _figure(self) -> "WearFigure":
        raise NotImplementedError

    def _draw(self) -> "Figure":
        return self._figure().tall()

    def _pages(self) -> Iterator["Figure"]:
        return self._figure().pages()


@dataclass(frozen=True, slots=True)
class Wear(_PicturedWear):
    """All that one block's impressions say about their order."""

    block: Block
    marks: tuple[Mark, ...]  # those that count
    states: tuple[State, ...] = field(repr=False)  # the least damaged first
    steps: tuple[Step, ...] = field(repr=False)  # between every two states that are in order
    repairs: tuple[Repair, ...] = field(repr=False)
    # May be creases, holes in the leaf, blots or one day's inking
    unconfirmed: tuple[Mark, ...] = field(repr=False)
    every_mark: tuple[Mark, ...] = field(repr=False)  # of all those kinds, by number
    unread: tuple[int, ...] = field(repr=False)  # impressions that could not be laid on the others
    obstacle: str  # why the block can give no order at all, if so
    method: str = field(repr=False)
    _laid: Mapping[int, Laid] = field(repr=False, compare=False)

    @property
    def pictures(self) -> dict[int, Grey]:
        """The impressions laid on one another, by number."""
        return {number: laid.grey for number, laid in self._laid.items()}

    @property
    def likely_order(self) -> tuple[Impression, ...]:
        """Those impressions as the steps order them, and otherwise by suspected marks and by date."""
        behind = Counter(id(step.later) for step in self.steps)
        ranks = {
            book.name: (behind[id(state)], edition.years)
            for state in self.states
            for edition in state.editions
            for book in edition.books
        }

        def place(impression: Impression) -> tuple[int, ...]:
            steps, years = ranks[impression.page.book]
            losses = (
                sum((impression.id in mark.damaged) - (impression.id in mark.whole) for mark in marks)
                for marks in (self.marks, self.unconfirmed)
            )
            return steps, *losses, (years and years.earliest) or 0

        return tuple(sorted((own for own in self.block.impressions if own.id in self._laid), key=place))

    def on_page(self, impression: int, box: Box) -> Box:
        """Return where a box of `pictures` lies on the page of one of them."""
        if impression not in self._laid:
            raise UsageError(
                f"Impression {impression} is not among those of block {self.block.number} that were laid."
            )
        rows, columns = self._laid[impression].grey.shape
        if not (box := box.intersection(Box(0, 0, columns, rows))).area:
            raise UsageError("The box must lie on the picture.")
        shown = picture_box(next(own for own in self.block.impressions if own.id == impression))
        there = self._laid[impression].part_at(box).box(shown.width, shown.height)
        return Box(shown.x + there.x, shown.y + there.y, max(1, there.width), max(1, there.height))

    def steps_of(self, edition: Edition) -> tuple[Step, ...]:
        """Return the steps into and out of this edition's state."""
        return tuple(step for step in self.steps if edition in (*step.earlier.editions, *step.later.editions))

    def orderings(self) -> Iterator[Ordering]:
        for step in self.steps:
            for earlier, later in product(step.earlier.editions, step.later.editions):
                for a, b in product(earlier.books, later.books):
                    yield Ordering(
                        a, b, self.block.number, step.marks, step.agreeing, later.precedes(earlier)
                    )

    def table(self) -> Table:
        return orderings_table(self.orderings())

    def remarks(self) -> list[str]:
        """Return what the rows cannot say: why there are none, the ties, and what was set aside."""
        return list(_remarks_on_block(self))

    def _figure(self) -> "WearFigure":
        from oakgall.ornaments.wear.figure import WearFigure

        return WearFigure.of_block(self)


@dataclass(frozen=True, slots=True)
class BookWear(_PicturedWear):
    """Where all of a book's blocks put it among other books."""

    book: Book
    orderings: tuple[Ordering, ...] = field(repr=False)
    after: Book | None  # the latest dated book that it follows
    before: Book | None  # the earliest that it precedes
    disputed: tuple[Book, ...]  # those that its blocks put on both sides of it, and so on neither
    blocks: tuple[Wear, ...] = field(repr=False)

    @property
    def bounds(self) -> str:
        """Such as `after A, 1531; before B, 1536`."""
        sides = (("after", self.after), ("before", self.before))
        return "; ".join(f"{side} {book.name}, {book.date}" for side, book in sides if book)

    @property
    def sequence(self) -> tuple[Book, ...]:
        """The longest run of books that includes this one, in which damage puts each after the one before."""
        steps = {(step.earlier.name, step.later.name) for wear in self.blocks for step in wear.orderings()}

        def run(books: Iterable[Book], order: int) -> list[Book]:
            others = {book.name: book for book in books}
            behind = Counter(step[::order][1] for step in steps if others.keys() >= set(step))
            runs: list[list[Book]] = [[]]
            for name in sorted(others, key=lambda name: (behind[name], name)):
                fitting = (own for own in runs if not own or (own[-1].name, name)[::order] in steps)
                runs.append([*max(fitting, key=len), others[name]])
            return max(runs, key=len)

        earlier = run((step.earlier for step in self.orderings if step.later == self.book), -1)
        later = run((step.later for step in self.orderings if step.earlier == self.book), 1)
        return *reversed(earlier), self.book, *later

    def table(self) -> Table:
        return orderings_table(self.orderings)

    def remarks(self) -> list[str]:
        """Return the book's place in words, with what is disputed or may be a repair."""
        return list(_remarks_on_book(self))

    def _figure(self) -> "WearFigure":
        from oakgall.ornaments.wear.figure import WearFigure

        return WearFigure.of_book(self)


@dataclass(frozen=True, slots=True)
class CollectionWear:
    """Every order that the blocks of a collection imply."""

    blocks: tuple[Wear, ...] = field(repr=False)  # those that are in several editions

    def orderings(self) -> Iterator[Ordering]:
        return (ordering for wear in self.blocks for ordering in wear.orderings())

    def table(self) -> Table:
        return orderings_table(self.orderings())

    def remarks(self) -> list[str]:
        """Return how many blocks give an order, what may be a repair, and what goes against the dates."""
        ordered = sum(bool(wear.steps) for wear in self.blocks)
        repairs = (
            describe_repair(repair, wear.block.number) for wear in self.blocks for repair in wear.repairs
        )
        counts = f"Blocks in several editions: {len(self.blocks):,}. Of those, {ordered:,} give an order."
        return [counts, *repairs, *_conflicts(self.orderings())]


def dated(book: Book) -> str:
    return f"{book.name} ({book.date})" if book.date else book.name


def name_books(books: Sequence[Book], most: int = MAX_NAMED) -> str:
    rest = f" and {len(books) - most} more" if len(books) > most else ""
    return ", ".join(map(dated, books[:most])) + rest


def name_marks(marks: Iterable[Mark]) -> str:
    return "; ".join(map(str, marks))


def note_on(ordering: Ordering) -> str:
    notes = [AGAINST_DATES] if ordering.against_dates else []
    if any(mark.decision for mark in ordering.marks):
        notes.append("confirmed by a person")
    if ordering.agreeing:
        numbers = ", ".join(map(str, ordering.agreeing))
        notes.append(f"block {numbers} agrees" if len(ordering.agreeing) == 1 else f"blocks {numbers} agree")
    return "; ".join(notes)


def orderings_table(orderings: Iterable[Ordering]) -> Table:
    rows = (
        (
            ordering.earlier.name,
            ordering.later.name,
            name_marks(ordering.marks),
            ordering.block,
            note_on(ordering),
        )
        for ordering in orderings
    )
    return Table(("earlier", "later", "marks", "block", "note"), rows)


def _remarks_on_block(wear: Wear) -> Iterator[str]:
    name = f"Block {wear.block.number}"
    if wear.obstacle:
        yield f"{name} gives no order: {wear.obstacle}."
    elif not wear.steps:
        yield f"{name} gives no order: no lasting damage tells its editions apart."
    else:
        yield from (f"Tied: {name_books(state.books)}." for state in wear.states if _is_tie(state, wear))
    yield from (describe_repair(repair, wear.block.number) for repair in wear.repairs)
    yield from _conflicts(wear.orderings())
    if marks := name_marks(mark for mark in wear.unconfirmed if not mark.decision):
        yield f"Not counted, as a crease, a hole in the leaf or the inking could be the cause: {marks}."
    for mark in wear.every_mark:
        if mark.decision and (rest := sorted(wear.pictures.keys() - mark.damaged - mark.whole)):
            yield f"Nobody has said whether {mark} is in no. {', '.join(map(str, rest))}."
    if wear.unread:
        numbers = ", ".join(map(str, wear.unread))
        yield f"Impressions left out, as they repeat a scan or could not be laid on the others: {numbers}."


def place_book(found: BookWear) -> str:
    if not found.bounds and len(sequence := found.sequence) > 1:
        return f"{found.book.name}: in the sequence {', then '.join(map(dated, sequence))}"
    return f"{found.book.name}: {found.bounds or 'its wear puts it neither before nor after any other book'}"


def _remarks_on_book(found: BookWear) -> Iterator[str]:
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
    return len(state.books) > 1 and any(state is step.earlier or state is step.later for step in wear.steps)


def _conflicts(orderings: Iterable[Ordering]) -> Iterator[str]:
    if first := next((ordering for ordering in orderings if ordering.against_dates), None):
        yield (
            f"The damage puts {dated(first.earlier)} before {dated(first.later)}, which {AGAINST_DATES}. "
            "Either a date is wrong, or the block was repaired or cast."
        )
