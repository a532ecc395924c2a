"""Who printed a book, in what order books were printed, and which share blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.collection.books import find_book
from oakgall.errors import UsageError
from oakgall.ornaments.links import Link, links_table, read_links
from oakgall.ornaments.wear.result import BookWear, Wear
from oakgall.sources.books import Book
from oakgall.workbench.responses import BenchGiven, render

pages = APIRouter(prefix="/answers")
api = APIRouter(tags=["Answers"])

MAX_LISTED = 1000  # pairs of books on the network's page
BlockNumber = Annotated[int | None, Query(ge=1, lt=2**62)]

MAX_DRAWN = 150  # links; more make a tangle, which a program for networks handles better


@dataclass(frozen=True, slots=True)
class OrderRow:
    earlier: str
    later: str
    marks: str
    block: int
    note: str


@dataclass(frozen=True, slots=True)
class Order:
    steps: list[OrderRow]
    remarks: list[str]


@dataclass(frozen=True, slots=True)
class Node:
    book: Book
    x: float  # from 0 to 1 across the panel
    y: float


@dataclass(frozen=True, slots=True)
class Family:
    spots: dict[str, Node]  # by the book's name
    links: tuple[Link, ...]


@pages.get("")
def questions(request: Request, bench: BenchGiven) -> HTMLResponse:
    books, printers = oakgall.books(collection=bench.folder), oakgall.printers(collection=bench.folder)
    return render(request, "answers/questions.html", books=books, printers=printers)


@pages.get("/attribution")
def attribution_page(request: Request, bench: BenchGiven, book: str) -> HTMLResponse:
    with bench.reading() as collection:
        find_book(collection, book)  # a wrong name is refused here, and not inside the frame
    return render(request, "answers/document.html", title=f"Who printed {book}?", document="dossier")


@pages.get("/catalogue")
def catalogue_page(request: Request, bench: BenchGiven, printer: str) -> HTMLResponse:
    if printer not in oakgall.printers(collection=bench.folder):
        raise UsageError(f"No book is given to the printer “{printer}”. “Answers” lists the printers.")
    return render(request, "answers/document.html", title=f"The blocks of {printer}", document="report")


@pages.get("/wear")
def wear_page(
    request: Request, bench: BenchGiven, block: BlockNumber = None, book: str | None = None
) -> HTMLResponse:
    found = find_wear(bench.folder, block, book)
    order = _order(found)
    blocks = found.blocks if isinstance(found, BookWear) else ()
    return render(
        request,
        "answers/wear.html",
        block=block,
        book=book,
        order=order,
        examined=[wear.block for wear in blocks if not wear.obstacle],
        pictured=bool(order.steps or (isinstance(found, Wear) and found.repairs)),
        shown=bench.keep_wear(found),
    )


@pages.get("/editions")
def editions_page(request: Request, bench: BenchGiven, book: str | None = None) -> HTMLResponse:
    found = oakgall.editions(*filter(None, [book]), collection=bench.folder)
    return render(request, "answers/editions.html", book=book, found=found)


@pages.get("/network")
def network_page(request: Request, bench: BenchGiven) -> HTMLResponse:
    links = read_links(bench.folder)
    listed = list(islice(links, MAX_LISTED))
    return render(
        request,
        "answers/network.html",
        families=lay_out_network(listed),
        links=listed,
        total=len(links),
        drawn=MAX_DRAWN,
    )


@api.get("/attribution")
def attribution(bench: BenchGiven, book: str) -> list[dict[str, object]]:
    """Rank printers by the blocks that their editions share with a book."""
    return oakgall.attribute(book, collection=bench.folder).table().as_dicts()


@api.get("/wear")
def wear(bench: BenchGiven, block: BlockNumber = None, book: str | None = None) -> Order:
    """Give the order of books that follows from damage to one block, or to all of a book's."""
    return _order(find_wear(bench.folder, block, book))


@api.get("/editions")
def editions(bench: BenchGiven, book: str | None = None) -> list[dict[str, object]]:
    """List the pairs of books that have a page from one setting of type: all, or one book's."""
    return oakgall.editions(*filter(None, [book]), collection=bench.folder).table().as_dicts()


@api.get("/links")
def links(
    bench: BenchGiven, limit: Annotated[int | None, Query(ge=1, lt=2**62)] = None
) -> list[dict[str, object]]:
    """List every two books that share a block, or the first `limit` of them, those that share most first."""
    return links_table(islice(read_links(bench.folder), limit)).as_dicts()


def find_wear(folder: Path, block: int | None, book: str | None) -> Wear | BookWear:
    if block is not None:
        return oakgall.wear(block, collection=folder)
    if book is None:
        raise UsageError("Name a block or a book.")
    return oakgall.wear_of_book(book, collection=folder)


def _order(found: Wear | BookWear) -> Order:
    return Order([OrderRow(*row) for row in found.table().rows], found.remarks())  # type: ignore[arg-type]


def lay_out_network(links: Sequence[Link]) -> list[Family]:
    """Return the families among the strongest links, the largest first."""
    import networkx as nx  # which only this page of the workbench should wait for

    drawn = links[:MAX_DRAWN]
    books = {book.name: book for link in drawn for book in (link.a, link.b)}
    graph = nx.Graph((link.a.name, link.b.name) for link in drawn)
    families = []
    for names in sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True):
        own = tuple(link for link in drawn if link.a.name in names)
        family = nx.Graph((link.a.name, link.b.name) for link in own)
        places = nx.spring_layout(family, pos=nx.circular_layout(family), seed=0)
        spots = {name: Node(books[name], (1 + x) / 2, (1 + y) / 2) for name, (x, y) in places.items()}
        families.append(Family(spots, own))
    return families
