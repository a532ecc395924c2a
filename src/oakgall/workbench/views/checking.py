"""Verify and repair the collection, as a job."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.records.checks import Part, State
from oakgall.workbench.jobs import Job
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workflows.progress import Progress

pages = APIRouter()
api = APIRouter(tags=["Books"])


@api.post("/check")
def start_check(bench: BenchGiven, rebuild: Annotated[bool, Body(embed=True)] = False) -> Job:
    """Verify the collection and repair what can be derived again. `rebuild` replaces a damaged database."""

    def work(progress: Progress) -> dict[str, object]:
        checked = oakgall.check(collection=bench.folder, rebuild=rebuild, progress=progress)
        wrong = {one.part for one in checked.observations if one.state is State.WRONG}
        return {
            "observations": checked.observations,
            "is_sound": checked.is_sound,
            "needs_rebuilding": Part.DATABASE in wrong and not rebuild,
        }

    return bench.jobs.start("check", "Checking the collection", work)


@pages.get("/check")
def show_check(request: Request, bench: BenchGiven) -> HTMLResponse:
    last = bench.jobs.latest("check")
    return render(request, "check.html", checked=last and last.result)
