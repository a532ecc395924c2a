"""Who printed a book, in what order books were printed, and which share blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.errors import UsageError
from oakgall.records.wear import BookWear, Ordering, Wear
from oakgall.reports.attribution import attribution_table
from oakgall.reports.layouts.network import MOST_DRAWN, lay_out
from oakgall.reports.listings import links_table
from oakgall.reports.tables import Table
from oakgall.reports.wear import name_marks, note_on, remarks_on_block, remarks_on_book
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workflows.browsing import open_book
from oakgall.workflows.links import read_links

pages = APIRouter(prefix="/answers")
api = APIRouter(tags=["Answers"])

MOST_LISTED = 1000  # pairs of books on the network's page
BlockNumber = Annotated[int | None, Query(ge=1, lt=2**62)]


@dataclass(frozen=True, slots=True)
class Step:
    earlier: str
    later: str
    marks: str
    block: int
    note: str


@dataclass(frozen=True, slots=True)
class Order:
    steps: list[Step]
    remarks: list[str]


@pages.get("")
def questions(request: Request, bench: BenchGiven) -> HTMLResponse:
    books, printers = oakgall.books(collection=bench.folder), oakgall.printers(collection=bench.folder)
    return render(request, "answers/questions.html", books=books, printers=printers)


@pages.get("/attribution")
def attribution_page(request: Request, bench: BenchGiven, book: str) -> HTMLResponse:
    open_book(bench.folder, book)  # a wrong name is refused here, and not inside the frame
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
    # The page's figure is another request, and shows this same finding without examining the blocks again.
    shown = uuid4().hex
    bench.shown_wear.append((shown, found))
    order = _order(found)
    blocks = found.blocks if isinstance(found, BookWear) else ()
    return render(
        request,
        "answers/wear.html",
        block=block,
        book=book,
        order=order,
        examined=[one.block for one in blocks if not one.obstacle],
        pictured=bool(order.steps or (isinstance(found, Wear) and found.repairs)),
        shown=shown,
    )


@pages.get("/network")
def network_page(request: Request, bench: BenchGiven) -> HTMLResponse:
    links = read_links(bench.folder)
    listed = list(islice(links, MOST_LISTED))
    return render(
        request,
        "answers/network.html",
        families=lay_out(listed),
        links=listed,
        total=len(links),
        drawn=MOST_DRAWN,
    )


@api.get("/attribution")
def attribution(bench: BenchGiven, book: str) -> list[dict[str, object]]:
    """Rank printers by the blocks that their editions share with a book."""
    return _objects(attribution_table(oakgall.attribute(book, collection=bench.folder)))


@api.get("/wear")
def wear(bench: BenchGiven, block: BlockNumber = None, book: str | None = None) -> Order:
    """Give the order of books that follows from damage to one block, or to all of a book's."""
    return _order(find_wear(bench.folder, block, book))


@api.get("/links")
def links(
    bench: BenchGiven, limit: Annotated[int | None, Query(ge=1, lt=2**62)] = None
) -> list[dict[str, object]]:
    """List every two books that share a block, or the first `limit` of them, those that share most first."""
    return _objects(links_table(islice(read_links(bench.folder), limit)))


def _objects(table: Table) -> list[dict[str, object]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def find_wear(folder: Path, block: int | None, book: str | None) -> Wear | BookWear:
    if block is not None:
        return oakgall.wear(block, collection=folder)
    if book is None:
        raise UsageError("Name a block or a book.")
    return oakgall.wear_of_book(book, collection=folder)


def _order(found: Wear | BookWear) -> Order:
    if isinstance(found, Wear):
        return Order(_steps(found.orderings()), list(remarks_on_block(found)))
    return Order(_steps(found.orderings), list(remarks_on_book(found)))


def _steps(orderings: Iterable[Ordering]) -> list[Step]:
    return [
        Step(one.earlier.name, one.later.name, name_marks(one.marks), one.block, note_on(one))
        for one in orderings
    ]
