"""Show ink results, whether the workbench or a command asked for them, and hand out their files."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
from fastapi import APIRouter, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import HTMLResponse, JSONResponse

from oakgall.collection.ink_listing import ResultEntry
from oakgall.curation.report.inks import lay_out_inks
from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.inks.compare import InkComparison
from oakgall.inks.infrared import InkTyping
from oakgall.inks.leaves import ink_result, ink_results, kept_captures, remove_result
from oakgall.inks.maps import colour_of, coloured_strokes
from oakgall.inks.results import InkResult
from oakgall.inks.survey.result import InkSurvey
from oakgall.reports.figures import ENDINGS, save_figure
from oakgall.reports.tables import save_csv
from oakgall.sources.captures import CapturePicture
from oakgall.vision.ink_verdicts import Unit
from oakgall.workbench.responses import BenchGiven, figure_response, jpeg_response, name_group, render

pages = APIRouter(prefix="/inks/results")
api = APIRouter(prefix="/inks/results", tags=["Inks"])


@dataclass(frozen=True, slots=True)
class _Outlined:
    """What is outlined on a leaf: a region, or a passage of a group."""

    capture: str
    box: Box
    label: str
    group: int | None = None
    colour: str | None = None
    usual: bool = False  # of its leaf's main group


@pages.get("/{key}")
def result(key: str, request: Request, bench: BenchGiven) -> HTMLResponse:
    found = ink_result(key, collection=bench.folder)
    kept = {
        (leaf.capture.name, leaf.capture.bands): leaf.number
        for leaf in kept_captures(collection=bench.folder)
    }
    leaves = [
        {"name": picture.name, "width": picture.width, "kept": kept.get((picture.name, picture.bands))}
        for picture in found.captures
    ]
    return render(
        request,
        f"inks/{found.KIND}.html",
        key=key,
        result=found,
        entry=next(entry for entry in ink_results(collection=bench.folder) if entry.key == key),
        layout=lay_out_inks(found) if isinstance(found, InkComparison) else None,
        shown=jsonable_encoder({"key": key, "leaves": leaves, "marks": _outlined(found)}),
        files=result_files(found),
        colour_of=colour_of,
    )


def _outlined(found: InkResult) -> list[_Outlined]:
    if isinstance(found, InkSurvey):
        grouped = ((passage, passage.group) for passage in found.passages if passage.group)
        main = {leaf.capture: leaf.main_group for leaf in found.maps}
        return [
            _Outlined(
                passage.capture,
                passage.box,
                str(group),
                group,
                colour_of(group),
                group == main[passage.capture] and not found.like,
            )
            for passage, group in grouped
        ]
    if not isinstance(found, InkComparison | InkTyping) or getattr(found, "by", None) is Unit.CAPTURE:
        return []
    return [
        _Outlined(region.capture, region.box, region.name + (" (a polygon within)" if region.polygon else ""))
        for region in found.regions
    ]


@api.get("")
def list_results(bench: BenchGiven) -> list[ResultEntry]:
    """List the ink results, newest first."""
    return ink_results(collection=bench.folder)


@api.get("/{key}")
def read_result(key: str, bench: BenchGiven) -> JSONResponse:
    """Give a result with the fields of InkComparison, InkSurvey or InkTyping. Its pictures are null."""
    found = ink_result(key, collection=bench.folder)
    # JSON has no infinity, which ends an open range of wavelengths.
    as_null = {bytes: lambda _: None, float: lambda number: number if math.isfinite(number) else None}
    return JSONResponse(jsonable_encoder(found, custom_encoder=as_null))


@api.delete("/{key}")
def delete_result(key: str, bench: BenchGiven) -> None:
    """Remove a result from the collection, and so from the report."""
    remove_result(key, collection=bench.folder)


@api.get("/{key}/files/{name}", response_class=Response)
def read_result_file(key: str, name: str, bench: BenchGiven) -> Response:
    """Give a figure (`map`, `curves`, `measured`) as .png, .svg or .pdf, or a table as .csv."""
    found = ink_result(key, collection=bench.folder)
    if name not in (names := result_files(found)):
        raise UsageError(f"This result has no {name}. It has: {', '.join(names)}.")
    about = name_group([capture.name for capture in found.captures])
    return figure_response(bench, about, name, partial(_write_file, found, Path(name).stem))


@api.get("/{key}/leaves/{leaf}/photograph", response_class=Response)
def read_leaf(key: str, leaf: int, bench: BenchGiven) -> Response:
    """Give the reduced picture of a result's capture. They count from 1."""
    return jpeg_response(leaf_of(ink_result(key, collection=bench.folder), leaf).jpeg)


@api.get("/{key}/leaves/{leaf}/map", response_class=Response)
def read_leaf_map(key: str, leaf: int, bench: BenchGiven) -> Response:
    """Give a leaf with the strokes that were measured, coloured by group: a PNG."""
    return Response(leaf_map(ink_result(key, collection=bench.folder), leaf), media_type="image/png")


def result_files(result: InkResult) -> list[str]:
    """Name the files that can be made of a result."""
    figures = [f"{name}{ending}" for name in result.figures() for ending in ENDINGS]
    return [*figures, *(f"{name}.csv" for name, table in result.tables().items() if table.rows)]


def _write_file(result: InkResult, name: str, path: Path) -> None:
    if path.suffix == ".csv":
        save_csv(*result.tables()[name], path)
    else:
        save_figure(result.figures()[name](), path)


def leaf_of(result: InkResult, leaf: int) -> CapturePicture:
    """Return one of a result's captures, counted from 1."""
    if not 1 <= leaf <= len(result.captures):
        raise UsageError(f"This result has no leaf {leaf}.")
    return result.captures[leaf - 1]


def leaf_map(result: InkResult, leaf: int) -> bytes:
    """Return a PNG of a leaf with the strokes that were measured, coloured by group."""
    picture = leaf_of(result, leaf)
    if not result.measured:
        raise UsageError("This result does not keep what it measured. Ask its question again.")
    image = coloured_strokes(result.measured[leaf - 1], picture)
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
