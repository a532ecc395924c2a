"""Reports, figures and exports, as files to show or to save."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Query
from fastapi.responses import FileResponse, Response

import oakgall
from oakgall.curation.export import Form
from oakgall.errors import UsageError
from oakgall.progress import Progress
from oakgall.reports.figures import FigureFormat, save_plot
from oakgall.workbench.jobs import Job, JobState
from oakgall.workbench.responses import BenchGiven, figure_response, file_name, name_group, written
from oakgall.workbench.views.answers import BlockNumber, Books, find_wear
from oakgall.workbench.views.jobs import read_job

api = APIRouter(prefix="/documents", tags=["Answers"])


@api.get("/report")
def report(bench: BenchGiven, printer: str | None = None) -> FileResponse:
    """Give the collection's report or, for a printer, the catalogue of that printer's blocks."""
    about, kind = (printer, "catalogue.html") if printer else (bench.folder.name, "report.html")
    write = partial(oakgall.report, collection=bench.folder, printer=printer)
    return written(bench, about, kind, write, inline=True)


@api.get("/dossier")
def dossier(bench: BenchGiven, book: Books) -> FileResponse:
    """Give the pictured evidence for a book's printer, or for that of several as one, as one HTML file."""
    return written(
        bench,
        name_group(book),
        "dossier.html",
        lambda path: oakgall.attribute(book, collection=bench.folder, dossier=path),
        inline=True,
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
    return figure_response(
        bench, f"block {block}" if block else book or "", f"wear.{ending}", partial(save_plot, found)
    )


@api.get("/setting.{ending}")
def setting_figure(bench: BenchGiven, ending: FigureFormat, a: str, b: str) -> Response:
    """Lay a page of book `a` on the page of book `b` that is from the same setting of type."""
    return figure_response(
        bench,
        f"{a} and {b}",
        f"setting.{ending}",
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
            "name": file_name(printer or bench.folder.name, f"{form}{file.suffix}"),
            "failures": [failure.cause for failure in done.failures],
            "remarks": done.remarks,
        }

    return bench.jobs.start("export", f"Export {form}", export)


@api.get("/exports/{number}")
def finished_export(bench: BenchGiven, number: int) -> FileResponse:
    """Give the file that an export job made."""
    job = read_job(number, bench)
    if job.kind != "export" or job.state is not JobState.DONE:
        raise HTTPException(404, "That job is no finished export.")
    file = bench.scratch / job.result["file"]
    return FileResponse(file, filename=job.result["name"])
