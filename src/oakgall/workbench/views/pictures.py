"""Impressions' pictures, and pages' tiles."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from oakgall.errors import InputError
from oakgall.workbench.asking import Number
from oakgall.workbench.rendering import BenchGiven
from oakgall.workbench.tiles import jpeg_response, tile_response
from oakgall.workbench.wording import reworded
from oakgall.workflows.pictures.showing import impression_picture, page_thumbnail, zoomable_page

api = APIRouter(tags=["Pictures"])


@dataclass(frozen=True, slots=True)
class ScanState:
    problem: str  # why the scan cannot be shown, or empty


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
        return ScanState(reworded(str(error)))
    return ScanState("")


@api.get("/pages/{number}/tiles/{halvings}/{column}/{row}", response_class=Response)
def read_tile(number: Number, halvings: int, column: int, row: int, bench: BenchGiven) -> Response:
    """Give a JPEG of 512 pixels each way, from the page halved so many times."""
    return tile_response(zoomable_page(bench.folder, number), halvings, column, row)
