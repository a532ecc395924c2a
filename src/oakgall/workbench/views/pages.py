"""The pages of the books, one page with its ornaments outlined, and their pictures."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from oakgall.collection import browsing
from oakgall.collection.browsing import ListedPage, Listing, OpenPage
from oakgall.collection.pages import page_by_id
from oakgall.collection.subjects import impression_subject
from oakgall.errors import InputError
from oakgall.workbench.parameters import FiltersGiven, Number, WindowGiven, render_list
from oakgall.workbench.responses import BenchGiven, book_address, jpeg_response, render
from oakgall.workbench.zoom import impression_picture, page_thumbnail, tile_response, zoomable_page

pages = APIRouter()
api = APIRouter(tags=["Pages"])


@dataclass(frozen=True, slots=True)
class ScanState:
    problem: str  # why the scan cannot be shown, or empty


@api.get("/pages")
def list_pages(bench: BenchGiven, filters: FiltersGiven, window: WindowGiven) -> Listing[ListedPage]:
    """List the pages in order, with their impressions. A kind or a letter keeps those that have one such."""
    with bench.reading() as collection:
        return browsing.list_pages(collection, filters, window)


@api.get("/pages/{number}")
def read_page(number: Number, bench: BenchGiven) -> OpenPage:
    """Give a page with its impressions, their blocks, its place in its book and the decisions on it."""
    with bench.reading() as collection:
        return browsing.open_page(collection, number)


@pages.get("/books/pages")
def show_pages(
    request: Request, bench: BenchGiven, filters: FiltersGiven, window: WindowGiven
) -> HTMLResponse:
    listing = list_pages(bench, filters, window)
    return render_list(request, bench, "pages", filters, listing=listing)


@pages.get("/pages/{number}")
def show_page(number: Number, request: Request, bench: BenchGiven) -> HTMLResponse:
    return render(request, "browse/page.html", opened=read_page(number, bench))


@pages.get("/pages/{number}/book")
def show_book_of_page(number: Number, bench: BenchGiven) -> RedirectResponse:
    return RedirectResponse(book_address(page_by_id(bench.folder, number).book))


@pages.get("/impressions/{number}")
def show_impression(number: Number, bench: BenchGiven) -> RedirectResponse:
    with bench.reading() as collection:
        page = impression_subject(collection, number).page
    return RedirectResponse(f"/pages/{page}?impression={number}")


@api.get("/impressions/{number}/picture", response_class=Response)
def read_picture(
    number: Number, bench: BenchGiven, size: Annotated[int | None, Query(ge=16, le=2048)] = None
) -> Response:
    """Give an impression's working picture, a JPEG. With `size`, it is reduced and has more contrast."""
    return jpeg_response(impression_picture(bench.folder, number, size))


@api.get("/pages/{number}/thumbnail", response_class=Response)
def read_thumbnail(number: Number, bench: BenchGiven) -> Response:
    """Give a small grey JPEG of a page whose scan is a file."""
    return jpeg_response(page_thumbnail(bench.folder, number))


@api.get("/pages/{number}/scan")
def open_scan(number: Number, bench: BenchGiven) -> ScanState:
    """Make a page's tiles ready, or say why its scan is out of reach."""
    try:
        zoomable_page(bench.folder, number)
    except InputError as error:
        return ScanState(str(error))
    return ScanState("")


@api.get("/pages/{number}/tiles/{halvings}/{column}/{row}", response_class=Response)
def read_tile(number: Number, halvings: int, column: int, row: int, bench: BenchGiven) -> Response:
    """Give a JPEG of 512 pixels each way, from the page halved so many times."""
    return tile_response(zoomable_page(bench.folder, number), halvings, column, row)
