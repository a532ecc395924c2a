"""The collection's records as tables, the same on the screen and in an export."""

from collections.abc import Iterable, Sequence

from oakgall.ornaments.sharing import Link
from oakgall.records.books import Book, Page
from oakgall.records.decisions import OpenPair
from oakgall.records.ornaments import Block, Impression, Match
from oakgall.reports.tables import Table
from oakgall.sources.imprints import read_name, read_years

_DETAILS = ("title", "printer", "date", "edition", "publisher", "place", "shelfmark")
_READINGS = ("earliest_year", "latest_year", "date_inferred", "printer_inferred")


def books_table(books: Sequence[Book]) -> Table:
    """Return the catalogue as it was written, then how it is read, then its other columns."""
    columns = ("book", *_DETAILS, *_READINGS)
    others = [one for one in dict.fromkeys(key for book in books for key in book.other) if one not in columns]
    rows = [
        (
            book.name,
            *(getattr(book, column) for column in _DETAILS),
            *_readings(book),
            *(book.other.get(column, "") for column in others),
        )
        for book in books
    ]
    return Table((*columns, *others), rows)


def pages_table(pages: Iterable[Page]) -> Table:
    rows = ((page.book, page.label, page.source, page.width, page.height) for page in pages)
    return Table(("book", "page", "file", "width", "height"), rows)


def impressions_table(impressions: Iterable[Impression]) -> Table:
    def row(one: Impression) -> tuple[object, ...]:
        page, box = one.page, one.box
        return (
            one.id,
            page.book,
            page.label,
            page.source,
            box.x,
            box.y,
            box.width,
            box.height,
            one.kind,
            one.block,
        )

    columns = ("id", "book", "page", "file", "x", "y", "width", "height", "kind", "block")
    return Table(columns, map(row, impressions))


def blocks_table(blocks: Iterable[Block]) -> Table:
    rows = [
        (
            one.number,
            one.kind,
            len(one.impressions),
            len(one.books),
            one.name,
            one.letter,
            one.note,
            _yes(one.excluded),
        )
        for one in blocks
    ]
    return Table(("block", "kind", "impressions", "books", "name", "letter", "note", "excluded"), rows)


def links_table(links: Iterable[Link]) -> Table:
    rows = (
        (link.a.name, link.b.name, len(link.blocks), block_numbers(link), _yes(link.same_edition))
        for link in links
    )
    return Table(("a", "b", "shared", "blocks", "same_edition"), rows)


def matches_table(matches: Iterable[Match]) -> Table:
    def row(match: Match) -> tuple[object, ...]:
        found, judgement = match.impression, match.judgement
        place = (found.id, found.page.source, found.block)
        return match.query, str(match.query_box), match.rank, *place, judgement.score, judgement.verdict

    columns = ("query", "query_box", "rank", "impression", "file", "block", "score", "verdict")
    return Table(columns, map(row, matches))


def review_table(pairs: Iterable[OpenPair]) -> Table:
    def row(pair: OpenPair) -> tuple[object, ...]:
        a, b, judgement = pair.a, pair.b, pair.judgement
        found = (judgement.score, judgement.verdict, judgement.reason)
        return a.id, b.id, a.page.book, b.page.book, _yes(pair.links_editions), *found

    return Table(("a", "b", "book_a", "book_b", "first_link", "score", "verdict", "reason"), map(row, pairs))


def block_numbers(link: Link) -> str:
    return " ".join(str(block.number) for block in link.blocks)


def _readings(book: Book) -> tuple[object, ...]:
    years, printer = read_years(book.date), read_name(book.printer)
    dated = (years.earliest, years.latest, _yes(years.inferred)) if years else (None, None, None)
    return *dated, _yes(printer.inferred) if printer.text else None


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
