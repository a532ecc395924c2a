"""Which books share which blocks."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.blocks import Block, blocks_in_several_books, read_blocks
from oakgall.collection.books import read_books
from oakgall.ornaments.attribution.attribute import StoredHoldings, read_imprints
from oakgall.ornaments.attribution.evidence import is_bookplate, witnesses_of
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.tables import Table
from oakgall.reports.wording import yes_or_no
from oakgall.sources.books import Book, edition_of


@dataclass(frozen=True, slots=True)
class Link:
    """Two books, and the blocks that printed in both."""

    a: Book
    b: Book
    blocks: tuple[Block, ...] = field(repr=False)

    @property
    def same_edition(self) -> bool:
        """Copies or parts of one printing share blocks as a matter of course, which is no evidence."""
        return edition_of(self.a) == edition_of(self.b)


class Links:
    """Every pair of these books that shares a block, those that share most first.

    Only blocks that are evidence count, and no bookplate. One block in thousands of books makes millions of
    links, so each is made only when it is reached.
    """

    def __init__(
        self, books: Sequence[Book], blocks: Iterable[Block], bookplates: Container[int] = ()
    ) -> None:
        self._books = books
        self._blocks = [block for block in blocks if block.is_evidence and block.number not in bookplates]
        # From here on, books and blocks go by their places in those two lists.
        places = {book.name: place for place, book in enumerate(books)}
        self._holders = [sorted(places[name] for name in block.books) for block in self._blocks]
        self._held: list[set[int]] = [set() for _ in books]
        for block, holders in enumerate(self._holders):
            for book in holders:
                self._held[book].add(block)
        self._count = 0
        self._by_strength: dict[int, list[int]] = defaultdict(list)
        for book in range(len(books)):
            shared = self._shared_with_later(book)
            self._count += len(shared)
            for strength in set(shared.values()):
                self._by_strength[strength].append(book)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Link]:
        for strength in sorted(self._by_strength, reverse=True):
            for a in self._by_strength[strength]:
                later = (b for b, count in self._shared_with_later(a).items() if count == strength)
                yield from (self._link(a, b) for b in sorted(later))

    def within_editions(self) -> list[Link]:
        """Return those that are no evidence, in the same order."""
        editions = defaultdict(list)
        for place, book in enumerate(self._books):
            editions[edition_of(book)].append(place)
        pairs = sorted(pair for own in editions.values() for pair in combinations(own, 2))
        return sorted(
            (link for pair in pairs if (link := self._link(*pair)).blocks), key=lambda link: -len(link.blocks)
        )

    def _shared_with_later(self, book: int) -> Counter[int]:
        holdings = (self._holders[block] for block in self._held[book])
        return Counter(chain.from_iterable(holders[bisect(holders, book) :] for holders in holdings))

    def _link(self, a: int, b: int) -> Link:
        shared = sorted(self._held[a] & self._held[b])
        return Link(self._books[a], self._books[b], tuple(self._blocks[place] for place in shared))


def links(*, collection: Location = DEFAULT_COLLECTION) -> list[Link]:
    """Return every two books that share a block, those that share most first."""
    return list(read_links(Path(collection)))


def read_links(folder: Path) -> Links:
    with Collection(folder).reading() as collection:
        blocks = read_blocks(collection, blocks_in_several_books(collection))
        return Links(read_books(collection), blocks, bookplates_among(collection, blocks))


def bookplates_among(collection: Collection, blocks: Iterable[Block]) -> frozenset[int]:
    """Return the shared blocks that belong to an owner's copies, and so to no edition."""
    imprints = {imprint.book.name: imprint for imprint in read_imprints(collection)}
    holdings, shared = StoredHoldings(collection), (block for block in blocks if len(block.books) > 1)
    return frozenset(
        block.number for block in shared if is_bookplate(block, witnesses_of(block, imprints), holdings)
    )


def links_table(links: Iterable[Link]) -> Table:
    rows = (
        (link.a.name, link.b.name, len(link.blocks), block_numbers(link), yes_or_no(link.same_edition))
        for link in links
    )
    return Table(("a", "b", "shared", "blocks", "same_edition"), rows)


def block_numbers(link: Link) -> str:
    return " ".join(str(block.number) for block in link.blocks)
