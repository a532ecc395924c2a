"""A block's impressions laid on one another, with the marks of damage to confirm, reject or draw."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.collection.decisions import ON_A_MARK, standing_on
from oakgall.geometry import Box
from oakgall.ornaments.wear.result import Wear
from oakgall.reports.thumbnails import grey_jpeg
from oakgall.workbench.parameters import Number
from oakgall.workbench.responses import Bench, BenchGiven, jpeg_response, render

pages = APIRouter()
api = APIRouter(tags=["Answers"])

Shown = Annotated[str, Query(include_in_schema=False)]


@dataclass(frozen=True, slots=True)
class ListedMark:
    number: int
    name: str
    box: Box  # in the block's registered pictures
    lost: list[int]
    whole: list[int]
    counts: bool  # towards an order
    decision: int  # that confirmed or drew it, or 0


@pages.get("/blocks/{number}/marks")
def marks_page(number: Number, request: Request, bench: BenchGiven) -> HTMLResponse:
    found = oakgall.wear(number, collection=bench.folder)
    with bench.reading() as collection:
        decisions = standing_on(collection, blocks=[found.block.number], actions=ON_A_MARK)
    return render(
        request,
        "answers/marks.html",
        wear=found,
        shown=bench.keep_wear(found),
        marks=_listed(found),
        books={book.name: book for state in found.states for book in state.books},
        decisions=decisions,
    )


@api.get("/blocks/{number}/marks")
def list_marks(number: Number, bench: BenchGiven, shown: Shown = "") -> list[ListedMark]:
    """List a block's marks of damage: those that count, and those that are only suspected."""
    return _listed(_wear(bench, number, shown))


@api.get("/blocks/{number}/laid/{impression}", response_class=Response)
def laid_picture(number: Number, impression: Number, bench: BenchGiven, shown: Shown = "") -> Response:
    """Give an impression as it lies on the others of its block."""
    if (grey := _wear(bench, number, shown).pictures.get(impression)) is None:
        raise HTTPException(404, "That impression could not be laid on the others.")
    return jpeg_response(grey_jpeg(grey))


@api.get("/blocks/{number}/laid/{impression}/box")
def box_on_page(
    number: Number,
    impression: Number,
    bench: BenchGiven,
    at: Annotated[str, Query(pattern="^[0-9]{1,5}(,[0-9]{1,5}){3}$")],
    shown: Shown = "",
) -> Box:
    """Give the place on the impression's page of the box `at` X,Y,W,H in that picture."""
    return _wear(bench, number, shown).on_page(impression, Box.parse(at))


def _wear(bench: Bench, block: int, shown: str) -> Wear:
    kept = bench.kept_wear(shown)
    return kept if isinstance(kept, Wear) else oakgall.wear(block, collection=bench.folder)


def _listed(wear: Wear) -> list[ListedMark]:
    return [
        ListedMark(
            mark.number,
            str(mark),
            mark.box,
            sorted(mark.damaged),
            sorted(mark.whole),
            mark in wear.marks,
            mark.decision,
        )
        for mark in wear.every_mark
    ]
