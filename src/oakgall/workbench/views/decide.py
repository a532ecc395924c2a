"""Record what a person decides, from whichever view."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Depends

from oakgall.geometry import Box
from oakgall.records.decisions import Decision
from oakgall.records.ornaments import Kind
from oakgall.reports.decisions import in_words
from oakgall.workbench.rendering import BenchGiven
from oakgall.workflows.decide.deciding import Decider, decide
from oakgall.workflows.decide.log import contradictions

api = APIRouter(prefix="/decisions", tags=["Decisions"])

Number = Annotated[int, Body(embed=True, ge=1, lt=2**53)]
Text = Annotated[str, Body(embed=True)]
BoxGiven = Annotated[Box, Body(embed=True)]


@dataclass(frozen=True, slots=True)
class Decided:
    decision: Decision
    message: str
    contradictions: list[str]  # those in which this decision has a part


def _decider(bench: BenchGiven) -> Decider:
    return decide(collection=bench.folder)


You = Annotated[Decider, Depends(_decider)]


def _told(you: Decider, decision: Decision) -> Decided:
    clashes = [
        f"This overrules decision {found.overruled.number}: {in_words(found.overruled)}"
        for found in contradictions(collection=you.folder, involving=decision)
        if decision in found.by
    ]
    return Decided(decision, f"{'Undone' if decision.undone else 'Recorded'}: {in_words(decision)}", clashes)


@api.post("/join")
def join(a: Number, b: Number, you: You) -> Decided:
    """Say that two impressions or blocks, `a` and `b`, are one block."""
    return _told(you, you.join(a, b))


@api.post("/not_same")
def not_same(a: Number, b: Number, you: You) -> Decided:
    """Say that two impressions, `a` and `b`, are not from one block."""
    return _told(you, you.not_same(a, b))


@api.post("/split")
def split(impressions: Annotated[list[Number], Body(embed=True)], you: You) -> Decided:
    """Take these `impressions` out of their block, as a block of their own."""
    return _told(you, you.split(*impressions))


@api.post("/name")
def name(block: Number, name: Text, you: You) -> Decided:
    """Give a `block` a `name`."""
    return _told(you, you.name(block, name))


@api.post("/letter")
def letter(block: Number, letter: Text, you: You) -> Decided:
    """Give an initial's `block` its `letter`."""
    return _told(you, you.letter(block, letter))


@api.post("/note")
def note(block: Number, note: Text, you: You) -> Decided:
    """Write a `note` on a `block`, in place of any that it has."""
    return _told(you, you.note(block, note))


@api.post("/kind")
def kind(block: Number, kind: Annotated[Kind, Body()], you: You) -> Decided:
    """Correct the `kind` of a `block`."""
    return _told(you, you.kind(block, kind))


@api.post("/exclude")
def exclude(block: Number, you: You, reason: Text = "") -> Decided:
    """Count a `block` as no evidence for a printer, with a `reason` if you like."""
    return _told(you, you.exclude(block, reason))


@api.post("/add_box")
def add_box(book: Text, page: Text, box: BoxGiven, you: You) -> Decided:
    """Mark a missed ornament by its `book`, `page` (a label, or a place such as `#12`) and `box`."""
    return _told(you, you.add_box(book, page, box))


@api.post("/move_box")
def move_box(impression: Number, box: BoxGiven, you: You) -> Decided:
    """Give an `impression` another `box`. It keeps its number."""
    return _told(you, you.move_box(impression, box))


@api.post("/delete_box")
def delete_box(impression: Number, you: You) -> Decided:
    """Withdraw an `impression` that is no ornament."""
    return _told(you, you.delete_box(impression))


@api.post("/label")
def label(book: Text, page: Text, label: Text, you: You) -> Decided:
    """Give a `page` of a `book` its signature or number, as `label`."""
    return _told(you, you.label(book, page, label))


@api.post("/scale")
def scale(
    book: Text,
    you: You,
    dpi: Annotated[float | None, Body()] = None,
    height: Annotated[float | None, Body()] = None,
    page: Text = "#1",
) -> Decided:
    """Set the scale of a `book`, as `dpi` or as the `height` in millimetres of the image of a `page`."""
    return _told(you, you.scale(book, dpi=dpi, height=height, page=page))


@api.post("/printer")
def printer(spelling: Text, name: Text, you: You) -> Decided:
    """Read a `spelling` in the catalogue as the printer with this `name`."""
    return _told(you, you.printer(spelling, name))


@api.post("/undo")
def undo(you: You, number: Annotated[int | None, Body(embed=True, ge=1)] = None) -> Decided:
    """Take back the decision with this `number`: by default, your latest."""
    return _told(you, you.undo(number))
