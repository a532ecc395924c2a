"""Settle undecided pairs, and look over, undo and exchange what has been decided."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from oakgall.errors import InputError
from oakgall.records.decisions import Contradiction, Decision
from oakgall.workbench.downloads import written
from oakgall.workbench.rendering import Bench, BenchGiven, render
from oakgall.workbench.wording import reworded
from oakgall.workflows.decide.exchange import export_decisions, import_decisions
from oakgall.workflows.decide.log import contradictions, decisions, latest_decisions
from oakgall.workflows.review import Queue, review_queue

pages, api = APIRouter(), APIRouter(tags=["Decisions"])

PER_PAGE = 100  # decisions, or pairs


@dataclass(frozen=True, slots=True)
class TakenIn:
    taken: int
    known: int  # were here already
    left_out: list[str]  # each with its cause


@pages.get("/review")
def review_page(request: Request) -> Response:
    return render(request, "match/review.html")


@pages.get("/review/decisions")
def decisions_page(
    request: Request, bench: BenchGiven, page: Annotated[int, Query(ge=1, le=10**9)] = 1
) -> Response:
    log = latest_decisions(bench.folder, PER_PAGE + 1, (page - 1) * PER_PAGE)
    clashes = list_contradictions(bench)
    return render(
        request,
        "match/decisions.html",
        log=log[:PER_PAGE],
        page=page,
        has_older=len(log) > PER_PAGE,
        clashes=clashes,
        overruled={one.overruled.number for one in clashes},
    )


@api.get("/review")
def list_open_pairs(bench: BenchGiven, limit: Annotated[int, Query(ge=1)] = PER_PAGE) -> Queue:
    """List the pairs that may be one block and that nobody has decided, the most useful first."""
    return review_queue(bench.folder, limit)


@api.get("/decisions")
def list_decisions(bench: BenchGiven) -> list[Decision]:
    """List every decision by number, including those that were undone."""
    return decisions(collection=bench.folder)


@api.get("/decisions/contradictions")
def list_contradictions(bench: BenchGiven) -> list[Contradiction]:
    """List the standing decisions that later ones overrule."""
    return contradictions(collection=bench.folder)


@api.get("/decisions/export", response_class=Response)
def export_log(bench: BenchGiven) -> Response:
    """Give the decisions as a file, for a colleague who has the same scans."""
    return written(bench, "decisions.jsonl", lambda path: export_decisions(path, collection=bench.folder))


@api.post("/decisions/import")
async def import_log(request: Request, bench: BenchGiven) -> TakenIn:
    """Take in the decisions of the exported file that is the request's body."""
    return await run_in_threadpool(_take_in, bench, await request.body())


def _take_in(bench: Bench, content: bytes) -> TakenIn:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        path = Path(scratch, "decisions.jsonl")
        path.write_bytes(content)
        try:
            done = import_decisions(path, collection=bench.folder)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "That")) from error
    causes = [reworded(one.cause).replace(str(path), "the file") for one in done.failures]
    return TakenIn(len(done.taken), done.known, causes)
