"""What a report shows of books and blocks, and in which order."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from oakgall.collection.blocks import CAST_KINDS, Block
from oakgall.collection.impressions import Impression
from oakgall.ornaments.links import Link, Links
from oakgall.sources.books import Book, edition_of

# Pairs grow as the square of the books. Past these counts, the report says how many it leaves out.
MAX_LINKS_LISTED = 1000
MAX_LINKS_PICTURED = 30
MAX_BLOCKS_PICTURED_IN_A_LINK = 12


@dataclass(frozen=True, slots=True)
class Facing:
    """One block as it printed in each of two books."""

    block: Block
    a: Impression
    b: Impression


@dataclass(frozen=True, slots=True)
class PicturedLink:
    link: Link
    facings: Sequence[Facing]
    unpictured: Sequence[Block]


@dataclass(frozen=True, slots=True)
class EditionEntry:
    """Books that the catalogue gives as one printing, and the blocks in more than one of them."""

    books: Sequence[Book]
    blocks: Sequence[Block]


@dataclass(frozen=True, slots=True)
class BookEntry:
    book: Book
    pages: int
    impressions: int
    repeated: Sequence[Block]
    singles: Sequence[Block]


@dataclass(frozen=True, slots=True)
class OrnamentLayout:
    books: Sequence[BookEntry]
    anchors: Mapping[str, str]  # by the book's name, which cannot itself stand in an address
    link_count: int  # between editions, with those that are left out
    links: Sequence[Link]
    pictured: Sequence[PicturedLink]
    editions: Sequence[EditionEntry]
    repeated: Sequence[Block]

    @property
    def faced(self) -> list[Impression]:
        """The impressions that are pictured under a link, as well as under their block."""
        return [
            impression
            for link in self.pictured
            for facing in link.facings
            for impression in (facing.a, facing.b)
        ]

    @property
    def impressions(self) -> list[Impression]:
        singles = [block for entry in self.books for block in entry.singles]
        return [impression for block in (*self.repeated, *singles) for impression in block.impressions]


def lay_out_ornaments(
    described: Sequence[Book],
    page_counts: Mapping[str, int],
    blocks: Sequence[Block],
    bookplates: Container[int],
) -> OrnamentLayout:
    books = _all_books(described, blocks)
    links = Links(books, blocks, bookplates)
    within_editions = links.within_editions()
    listed = list(islice((link for link in links if not link.same_edition), MAX_LINKS_LISTED))
    return OrnamentLayout(
        books=_entries(books, page_counts, blocks),
        anchors={book.name: f"book-{place}" for place, book in enumerate(books, 1)},
        link_count=len(links) - len(within_editions),
        links=listed,
        pictured=[_pictured(link) for link in listed[:MAX_LINKS_PICTURED]],
        editions=_editions(books, within_editions),
        repeated=_repeated(books, blocks),
    )


def _all_books(described: Sequence[Book], blocks: Sequence[Block]) -> list[Book]:
    named = {book.name: book for book in described}
    for block in blocks:
        for name in block.books:
            named.setdefault(name, Book(name))
    return list(named.values())


def _repeated(books: Sequence[Book], blocks: Sequence[Block]) -> list[Block]:
    editions = {book.name: edition_of(book) for book in books}

    def interest(block: Block) -> tuple[bool, int, int, int]:
        spread = len({editions[name] for name in block.books})
        return block.kind in CAST_KINDS, -spread, -len(block.impressions), block.number

    return sorted((block for block in blocks if len(block.impressions) > 1), key=interest)


def _entries(
    books: Sequence[Book], page_counts: Mapping[str, int], blocks: Sequence[Block]
) -> list[BookEntry]:
    held: dict[str, list[Block]] = {book.name: [] for book in books}
    for block in blocks:
        for name in block.books:
            held[name].append(block)
    counts = Counter(impression.page.book for block in blocks for impression in block.impressions)
    return [
        BookEntry(
            book,
            pages=page_counts.get(book.name, 0),
            impressions=counts[book.name],
            repeated=[block for block in held[book.name] if len(block.impressions) > 1],
            singles=[block for block in held[book.name] if len(block.impressions) == 1],
        )
        for book in books
    ]


def _pictured(link: Link) -> PicturedLink:
    shown = link.blocks[:MAX_BLOCKS_PICTURED_IN_A_LINK]
    facings = [Facing(block, _first_in(link.a, block), _first_in(link.b, block)) for block in shown]
    return PicturedLink(link, facings, link.blocks[len(shown) :])


def _first_in(book: Book, block: Block) -> Impression:
    return next(impression for impression in block.impressions if impression.page.book == book.name)


def _editions(books: Sequence[Book], links: Sequence[Link]) -> list[EditionEntry]:
    blocks: dict[tuple[str, str], dict[int, Block]] = {}
    for link in links:
        blocks.setdefault(edition_of(link.a), {}).update({block.number: block for block in link.blocks})
    members: dict[tuple[str, str], list[Book]] = {}
    for book in books:
        members.setdefault(edition_of(book), []).append(book)
    return [EditionEntry(members[key], [shared[n] for n in sorted(shared)]) for key, shared in blocks.items()]
