"""A block's lasting damage, and the order of books that it implies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product

from oakgall.geometry import Box
from oakgall.records.arrays import Grey
from oakgall.records.books import Book
from oakgall.records.imprints import Years
from oakgall.records.ornaments import Block


class Shape(StrEnum):
    """What a loss looks like, which does not prove its cause."""

    CRACK = "crack"
    BREAK = "break"  # in the outline
    HOLE = "hole"


@dataclass(frozen=True, slots=True)
class Mark:
    """A place that prints in some impressions and not in others. In the rest it cannot be read."""

    number: int  # from 1, within one result
    shape: Shape
    box: Box = field(repr=False)  # in the registered pictures
    damaged: frozenset[int] = field(repr=False)  # the numbers of the impressions that show the loss
    whole: frozenset[int] = field(repr=False)  # and of those in which the place prints
    stark: bool = field(default=False, repr=False)  # far clearer than anything that inking does
    # It lies on a straight line that is blank from edge to edge
    creaselike: bool = field(default=False, repr=False)
    gap: bool = field(default=False, repr=False)  # what is lost belongs to the design, and is no blot

    def __str__(self) -> str:
        return f"{self.shape} {self.number}"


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


@dataclass(frozen=True, slots=True)
class Wear:
    """All that one block's impressions say about their order."""

    block: Block
    marks: tuple[Mark, ...]  # those that count
    states: tuple[State, ...] = field(repr=False)  # the least damaged first
    steps: tuple[Step, ...] = field(repr=False)  # between every two states that are in order
    repairs: tuple[Repair, ...] = field(repr=False)
    # May be creases, holes in the leaf, blots or one day's inking
    unconfirmed: tuple[Mark, ...] = field(repr=False)
    unread: tuple[int, ...] = field(repr=False)  # impressions that could not be laid on the others
    obstacle: str  # why the block can give no order at all, if so
    method: str = field(repr=False)
    pictures: Mapping[int, Grey] = field(repr=False, compare=False)  # registered, by impression

    def steps_of(self, edition: Edition) -> tuple[Step, ...]:
        """Return the steps into and out of this edition's state."""
        return tuple(one for one in self.steps if edition in (*one.earlier.editions, *one.later.editions))

    def orderings(self) -> Iterator[Ordering]:
        for step in self.steps:
            for earlier, later in product(step.earlier.editions, step.later.editions):
                for a, b in product(earlier.books, later.books):
                    yield Ordering(
                        a, b, self.block.number, step.marks, step.agreeing, later.precedes(earlier)
                    )


@dataclass(frozen=True, slots=True)
class BookWear:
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
