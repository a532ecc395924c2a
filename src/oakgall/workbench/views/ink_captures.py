"""The captures that a collection keeps: bringing them, their bands and regions, and asking about them."""

import threading
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from oakgall.collection.captures import THE_LEAF, CaptureOutline, DrawnRegion, KeptCapture
from oakgall.collection.decisions import standing_on
from oakgall.collection.pages import page_by_id
from oakgall.curation.decide import leaves as decided
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.inks import bringing, leaves
from oakgall.inks.leaves import Question, ask, ink_results
from oakgall.progress import Progress
from oakgall.sources.captures import CaptureOptions
from oakgall.sources.captures.finding import CaptureLike
from oakgall.vision.ink_verdicts import InkMethod
from oakgall.workbench.jobs import Job, Work
from oakgall.workbench.responses import Bench, BenchGiven, jpeg_response, render
from oakgall.workbench.views.pages import ScanState
from oakgall.workbench.zoom import release_stack, tile_response, zoomable_band, zoomable_copy

pages = APIRouter(prefix="/inks")
api = APIRouter(prefix="/inks", tags=["Inks"])

MAX_NAME_LENGTH = 200
_one_at_a_time = threading.Lock()  # each job holds whole stacks


@dataclass(frozen=True, slots=True)
class CaptureSummary:
    number: int
    name: str
    outline: CaptureOutline
    regions: tuple[DrawnRegion, ...]

    @classmethod
    def of(cls, leaf: KeptCapture) -> "CaptureSummary":
        return cls(leaf.number, leaf.capture.name, leaf.outline, leaf.regions)


class RegionGiven(BaseModel):
    box: Box
    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH)] = ""


class CaptureForm(StrEnum):
    SCANS = "scans"  # images, cubes, or a folder of them: each is a leaf, unless they are its bands
    PAIR = "pair"  # the visible photograph, then the infrared
    BANDS = "bands"  # a folder of one leaf's bands
    TABLE = "table"


class ReadingOptions(BaseModel):
    linear: bool = False
    aligned: bool = False


class Bringing(ReadingOptions):
    form: CaptureForm
    paths: list[Path] = Field(min_length=1, max_length=1000)
    name: str = Field("", max_length=MAX_NAME_LENGTH)
    pages: str = ""  # of a PDF, such as `3, 7-9`
    leave_out: list[str] = []
    white: str = ""
    dark: str = ""


class Asking(BaseModel):
    question: Question
    captures: list[int] = Field(min_length=1, max_length=1000)
    method: InkMethod = InkMethod.AUTO
    region: str = ""  # its name, for the question `like`


@pages.get("")
def inks(request: Request, bench: BenchGiven, page: int | None = None) -> Response:
    if page is None:
        captures, results = (
            leaves.kept_captures(collection=bench.folder),
            ink_results(collection=bench.folder),
        )
        return render(request, "inks/home.html", captures=captures, results=results)
    found = page_by_id(bench.folder, page)
    if already := leaves.kept_page(found, collection=bench.folder):
        return RedirectResponse(f"/inks/captures/{already.number}")
    return render(request, "inks/page.html", page=found, number=page)


@pages.get("/new")
def bring(request: Request) -> HTMLResponse:
    return render(request, "inks/new.html")


@pages.get("/captures/{number}")
def capture(number: int, request: Request, bench: BenchGiven) -> HTMLResponse:
    leaf = leaves.kept_capture(number, collection=bench.folder)
    with bench.reading() as collection:
        decisions = standing_on(collection, leaves=[number])
    return render(
        request,
        "inks/capture.html",
        kept=leaf,
        decisions=decisions,
        the_leaf=THE_LEAF,
        summary=asdict(CaptureSummary.of(leaf)),
        causes=[failure.cause for failure in leaf.outline.failures],
        results=[entry for entry in ink_results(collection=bench.folder) if number in entry.leaves],
    )


@api.get("/captures")
def list_captures(bench: BenchGiven) -> list[CaptureSummary]:
    """List the captures that have been brought, each with its bands and regions."""
    return [CaptureSummary.of(leaf) for leaf in leaves.kept_captures(collection=bench.folder)]


@api.delete("/captures/{number}")
def remove_capture(number: int, bench: BenchGiven) -> None:
    """Take a capture out. Its files and results stay, and its regions return if it is brought again."""
    leaves.remove_capture(number, collection=bench.folder)


@api.put("/captures/{number}/name")
def name_capture(
    number: int, name: Annotated[str, Body(embed=True, max_length=MAX_NAME_LENGTH)], bench: BenchGiven
) -> None:
    """Give a capture another `name`. Results keep the one that they were made under."""
    decided.name_leaf(number, name, collection=bench.folder)


@api.get("/captures/{number}/picture", response_class=Response)
def read_capture_picture(number: int, bench: BenchGiven) -> Response:
    """Give the collection's reduced copy of a capture, a JPEG."""
    return jpeg_response(leaves.capture_picture(number, collection=bench.folder))


@api.get("/captures/{number}/bands/{band}")
def open_band(number: int, band: int, bench: BenchGiven) -> ScanState:
    """Make the tiles of a band ready, or say why its files are out of reach. Bands count from 1."""
    try:
        zoomable_band(number, band, collection=bench.folder)
    except InputError as error:
        return ScanState(str(error))
    return ScanState("")


@api.get("/captures/{number}/bands/{band}/{halvings}/{column}/{row}", response_class=Response)
def read_band_tile(
    number: int, band: int, halvings: int, column: int, row: int, bench: BenchGiven
) -> Response:
    """Give a tile of a registered band or of false colour. Band 0 is the reduced copy."""
    folder = bench.folder
    picture = (
        zoomable_band(number, band, collection=folder) if band else zoomable_copy(number, collection=folder)
    )
    return tile_response(picture, halvings, column, row)


@api.post("/captures/{number}/regions")
def draw_region(number: int, given: RegionGiven, bench: BenchGiven) -> DrawnRegion:
    """Keep a region, in the pixels of the capture's first band."""
    return decided.draw_region(number, given.box, given.name, collection=bench.folder)


@api.put("/captures/{number}/regions/{region}")
def change_region(number: int, region: int, given: RegionGiven, bench: BenchGiven) -> DrawnRegion:
    """Give a region another box or name. Results keep the regions that they were measured on."""
    return decided.draw_region(number, given.box, given.name, region=region, collection=bench.folder)


@api.delete("/captures/{number}/regions/{region}")
def erase_region(number: int, region: int, bench: BenchGiven) -> None:
    """Delete a region."""
    decided.erase_region(number, region, collection=bench.folder)


@api.post("/captures")
def bring_captures(given: Bringing, bench: BenchGiven) -> Job:
    """Read and align captures, and keep them. The job's result has their `numbers`, and any `failures`."""
    options = CaptureOptions(**given.model_dump(exclude={"form", "paths", "name", "pages"}))
    names: list[CaptureLike] = []
    match given.form, given.paths:
        case CaptureForm.SCANS, paths:
            names += [leaf for path in paths for leaf in bringing.leaves_in(path)]
        case CaptureForm.BANDS, paths:
            names += paths
        case CaptureForm.PAIR, [visible, infrared]:
            options = replace(options, visible=visible, infrared=infrared)
        case CaptureForm.TABLE, [table]:
            options = replace(options, bands=table)
        case _:
            raise UsageError("A pair is two paths, the visible first. A table is one.")
    return _bring(bench, names, options, given.name.strip(), given.pages)


@api.post("/pages/{number}")
def bring_page(number: int, bench: BenchGiven) -> Job:
    """Keep a page of the collection as a capture."""
    return _bring(bench, [bringing.capture_of_page_number(number, collection=bench.folder)])


@api.post("/captures/{number}/reading")
def read_again(number: int, given: ReadingOptions, bench: BenchGiven) -> Job:
    """Say how a capture's images were taken, and read them again. Its regions stay."""
    capture = leaves.kept_capture(number, collection=bench.folder).capture
    return _bring(bench, [bringing.taken_as(capture, aligned=given.aligned, linear=given.linear)])


@api.post("/results")
def ask_question(given: Asking, bench: BenchGiven) -> Job:
    """Survey captures, look at them in infrared, or compare inks. The job's result has the answer's `key`."""

    def work(progress: Progress) -> dict[str, Any]:
        folder, method = bench.folder, given.method
        return {
            "key": ask(
                given.question,
                given.captures,
                method=method,
                region=given.region,
                collection=folder,
                progress=progress,
            )
        }

    return start_in_turn(bench, "Examining inks", work)


def _bring(
    bench: Bench,
    names: list[CaptureLike],
    options: CaptureOptions | None = None,
    name: str = "",
    pages: str = "",
) -> Job:
    def work(progress: Progress) -> dict[str, Any]:
        brought = bringing.bring_captures(
            names, options, name=name, pages=pages, collection=bench.folder, progress=progress
        )
        return {
            "numbers": brought.numbers,
            "failures": [failure.cause for failure in brought.failures],
        }

    return start_in_turn(bench, "Bringing captures", work)


def start_in_turn(bench: Bench, title: str, work: Work) -> Job:
    def in_turn(progress: Progress) -> dict[str, Any]:
        while not _one_at_a_time.acquire(timeout=0.2):
            progress("Waiting for other work on inks", 0, 0)
        try:
            release_stack()
            return dict(work(progress))
        finally:
            _one_at_a_time.release()

    return bench.jobs.start("inks", title, in_turn)
