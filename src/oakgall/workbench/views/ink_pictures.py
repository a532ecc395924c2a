"""Pictures that are made of a leaf: each ink alone, and the components that bring out faded writing."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from oakgall.inks import leaves
from oakgall.progress import Progress
from oakgall.reports.thumbnails import grey_jpeg
from oakgall.sources.images.reading import read_grey
from oakgall.workbench.jobs import Job
from oakgall.workbench.responses import Bench, BenchGiven, file_name, jpeg_response, render
from oakgall.workbench.views.ink_captures import start_in_turn
from oakgall.workbench.views.jobs import read_job

pages = APIRouter(prefix="/inks")
api = APIRouter(prefix="/inks", tags=["Inks"])

SHOWN_SIZE = 1400  # px, as the square root of the area


@api.post("/captures/{number}/separation")
def separate(number: int, bench: BenchGiven, by_regions: Annotated[bool, Body(embed=True)] = False) -> Job:
    """Picture each ink alone: the survey's groups or, with `by_regions`, the regions' inks."""
    return _make(
        bench,
        number,
        "Each ink alone",
        lambda folder: leaves.picture_inks(number, folder, by_regions=by_regions, collection=bench.folder),
    )


@api.post("/captures/{number}/components")
def components(number: int, region: Annotated[str, Body(embed=True)], bench: BenchGiven) -> Job:
    """Picture the principal and independent components of the bands, fitted on a `region`, by its name."""
    return _make(
        bench,
        number,
        "Components",
        lambda folder: leaves.picture_components(number, region, folder, collection=bench.folder),
    )


@pages.get("/pictures/{job}")
def pictures_page(job: int, request: Request, bench: BenchGiven) -> HTMLResponse:
    made = _made(job, bench)
    leaf = leaves.kept_capture(made["capture"], collection=bench.folder)
    return render(request, "inks/pictures.html", job=job, made=made, kept=leaf)


@api.get("/pictures/{job}/{name}", response_class=Response)
def read_picture(job: int, name: str, bench: BenchGiven, reduced: bool = False) -> Response:
    """Give one of the `files` in such a job's result, or a `reduced` JPEG of it."""
    if name not in (made := _made(job, bench))["files"]:
        raise HTTPException(404, "That job made no such picture.")
    file = bench.scratch / made["folder"] / name
    if reduced:
        return jpeg_response(grey_jpeg(read_grey(file, at_least=SHOWN_SIZE).pixels))
    leaf = leaves.kept_capture(made["capture"], collection=bench.folder).capture.name
    return FileResponse(file, filename=name if leaf in name else file_name(leaf, name))


def _make(bench: Bench, capture: int, title: str, write: Callable[[Path], list[Path]]) -> Job:
    def work(_: Progress) -> dict[str, Any]:
        folder = Path(tempfile.mkdtemp(dir=bench.scratch))
        return {
            "title": title,
            "capture": capture,
            "folder": folder.name,
            "files": [file.name for file in write(folder)],
        }

    return start_in_turn(bench, "Making pictures", work)


def _made(job: int, bench: Bench) -> Mapping[str, Any]:
    if "files" not in (made := read_job(job, bench).result or {}):
        raise HTTPException(404, "Those pictures are gone. Make them again from their leaf.")
    return made
