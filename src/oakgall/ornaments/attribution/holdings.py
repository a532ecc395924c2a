"""What a finding may ask of a collection. It asks only about books that can bear on it, which are few."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from oakgall.records.books import Page
from oakgall.records.ornaments import Block


class Holdings(Protocol):
    def pages(self, book: str) -> tuple[Page, ...]: ...

    def ornaments(self, book: str) -> Mapping[Page, Sequence[Block]]:
        """Return the pages that have any, in order, each with the block of every impression on it."""

    def block(self, number: int) -> Block: ...


def blocks_in(books: Iterable[str], holdings: Holdings) -> list[Block]:
    """Return the blocks that these books have, by number."""
    found = {one.number: one for book in books for page in holdings.ornaments(book).values() for one in page}
    return [found[number] for number in sorted(found)]
