"""Who printed a book, in what order books were printed, and which are one edition."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.collection.books import find_book
from oakgall.errors import UsageError
from oakgall.ornaments.wear.result import BookWear, CollectionWear, Wear
from oakgall.progress import Progress
from oakgall.workbench.jobs import Job, JobState
from oakgall.workbench.responses import BenchGiven, name_group, render

pages = APIRouter(prefix="/answers")
api = APIRouter(tags=["Answers"])

MAX_LISTED = 1000  # rows of a table
Books = Annotated[list[str], Query(min_length=1, max_length=MAX_LISTED)]
BlockNumber = Annotated[int | None, Query(ge=1, lt=2**62)]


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


@pages.get("")
def questions(request: Request, bench: BenchGiven) -> HTMLResponse:
    books, printers = oakgall.books(collection=bench.folder), oakgall.printers(collection=bench.folder)
    return render(request, "answers/questions.html", books=books, printers=printers)


@pages.get("/attribution")
def attribution_page(request: Request, bench: BenchGiven, book: Books) -> HTMLResponse:
    with bench.reading() as collection:
        for name in book:
            find_book(collection, name)  # a wrong name is refused here, and not inside the frame
    return render(
        request, "answers/document.html", title=f"Who printed {name_group(book)}?", document="dossier"
    )


@pages.get("/unsigned")
def unsigned_page(request: Request, bench: BenchGiven) -> HTMLResponse:
    found = oakgall.attribute_each(collection=bench.folder)
    ranked = sorted(found.books, key=lambda own: -max((one.probability for one in own.candidates), default=0))
    rows = [(own.imprint.book, own.table().as_dicts()) for own in ranked]
    return render(request, "answers/unsigned.html", rows=rows, remarks=found.remarks())


@pages.get("/order")
def order_page(request: Request, bench: BenchGiven) -> HTMLResponse:
    job = bench.jobs.latest("wear")
    return render(
        request,
        "answers/order.html",
        job=job if job and job.state is JobState.DONE else None,
        most=MAX_LISTED,
    )


@api.post("/wear")
def start_wear(bench: BenchGiven) -> Job:
    """Start a job that orders the whole collection. Its result has the `steps` and `remarks`."""

    def work(progress: Progress) -> dict[str, object]:
        progress("Examining blocks", 0, 0)
        return asdict(_order(oakgall.wear_of_collection(collection=bench.folder)))

    return bench.jobs.start("wear", "Ordering the collection", work)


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


@api.get("/attribution")
def attribution(bench: BenchGiven, book: Books) -> list[dict[str, object]]:
    """Rank printers by the blocks that their editions share with a book, or with several as one."""
    return oakgall.attribute(book, collection=bench.folder).table().as_dicts()


@api.get("/wear")
def wear(bench: BenchGiven, block: BlockNumber = None, book: str | None = None) -> Order:
    """Give the order of books that follows from damage to one block, or to all of a book's."""
    return _order(find_wear(bench.folder, block, book))


@api.get("/editions")
def editions(bench: BenchGiven, book: str | None = None) -> list[dict[str, object]]:
    """List the pairs of books that have a page from one setting of type: all, or one book's."""
    return oakgall.editions(*filter(None, [book]), collection=bench.folder).table().as_dicts()


def find_wear(folder: Path, block: int | None, book: str | None) -> Wear | BookWear:
    if block is not None:
        return oakgall.wear(block, collection=folder)
    if book is None:
        raise UsageError("Name a block or a book.")
    return oakgall.wear_of_book(book, collection=folder)


def _order(found: Wear | BookWear | CollectionWear) -> Order:
    return Order([OrderRow(*row) for row in found.table().rows], found.remarks())  # type: ignore[arg-type]
