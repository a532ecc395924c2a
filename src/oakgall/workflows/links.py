"""Which books share blocks, and who is named as having printed them."""

from collections import Counter
from pathlib import Path

from oakgall.collection.books import read_books
from oakgall.collection.catalogue import printer_namer, read_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.sharing import blocks_in_several_books
from oakgall.ornaments.sharing import Link, Links
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def links(*, collection: Location = DEFAULT_COLLECTION) -> list[Link]:
    """Return every two books that share a block, those that share most first."""
    return list(read_links(Path(collection)))


def read_links(folder: Path) -> Links:
    with connect(folder) as connection, snapshot(connection):
        return Links(read_books(connection), read_blocks(connection, blocks_in_several_books(connection)))


def printers(*, collection: Location = DEFAULT_COLLECTION) -> dict[str, int]:
    """Return how many books each printer has, with merged spellings as one, in alphabetical order."""
    with connect(Path(collection)) as connection, snapshot(connection):
        name_of = printer_namer(connection)
        counts = Counter(name_of(book.printer).text for book in read_books(connection))
    return {name: counts[name] for name in sorted(counts, key=str.casefold) if name}
