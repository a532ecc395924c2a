"""Record what a person decides, from whichever view, and review, undo and exchange it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from oakgall.collection.decisions import Decision, in_words
from oakgall.curation.decide.contradictions import Contradiction, contradictions
from oakgall.curation.decide.decider import Decider, decide
from oakgall.curation.decide.exchange import export_decisions, import_decisions
from oakgall.curation.decide.log import decisions, latest_decisions
from oakgall.curation.review import Queue, review_queue
from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.vision.detection import Kind
from oakgall.workbench.responses import Bench, BenchGiven, render, written

pages, api = APIRouter(), APIRouter(tags=["Decisions"])

Number = Annotated[int, Body(embed=True, ge=1, lt=2**53)]
Numbers = Annotated[list[Number], Body(embed=True)]
Replaced = Annotated[int, Body(embed=True, ge=0, lt=2**53)]  # a decision's number
Text = Annotated[str, Body(embed=True)]
BoxGiven = Annotated[Box, Body(embed=True)]

PER_PAGE = 100  # decisions, or pairs


@dataclass(frozen=True, slots=True)
class Decided:
    decision: Decision
    message: str
    contradictions: list[str]  # those in which this decision has a part


@dataclass(frozen=True, slots=True)
class TakenIn:
    taken: int
    known: int  # were here already
    left_out: list[str]  # each with its cause


def _decider(bench: BenchGiven) -> Decider:
    return decide(collection=bench.folder)


You = Annotated[Decider, Depends(_decider)]


def _told(you: Decider, decision: Decision) -> Decided:
    clashes = [
        _clash(found, decision)
        for found in contradictions(collection=you.folder, involving=decision)
        if decision != found.overruled
    ]
    return Decided(decision, f"{'Undone' if decision.undone else 'Recorded'}: {in_words(decision)}", clashes)


def _clash(found: Contradiction, decision: Decision) -> str:
    earlier, later = found.overruled, found.by[-1]
    if decision in found.by and not found.both_hold:
        return f"This overrules decision {earlier.number}: {in_words(earlier)}"
    return f"The {earlier.action} “{earlier.value}” clashes with “{later.value}”. {found.advice}"


@api.post("/decisions/join")
def join(a: Number, b: Number, you: You) -> Decided:
    """Say that two impressions or blocks, `a` and `b`, are one block."""
    return _told(you, you.join(a, b))


@api.post("/decisions/not_same")
def not_same(a: Number, b: Number, you: You) -> Decided:
    """Say that two impressions, `a` and `b`, are not from one block."""
    return _told(you, you.not_same(a, b))


@api.post("/decisions/split")
def split(impressions: Numbers, you: You) -> Decided:
    """Take these `impressions` out of their block, as a block of their own."""
    return _told(you, you.split(*impressions))


@api.post("/decisions/name")
def name(block: Number, name: Text, you: You) -> Decided:
    """Give a `block` a `name`."""
    return _told(you, you.name(block, name))


@api.post("/decisions/letter")
def letter(block: Number, letter: Text, you: You) -> Decided:
    """Give an initial's `block` its `letter`."""
    return _told(you, you.letter(block, letter))


@api.post("/decisions/note")
def note(block: Number, note: Text, you: You) -> Decided:
    """Write a `note` on a `block`, in place of any that it has."""
    return _told(you, you.note(block, note))


@api.post("/decisions/kind")
def kind(block: Number, kind: Annotated[Kind, Body()], you: You) -> Decided:
    """Correct the `kind` of a `block`."""
    return _told(you, you.kind(block, kind))


@api.post("/decisions/exclude")
def exclude(block: Number, you: You, reason: Text = "") -> Decided:
    """Count a `block` as no evidence for a printer, with a `reason` if you like."""
    return _told(you, you.exclude(block, reason))


@api.post("/decisions/add_box")
def add_box(book: Text, page: Text, box: BoxGiven, you: You) -> Decided:
    """Mark a missed ornament by its `book`, `page` (a label, or a place such as `#12`) and `box`."""
    return _told(you, you.add_box(book, page, box))


@api.post("/decisions/move_box")
def move_box(impression: Number, box: BoxGiven, you: You) -> Decided:
    """Give an `impression` another `box`. It keeps its number."""
    return _told(you, you.move_box(impression, box))


@api.post("/decisions/delete_box")
def delete_box(impression: Number, you: You) -> Decided:
    """Withdraw an `impression` that is no ornament."""
    return _told(you, you.delete_box(impression))


@api.post("/decisions/label")
def label(book: Text, page: Text, label: Text, you: You) -> Decided:
    """Give a `page` of a `book` its signature or number, as `label`."""
    return _told(you, you.label(book, page, label))


@api.post("/decisions/scale")
def scale(
    book: Text,
    you: You,
    dpi: Annotated[float | None, Body()] = None,
    height: Annotated[float | None, Body()] = None,
    page: Text = "#1",
) -> Decided:
    """Set the scale of a `book`, as `dpi` or as the `height` in millimetres of the image of a `page`."""
    return _told(you, you.scale(book, dpi=dpi, height=height, page=page))


@api.post("/decisions/mark")
def mark(box: BoxGiven, lost: Numbers, whole: Numbers, you: You, replaces: Replaced = 0) -> Decided:
    """Say that wood is `lost` in some impressions and `whole` in others, in a `box` on the first's page."""
    return _told(you, you.mark(box, lost=lost, whole=whole, replaces=replaces))


@api.post("/decisions/no_mark")
def no_mark(impression: Number, box: BoxGiven, you: You, replaces: Replaced = 0) -> Decided:
    """Say that what is seen in a `box` on the page of an `impression` is no damage."""
    return _told(you, you.no_mark(impression, box, replaces=replaces))


@api.post("/decisions/two_editions")
def two_editions(a: Text, b: Text, you: You) -> Decided:
    """Count two books, `a` and `b`, as two editions, though they share a setting of type."""
    return _told(you, you.two_editions(a, b))


@api.post("/decisions/printer")
def printer(spelling: Text, name: Text, you: You) -> Decided:
    """Read a `spelling` in the catalogue as the printer with this `name`."""
    return _told(you, you.printer(spelling, name))


@api.post("/decisions/undo")
def undo(you: You, number: Annotated[int | None, Body(embed=True, ge=1)] = None) -> Decided:
    """Take back the decision with this `number`: by default, your latest."""
    return _told(you, you.undo(number))


@pages.get("/review")
def review_page(request: Request) -> Response:
    return render(request, "match/review.html")


@pages.get("/review/decisions")
def decisions_page(
    request: Request, bench: BenchGiven, page: Annotated[int, Query(ge=1, le=10**9)] = 1
) -> Response:
    log = latest_decisions(bench.folder, PER_PAGE + 1, (page - 1) * PER_PAGE)
    clashes = list_contradictions(bench)
    return render(
        request,
        "match/decisions.html",
        log=log[:PER_PAGE],
        page=page,
        has_older=len(log) > PER_PAGE,
        clashes=clashes,
    )


@api.get("/review")
def list_open_pairs(
    bench: BenchGiven, limit: Annotated[int, Query(ge=1)] = PER_PAGE, fleurons: bool = False
) -> Queue:
    """List the pairs that may be one block and that nobody has decided, the most useful first."""
    return review_queue(bench.folder, limit, fleurons=fleurons)


@api.get("/decisions")
def list_decisions(bench: BenchGiven) -> list[Decision]:
    """List every decision by number, including those that were undone."""
    return decisions(collection=bench.folder)


@api.get("/decisions/contradictions")
def list_contradictions(bench: BenchGiven) -> list[Contradiction]:
    """List the standing decisions that later ones overrule."""
    return contradictions(collection=bench.folder)


@api.get("/decisions/export", response_class=Response)
def export_log(bench: BenchGiven) -> Response:
    """Give the decisions as a file, for a colleague who has the same scans."""
    return written(
        bench,
        bench.folder.name,
        "decisions.jsonl",
        lambda path: export_decisions(path, collection=bench.folder),
    )


@api.post("/decisions/import")
async def import_log(request: Request, bench: BenchGiven) -> TakenIn:
    """Take in the decisions of the exported file that is the request's body."""
    return await run_in_threadpool(_take_in, bench, await request.body())


def _take_in(bench: Bench, content: bytes) -> TakenIn:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        path = Path(scratch, "decisions.jsonl")
        path.write_bytes(content)
        try:
            done = import_decisions(path, collection=bench.folder)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "That")) from error
    causes = [failure.cause.replace(str(path), "the file") for failure in done.failures]
    return TakenIn(len(done.taken), done.known, causes)
