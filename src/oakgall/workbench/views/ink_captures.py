"""The captures that a collection keeps: their list, their bands and their regions."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from oakgall.errors import InputError
from oakgall.geometry import Box
from oakgall.records.kept_captures import CaptureOutline, DrawnRegion, KeptCapture
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workbench.tiles import jpeg_response, tile_response
from oakgall.workbench.views.ink_jobs import LONGEST_NAME
from oakgall.workbench.views.pictures import ScanState
from oakgall.workbench.wording import reworded
from oakgall.workflows.inks.for_workbench import kept
from oakgall.workflows.inks.for_workbench.questions import ink_results
from oakgall.workflows.inks.for_workbench.zooming import zoomable_band, zoomable_copy
from oakgall.workflows.pictures.showing import page_by_id

pages = APIRouter(prefix="/inks")
api = APIRouter(prefix="/inks/captures", tags=["Inks"])


@dataclass(frozen=True, slots=True)
class CaptureSummary:
    number: int
    name: str
    outline: CaptureOutline
    regions: tuple[DrawnRegion, ...]

    @classmethod
    def of(cls, one: KeptCapture) -> "CaptureSummary":
        return cls(one.number, one.capture.name, one.outline, one.regions)


class Drawing(BaseModel):
    box: Box
    name: Annotated[str, Field(max_length=LONGEST_NAME)] = ""


@pages.get("")
def inks(request: Request, bench: BenchGiven, page: int | None = None) -> Response:
    if page is None:
        captures, results = kept.kept_captures(collection=bench.folder), ink_results(collection=bench.folder)
        return render(request, "inks/home.html", captures=captures, results=results)
    found = page_by_id(bench.folder, page)
    if already := kept.kept_page(found, collection=bench.folder):
        return RedirectResponse(f"/inks/captures/{already.number}")
    return render(request, "inks/page.html", page=found, number=page)


@pages.get("/new")
def bring(request: Request) -> HTMLResponse:
    return render(request, "inks/new.html")


@pages.get("/captures/{number}")
def capture(number: int, request: Request, bench: BenchGiven) -> HTMLResponse:
    one = kept.kept_capture(number, collection=bench.folder)
    return render(
        request,
        "inks/capture.html",
        kept=one,
        summary=asdict(CaptureSummary.of(one)),
        causes=[reworded(failure.cause) for failure in one.outline.failures],
        results=[
            entry for entry in ink_results(collection=bench.folder) if one.capture.name in entry.captures
        ],
    )


@api.get("")
def list_captures(bench: BenchGiven) -> list[CaptureSummary]:
    """List the captures that have been brought, each with its bands and regions."""
    return [CaptureSummary.of(one) for one in kept.kept_captures(collection=bench.folder)]


@api.delete("/{number}")
def remove_capture(number: int, bench: BenchGiven) -> None:
    """Forget a capture and its regions. Its files, and the results about it, stay."""
    kept.remove_capture(number, collection=bench.folder)


@api.get("/{number}/picture", response_class=Response)
def read_capture_picture(number: int, bench: BenchGiven) -> Response:
    """Give the collection's reduced copy of a capture, a JPEG."""
    return jpeg_response(kept.capture_picture(number, collection=bench.folder))


@api.get("/{number}/bands/{band}")
def open_band(number: int, band: int, bench: BenchGiven) -> ScanState:
    """Make the tiles of a band ready, or say why its files are out of reach. Bands count from 1."""
    try:
        zoomable_band(number, band, collection=bench.folder)
    except InputError as error:
        return ScanState(reworded(str(error)))
    return ScanState("")


@api.get("/{number}/bands/{band}/{halvings}/{column}/{row}", response_class=Response)
def read_band_tile(
    number: int, band: int, halvings: int, column: int, row: int, bench: BenchGiven
) -> Response:
    """Give a tile of a registered band or of false colour. Band 0 is the reduced copy."""
    folder = bench.folder
    picture = (
        zoomable_band(number, band, collection=folder) if band else zoomable_copy(number, collection=folder)
    )
    return tile_response(picture, halvings, column, row)


@api.post("/{number}/regions")
def draw_region(number: int, given: Drawing, bench: BenchGiven) -> DrawnRegion:
    """Keep a region, in the pixels of the capture's first band."""
    return kept.draw_region(number, given.box, given.name, collection=bench.folder)


@api.put("/{number}/regions/{region}")
def change_region(number: int, region: int, given: Drawing, bench: BenchGiven) -> DrawnRegion:
    """Give a region another box or name. Results keep the regions that they were measured on."""
    return kept.draw_region(number, given.box, given.name, region=region, collection=bench.folder)


@api.delete("/{number}/regions/{region}")
def erase_region(number: int, region: int, bench: BenchGiven) -> None:
    """Delete a region."""
    kept.erase_region(number, region, collection=bench.folder)
