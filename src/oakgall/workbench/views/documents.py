"""Reports, figures and exports, as files to show or to save."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Query
from fastapi.responses import FileResponse, Response
from starlette.background import BackgroundTask

import oakgall
from oakgall.curation.export import Form
from oakgall.errors import UsageError
from oakgall.progress import Progress
from oakgall.reports.figures import save_plot
from oakgall.workbench.jobs import Job, JobState
from oakgall.workbench.responses import Bench, BenchGiven, FigureFormat, figure_response
from oakgall.workbench.views.answers import BlockNumber, find_wear
from oakgall.workbench.views.jobs import read_job

api = APIRouter(prefix="/documents", tags=["Answers"])


@api.get("/report")
def report(bench: BenchGiven, printer: str | None = None) -> FileResponse:
    """Give the collection's report or, for a printer, the catalogue of that printer's blocks."""
    name = "oakgall-catalogue.html" if printer else "oakgall-report.html"
    return _made(bench, name, lambda path: oakgall.report(path, collection=bench.folder, printer=printer))


@api.get("/dossier")
def dossier(bench: BenchGiven, book: str) -> FileResponse:
    """Give the pictured evidence for a book's printer, as one HTML file."""
    return _made(
        bench,
        "oakgall-dossier.html",
        lambda path: oakgall.attribute(book, collection=bench.folder, dossier=path),
    )


@api.get("/wear.{ending}")
def wear_figure(
    bench: BenchGiven,
    ending: FigureFormat,
    block: BlockNumber = None,
    book: str | None = None,
    shown: Annotated[str, Query(include_in_schema=False)] = "",
) -> Response:
    """Picture the marks behind a block's or a book's order."""
    found = bench.kept_wear(shown) or find_wear(bench.folder, block, book)
    return figure_response(bench, f"oakgall-wear.{ending}", partial(save_plot, found))


@api.get("/setting.{ending}")
def setting_figure(bench: BenchGiven, ending: FigureFormat, a: str, b: str) -> Response:
    """Lay a page of book `a` on the page of book `b` that is from the same setting of type."""
    return figure_response(
        bench,
        f"oakgall-setting.{ending}",
        lambda path: oakgall.editions(a, b, collection=bench.folder, figure=path),
    )


@api.post("/exports")
def start_export(
    bench: BenchGiven, form: Annotated[Form, Body(embed=True)], printer: Annotated[str | None, Body()] = None
) -> Job:
    """Start an export. When its job is done, the file is at /api/documents/exports/{number}."""

    def export(progress: Progress) -> dict[str, object]:
        folder = Path(tempfile.mkdtemp(dir=bench.scratch)) / f"oakgall-{form}"
        done = oakgall.export(
            folder, collection=bench.folder, only=[form], printer=printer, progress=progress
        )
        if not done.paths:
            raise UsageError("There are no annotations, because no impression comes from a IIIF canvas.")
        file = done.paths[0]
        if len(done.paths) > 1 or file.is_dir():
            file = Path(shutil.make_archive(str(folder), "zip", folder))
            shutil.rmtree(folder)
        return {
            "file": file.relative_to(bench.scratch).as_posix(),
            "failures": [failure.cause for failure in done.failures],
        }

    return bench.jobs.start("export", f"Export {form}", export)


@api.get("/exports/{number}")
def finished_export(bench: BenchGiven, number: int) -> FileResponse:
    """Give the file that an export job made."""
    job = read_job(number, bench)
    if job.kind != "export" or job.state is not JobState.DONE:
        raise HTTPException(404, "That job is no finished export.")
    file = bench.scratch / job.result["file"]
    return FileResponse(file, filename=file.name)


def _made(bench: Bench, name: str, write: Callable[[Path], object]) -> FileResponse:
    """Answer with a file that is written for this request and deleted after it."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    write(folder / name)
    return FileResponse(
        folder / name,
        headers={"Cache-Control": "no-store"},
        background=BackgroundTask(shutil.rmtree, folder),
        filename=name,
        content_disposition_type="inline",
    )
