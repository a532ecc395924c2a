"""The books, and one book with its pages and catalogue data."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from oakgall.collection import browsing
from oakgall.collection.books import find_book, printer_namer
from oakgall.collection.browsing import ListedBook, Listing, OpenBook
from oakgall.collection.decisions import standing_on
from oakgall.collection.filters import Choices, read_choices
from oakgall.collection.readings import unfinished_books
from oakgall.collection.volumes import page_ids
from oakgall.curation.books import Removed, describe, divide, remove, rename
from oakgall.sources.books import Book
from oakgall.workbench.parameters import FiltersGiven, WindowGiven, render_list
from oakgall.workbench.responses import BenchGiven

pages = APIRouter()
api = APIRouter(tags=["Books"])

Text = Annotated[str, Body(embed=True)]


@api.get("/books")
def list_books(bench: BenchGiven, filters: FiltersGiven, window: WindowGiven) -> Listing[ListedBook]:
    """List the books by name. A kind or a letter keeps those that have such an ornament."""
    with bench.reading() as collection:
        return browsing.list_books(collection, filters, window)


@api.get("/filters")
def list_choices(bench: BenchGiven) -> Choices:
    """Give the printers and letters by which lists can be filtered."""
    with bench.reading() as collection:
        return read_choices(collection)


@api.get("/books/view")
def read_book(book: str, bench: BenchGiven) -> OpenBook:
    """Give a book's catalogue data, counts and scale."""
    with bench.reading() as collection:
        return browsing.open_book(collection, book)


@api.put("/books")
def describe_book(entry: Book, bench: BenchGiven) -> OpenBook:
    """Replace the catalogue data of the book with this `name`. A field that is left out is cleared."""
    describe(entry, collection=bench.folder)
    return read_book(entry.name, bench)


@api.post("/books/rename")
def rename_book(book: Text, name: Text, bench: BenchGiven) -> OpenBook:
    """Give a `book` another `name`."""
    rename(book, name, collection=bench.folder)
    return read_book(name.strip(), bench)


@api.post("/books/divide")
def divide_book(book: Text, first: Text, last: Text, name: Text, bench: BenchGiven) -> OpenBook:
    """Make the pages of a `book` from `first` to `last` a book with this `name`."""
    divide(book, first, last, name, collection=bench.folder)
    return read_book(name, bench)


@api.post("/books/remove")
def remove_book(book: Text, bench: BenchGiven, decisions: Annotated[int, Body()] = 0) -> Removed:
    """Take a `book` out, unless more than so many `decisions` would go with it. Its scans are not touched."""
    return remove(book, collection=bench.folder, confirm=lambda lost: len(lost.decisions) <= decisions)


@pages.get("/")
def home() -> RedirectResponse:
    return RedirectResponse("/books")


@pages.get("/books")
def show_books(
    request: Request, bench: BenchGiven, filters: FiltersGiven, window: WindowGiven
) -> HTMLResponse:
    listing = list_books(bench, filters, window)
    with bench.reading() as collection:
        unfinished = unfinished_books(collection)
    return render_list(request, bench, "books", filters, listing=listing, unfinished=unfinished)


@pages.get("/books/view")
def show_book(
    request: Request, bench: BenchGiven, filters: FiltersGiven, window: WindowGiven
) -> HTMLResponse:
    opened = read_book(filters.book, bench)
    with bench.reading() as collection:
        listing = browsing.list_pages(collection, filters, window)
        decided = standing_on(collection, books=[find_book(collection, filters.book)])
        first_page = next(iter(page_ids(collection, filters.book)), None)
        shop = printer_namer(collection)(opened.listed.book.printer).text
    return render_list(
        request,
        bench,
        "book",
        filters,
        opened=opened,
        listing=listing,
        decided=decided,
        first_page=first_page,
        shop=shop,
    )
