"""What a collection holds, as records and as rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import Block, read_block, read_blocks
from oakgall.collection.books import find_book, printer_namer, read_books
from oakgall.collection.impressions import Impression, each_impression, measured
from oakgall.collection.pages import each_page
from oakgall.collection.volumes import read_scales
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.tables import Table
from oakgall.reports.wording import yes_or_no
from oakgall.sources.books import Book, Page
from oakgall.sources.imprints import read_name, read_years

_DETAILS = ("title", "printer", "date", "edition", "publisher", "place", "shelfmark")
_SIZE = ("width_mm", "height_mm")
_READINGS = ("earliest_year", "latest_year", "date_inferred", "printer_inferred", "shop")


def books(*, collection: Location = DEFAULT_COLLECTION) -> list[Book]:
    """Return the books, in the order that they were added."""
    with Collection(collection).open() as opened:
        return with_shops(opened)


def pages(*, collection: Location = DEFAULT_COLLECTION, book: str | None = None) -> list[Page]:
    """Return the pages of every book, or of one, in order."""
    with stream_pages(Path(collection), book) as listed:
        return list(listed)


def impressions(
    *, collection: Location = DEFAULT_COLLECTION, book: str | None = None, block: int | None = None
) -> list[Impression]:
    """Return the impressions: all, or those of a book or a block. A block's earlier numbers still find it."""
    with stream_impressions(Path(collection), book, block) as listed:
        return list(listed)


def blocks(*, collection: Location = DEFAULT_COLLECTION) -> list[Block]:
    """Return the blocks, each with its impressions."""
    with Collection(collection).open() as opened:
        scales = read_scales(opened)
        return [block.measured(scales) for block in read_blocks(opened)]


@contextmanager
def stream_pages(folder: Path, book: str | None) -> Iterator[Iterator[Page]]:
    """Give the pages one at a time, since those of a large collection do not fit in memory."""
    with Collection(folder).open() as collection:
        _require_book(collection, book)
        yield each_page(collection, book)


@contextmanager
def stream_impressions(folder: Path, book: str | None, block: int | None) -> Iterator[Iterator[Impression]]:
    with Collection(folder).open() as collection:
        _require_book(collection, book)
        number = None if block is None else read_block(collection, block).number
        yield measured(each_impression(collection, book=book, block=number), read_scales(collection))


def _require_book(collection: Collection, name: str | None) -> None:
    if name is not None:
        find_book(collection, name)


def with_shops(collection: Collection) -> list[Book]:
    name_of = printer_namer(collection)
    return [replace(book, shop=name_of(book.printer).text) for book in read_books(collection)]


def books_table(books: Sequence[Book]) -> Table:
    """Return the catalogue as it was written, then how it is read, then its other columns."""
    columns = ("book", *_DETAILS, *_READINGS)
    others = [
        column
        for column in dict.fromkeys(key for book in books for key in book.other)
        if column not in columns[:-1]
    ]
    rows = [
        (
            book.name,
            *(getattr(book, column) for column in _DETAILS),
            *_readings(book),
            *(book.other.get(column, "") for column in others),
        )
        for book in books
    ]
    return Table((*columns, *("catalogue_shop" if name == "shop" else name for name in others)), rows)


def pages_table(pages: Iterable[Page]) -> Table:
    rows = ((page.book, page.label, page.source, page.width, page.height) for page in pages)
    return Table(("book", "page", "file", "width", "height"), rows)


def impressions_table(impressions: Iterable[Impression]) -> Table:
    def row(impression: Impression) -> tuple[object, ...]:
        page, box = impression.page, impression.box
        return (
            impression.id,
            page.book,
            page.label,
            page.source,
            box.x,
            box.y,
            box.width,
            box.height,
            impression.kind,
            impression.block,
            *(impression.millimetres or (None, None)),
        )

    columns = ("id", "book", "page", "file", "x", "y", "width", "height", "kind", "block", *_SIZE)
    return Table(columns, map(row, impressions))


def blocks_table(blocks: Iterable[Block]) -> Table:
    rows = [
        (
            block.number,
            block.kind,
            len(block.impressions),
            len(block.books),
            block.name,
            block.letter,
            block.note,
            yes_or_no(block.excluded),
            *(block.millimetres or (None, None)),
        )
        for block in blocks
    ]
    return Table(
        ("block", "kind", "impressions", "books", "name", "letter", "note", "excluded", *_SIZE), rows
    )


def _readings(book: Book) -> tuple[object, ...]:
    years, printer = read_years(book.date), read_name(book.printer)
    dated = (years.earliest, years.latest, yes_or_no(years.inferred)) if years else (None, None, None)
    return *dated, yes_or_no(printer.inferred) if printer.text else None, book.shop
