"""The pages of the books, and one page with its ornaments outlined."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from oakgall.records.browsing import ListedPage, Listing, OpenPage
from oakgall.workbench.asking import FiltersGiven, Number, WindowGiven, render_list
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workflows import browsing

pages = APIRouter()
api = APIRouter(tags=["Pages"])


@api.get("/pages")
def list_pages(bench: BenchGiven, filters: FiltersGiven, window: WindowGiven) -> Listing[ListedPage]:
    """List the pages in order, with their impressions. A kind or a letter keeps those that have one such."""
    return browsing.list_pages(bench.folder, filters, window)


@api.get("/pages/{number}")
def read_page(number: Number, bench: BenchGiven) -> OpenPage:
    """Give a page with its impressions, their blocks, its place in its book and the decisions on it."""
    return browsing.open_page(bench.folder, number)


@pages.get("/books/pages")
def show_pages(
    request: Request, bench: BenchGiven, filters: FiltersGiven, window: WindowGiven
) -> HTMLResponse:
    listing = list_pages(bench, filters, window)
    return render_list(request, bench, "pages", filters, listing=listing)


@pages.get("/pages/{number}")
def show_page(number: Number, request: Request, bench: BenchGiven) -> HTMLResponse:
    return render(request, "browse/page.html", opened=read_page(number, bench))


@pages.get("/impressions/{number}")
def show_impression(number: Number, bench: BenchGiven) -> RedirectResponse:
    return RedirectResponse(f"/pages/{browsing.page_of(bench.folder, number)}?impression={number}")
