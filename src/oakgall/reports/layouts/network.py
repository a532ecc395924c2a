"""Place linked books on a sheet, each connected family in a panel of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from oakgall.ornaments.sharing import Link
from oakgall.records.books import Book

MOST_DRAWN = 150  # links; more make a tangle, which a program for networks handles better


@dataclass(frozen=True, slots=True)
class Spot:
    book: Book
    x: float  # from 0 to 1 across the panel
    y: float


@dataclass(frozen=True, slots=True)
class Family:
    spots: dict[str, Spot]  # by the book's name
    links: tuple[Link, ...]


def lay_out(links: Sequence[Link]) -> list[Family]:
    """Return the families among the strongest links, the largest first."""
    import networkx as nx  # which only this page of the workbench should wait for

    drawn = links[:MOST_DRAWN]
    books = {book.name: book for link in drawn for book in (link.a, link.b)}
    graph = nx.Graph((link.a.name, link.b.name) for link in drawn)
    families = []
    for names in sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True):
        own = tuple(link for link in drawn if link.a.name in names)
        family = nx.Graph((link.a.name, link.b.name) for link in own)
        places = nx.spring_layout(family, pos=nx.circular_layout(family), seed=0)
        spots = {name: Spot(books[name], (1 + x) / 2, (1 + y) / 2) for name, (x, y) in places.items()}
        families.append(Family(spots, own))
    return families
