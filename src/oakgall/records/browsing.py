"""What a reader asks of a long list, and the part of it that is shown."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from oakgall.records.books import Book, Page
from oakgall.records.decisions import Decision
from oakgall.records.ornaments import Block, Impression, Kind

Item = TypeVar("Item")

NO_LETTER = "none"  # as a filter: the blocks that have not been given one


@dataclass(frozen=True, slots=True)
class Filters:
    """All that are given must hold. A book whose date cannot be read is in no span of years."""

    text: str = ""  # in a book's catalogue data or, in a list of blocks, in a block's name or note
    book: str = ""
    printer: str = ""
    earliest: int | None = None
    latest: int | None = None
    kind: Kind | None = None
    letter: str = ""


@dataclass(frozen=True, slots=True)
class Window:
    offset: int = 0
    limit: int = 48


class BlockOrder(StrEnum):
    NUMBER = "number"
    IMPRESSIONS = "impressions"  # the most first
    BOOKS = "books"


@dataclass(frozen=True)
class Listing(Generic[Item]):
    items: list[Item]
    total: int
    window: Window


@dataclass(frozen=True, slots=True)
class Choices:
    """The values by which a collection can be filtered."""

    printers: list[str]
    letters: list[str]
    has_books: bool


@dataclass(frozen=True, slots=True)
class ListedBook:
    book: Book
    pages: int
    waiting: int  # further pages, which have not been read yet
    impressions: int
    samples: list[int]  # a few of them, from different blocks


@dataclass(frozen=True, slots=True)
class ListedPage:
    id: int
    page: Page
    impressions: list[Impression]


@dataclass(frozen=True, slots=True)
class ListedBlock:
    number: int
    kind: Kind
    name: str
    letter: str
    excluded: bool
    impressions: int
    books: int
    sample: int  # its first impression


@dataclass(frozen=True, slots=True)
class OpenBook:
    listed: ListedBook
    dpi: float | None
    decisions: int  # that would be lost with it


@dataclass(frozen=True, slots=True)
class OpenPage:
    listed: ListedPage
    book: Book
    place: int  # in its book, from 1
    book_pages: list[int]  # their ids, in order
    blocks: dict[int, ListedBlock]
    decisions: list[Decision]  # that stand, on its label and its boxes


@dataclass(frozen=True, slots=True)
class OpenBlock:
    block: Block
    books: dict[str, Book]
    decisions: list[Decision]  # that stand, on what it is and which impressions it has
