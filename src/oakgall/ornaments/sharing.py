"""Which books share which blocks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from oakgall.records.books import Book
from oakgall.records.ornaments import Block, Kind


@dataclass(frozen=True, slots=True)
class Link:
    """Two books, and the blocks that printed in both."""

    a: Book
    b: Book
    blocks: tuple[Block, ...]

    @property
    def same_edition(self) -> bool:
        """Copies or parts of one printing share blocks as a matter of course, which is no evidence."""
        return edition_of(self.a) == edition_of(self.b)


def edition_of(book: Book) -> tuple[str, str]:
    """Return a key that is equal for the books of one edition. A book that names none stands alone."""
    edition = " ".join(book.edition.casefold().split())
    return ("edition", edition) if edition else ("book", book.name)


def find_links(books: Sequence[Book], blocks: Iterable[Block]) -> list[Link]:
    """Return every pair of these books that shares a block, those that share most first.

    Fleurons were cast by the hundred and sold to many shops, so they link nobody. Nor does a block that
    a person has excluded.
    """
    places = {book.name: place for place, book in enumerate(books)}
    shared: dict[tuple[int, int], list[Block]] = defaultdict(list)
    for block in blocks:
        if block.kind is not Kind.FLEURON and not block.excluded:
            for pair in combinations(sorted(places[name] for name in block.books), 2):
                shared[pair].append(block)
    pairs = sorted(shared, key=lambda pair: (-len(shared[pair]), pair))
    return [Link(books[a], books[b], tuple(shared[a, b])) for a, b in pairs]
