"""The blocks, one block with its impressions, and the initials that want their letters."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from oakgall.collection import browsing
from oakgall.collection.browsing import BlockOrder, ListedBlock, Listing, OpenBlock
from oakgall.collection.decisions import Action
from oakgall.collection.filters import NO_LETTER
from oakgall.curation.decide.contradictions import Contradiction, contradictions
from oakgall.vision.detection import Kind
from oakgall.workbench.parameters import Count, FiltersGiven, Number, WindowGiven, render_list
from oakgall.workbench.responses import Bench, BenchGiven, render

pages = APIRouter()
api = APIRouter(tags=["Blocks"])


@api.get("/blocks")
def list_blocks(
    bench: BenchGiven, filters: FiltersGiven, window: WindowGiven, order: BlockOrder = BlockOrder.NUMBER
) -> Listing[ListedBlock]:
    """List the blocks. The letter `none` keeps those that have not been given one."""
    with bench.reading() as collection:
        return browsing.list_blocks(collection, filters, window, order)


@api.get("/blocks/{number}")
def read_block(number: Number, bench: BenchGiven) -> OpenBlock:
    """Give a block, by any number that it has had, with its impressions and the decisions on it."""
    with bench.reading() as collection:
        return browsing.open_block(collection, number)


@pages.get("/blocks")
def show_blocks(
    request: Request,
    bench: BenchGiven,
    filters: FiltersGiven,
    window: WindowGiven,
    order: BlockOrder = BlockOrder.NUMBER,
) -> HTMLResponse:
    listing = list_blocks(bench, filters, window, order)
    return render_list(request, bench, "blocks", filters, listing=listing, order=order)


@pages.get("/blocks/letters")
def show_letters(
    request: Request, bench: BenchGiven, filters: FiltersGiven, window: WindowGiven, after: Count = 0
) -> HTMLResponse:
    # By number and not by offset, since each letter that is given takes a block off this list.
    wanted = replace(filters, kind=Kind.INITIAL, letter=filters.letter or NO_LETTER)
    with bench.reading() as collection:
        listing = browsing.list_blocks(collection, wanted, window, after=after)
    return render_list(request, bench, "letters", filters, listing=listing, after=after)


@pages.get("/blocks/{number}")
def show_block(number: Number, request: Request, bench: BenchGiven, window: WindowGiven) -> Response:
    opened = read_block(number, bench)
    if opened.block.number != number:
        return RedirectResponse(f"/blocks/{opened.block.number}?cited={number}")
    impressions = opened.block.impressions
    listing = Listing(list(impressions[window.offset :][: window.limit]), len(impressions), window)
    clashes = _clashes(bench, opened)
    return render(request, "browse/block.html", clashes=clashes, opened=opened, listing=listing, kinds=Kind)


def _clashes(bench: Bench, opened: OpenBlock) -> list[Contradiction]:
    """Return the names, letters and notes that joined blocks have brought together."""
    joins = [decision for decision in opened.decisions if decision.action is Action.JOIN]
    found = contradictions(collection=bench.folder, involving=joins[-1]) if joins else []
    return [clash for clash in found if clash.both_hold]
