"""Search by a dropped picture, an impression, or a box on a page."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from starlette.concurrency import run_in_threadpool

import oakgall
from oakgall.collection.impressions import SAME_BOX_OVERLAP
from oakgall.curation.dropped import keep_dropped
from oakgall.curation.review import standings
from oakgall.geometry import Box
from oakgall.ornaments.queries import Match, QueryImage, best_grey, shown_of, shows_a_page
from oakgall.progress import Progress
from oakgall.reports.thumbnails import grey_jpeg
from oakgall.vision.lettrine import Method
from oakgall.workbench.jobs import Job
from oakgall.workbench.parameters import About, resolve, resolve_searched
from oakgall.workbench.responses import BenchGiven, jpeg_response, render

pages, api = APIRouter(), APIRouter(tags=["Search"])

TOP, MAX_TOP = 24, 1000  # results for each picture


@dataclass(frozen=True, slots=True)
class Result:
    match: Match
    shown: Box  # what the impression's picture shows of its page
    standing: str  # what the collection already holds about the two


@dataclass(frozen=True, slots=True)
class Searched:
    query: About
    results: list[Result]
    is_page: bool  # of text, which cannot be compared


@dataclass(frozen=True, slots=True)
class Kept:
    picture: str


@pages.get("/search")
def search_page(
    request: Request,
    bench: BenchGiven,
    picture: str = "",
    impression: str = "",
    page: str = "",
    box: str = "",
    every: bool = False,
    method: Method = Method.AUTO,
    top: Annotated[int, Query(ge=1, le=MAX_TOP)] = TOP,
) -> Response:
    if not (picture or impression or page):
        return render(request, "match/start.html")
    whole = impression or picture or f"page-{page}@{box}"
    asked = {"picture": f"{picture}@{box}" if picture and box else whole, "method": method, "top": top}
    return render(
        request,
        "match/search.html",
        about=About.of(whole, resolve(bench.folder, whole)),
        asked=asked | {"every": every},
        most=MAX_TOP,
    )


@api.post("/pictures")
async def drop_picture(
    name: Annotated[str, Query(min_length=1, max_length=255)], request: Request, bench: BenchGiven
) -> Kept:
    """Keep the request's body, a picture of up to 256 MB, to search for or compare. Give its reference."""
    return Kept(f"file-{await run_in_threadpool(keep_dropped, bench.folder, name, await request.body())}")


@api.get("/pictures/{picture}", response_class=Response)
def read_grey_picture(picture: str, bench: BenchGiven) -> Response:
    """Give a grey JPEG of an impression (`12`), `page-7@X,Y,W,H`, `file-KEY` or `file-KEY@X,Y,W,H`."""
    return jpeg_response(grey_jpeg(best_grey(resolve(bench.folder, picture))))


@api.post("/search")
def start_search(
    bench: BenchGiven,
    picture: Annotated[str, Body()],
    every: Annotated[bool, Body()] = False,
    method: Annotated[Method, Body()] = Method.AUTO,
    top: Annotated[int, Body(ge=1, le=MAX_TOP)] = TOP,
) -> Job:
    """Start a job that finds the `top` matches by a `method` for a `picture`, or `every` ornament on it."""

    def work(progress: Progress) -> dict[str, list[Searched]]:
        folder = bench.folder
        queries = resolve_searched(folder, picture, page=every)
        found = oakgall.search(queries.values(), collection=folder, top=top, method=method, progress=progress)
        return {
            "searches": [
                Searched(
                    About.of(reference, query),
                    list(_results(folder, query, found.matches)),
                    shows_a_page(query),
                )
                for reference, query in queries.items()
            ]
        }

    return bench.jobs.start("search", "Searching", work)


def _results(folder: Path, query: QueryImage, matches: Iterable[Match]) -> Iterator[Result]:
    held = standings(query.impression.id, collection=folder) if query.impression else {}
    for match in (match for match in matches if match.query_box == query.box):
        found = match.impression
        in_box = found.page == query.source and found.box.overlap(query.box) >= SAME_BOX_OVERLAP
        yield Result(
            match, shown_of(found), "This is the one in your box." if in_box else held.get(found.block, "")
        )
