"""Show ink results, whether the workbench or a command asked for them, and hand out their files."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import HTMLResponse, JSONResponse

from oakgall.geometry import Box
from oakgall.records.ink_types import InkTyping
from oakgall.records.inks import InkComparison, Unit
from oakgall.records.kept_captures import ResultEntry
from oakgall.records.survey import InkSurvey
from oakgall.reports.layouts.ink_drawings import colour_of
from oakgall.reports.layouts.inks import lay_out_inks
from oakgall.workbench.downloads import download, drawing
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workbench.tiles import jpeg_response
from oakgall.workflows.inks.for_workbench.downloads import leaf_map, leaf_of, result_file, result_files
from oakgall.workflows.inks.for_workbench.kept import kept_captures
from oakgall.workflows.inks.for_workbench.questions import InkResult, ink_result, ink_results, remove_result

pages = APIRouter(prefix="/inks/results")
api = APIRouter(prefix="/inks/results", tags=["Inks"])


@dataclass(frozen=True, slots=True)
class _Mark:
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
        (one.capture.name, one.capture.bands): one.number for one in kept_captures(collection=bench.folder)
    }
    leaves = [
        {"name": one.name, "width": one.width, "kept": kept.get((one.name, one.bands))}
        for one in found.captures
    ]
    template = {InkSurvey: "survey", InkTyping: "type", InkComparison: "comparison"}[type(found)]
    return render(
        request,
        f"inks/{template}.html",
        key=key,
        result=found,
        layout=lay_out_inks(found) if isinstance(found, InkComparison) else None,
        shown=jsonable_encoder({"key": key, "leaves": leaves, "marks": _marks(found)}),
        files=result_files(found),
        colour_of=colour_of,
    )


def _marks(found: InkResult) -> list[_Mark]:
    if isinstance(found, InkSurvey):
        grouped = ((one, one.group) for one in found.passages if one.group)
        main = {one.capture: one.main_group for one in found.maps}
        return [
            _Mark(one.capture, one.box, str(group), group, colour_of(group), group == main[one.capture])
            for one, group in grouped
        ]
    if isinstance(found, InkComparison) and found.by is Unit.CAPTURE:
        return []
    return [
        _Mark(one.capture, one.box, one.name + (" (a polygon within)" if one.polygon else ""))
        for one in found.regions
    ]


@api.get("")
def list_results(bench: BenchGiven) -> list[ResultEntry]:
    """List the ink results, newest first."""
    return ink_results(collection=bench.folder)


@api.get("/{key}")
def read_result(key: str, bench: BenchGiven) -> JSONResponse:
    """Give a result with the fields of InkComparison, InkSurvey or InkTyping. Its pictures are null."""
    found = ink_result(key, collection=bench.folder)
    return JSONResponse(jsonable_encoder(found, custom_encoder={bytes: lambda _: None}))


@api.delete("/{key}")
def delete_result(key: str, bench: BenchGiven) -> None:
    """Remove a result from the collection, and so from the report."""
    remove_result(key, collection=bench.folder)


@api.get("/{key}/files/{name}", response_class=Response)
def read_result_file(key: str, name: str, bench: BenchGiven) -> Response:
    """Give `map` or `curves` as .png, .svg or .pdf; `verdicts`, `passages`, `regions`, `curves` as .csv."""
    found = ink_result(key, collection=bench.folder)
    with drawing:
        return download(f"inks-{name}", result_file(found, name))


@api.get("/{key}/leaves/{leaf}/photograph", response_class=Response)
def read_leaf(key: str, leaf: int, bench: BenchGiven) -> Response:
    """Give the reduced picture of a result's capture. They count from 1."""
    return jpeg_response(leaf_of(ink_result(key, collection=bench.folder), leaf).jpeg)


@api.get("/{key}/leaves/{leaf}/map", response_class=Response)
def read_leaf_map(key: str, leaf: int, bench: BenchGiven) -> Response:
    """Give a surveyed leaf with its strokes coloured by group, a PNG."""
    return Response(leaf_map(ink_result(key, collection=bench.folder), leaf), media_type="image/png")
