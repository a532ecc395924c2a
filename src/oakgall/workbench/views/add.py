"""Add books, and verify and repair the collection. Both are jobs."""

from dataclasses import asdict, dataclass, field
from typing import Annotated

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse

import oakgall
from oakgall.curation.add import add
from oakgall.curation.check import CheckedPart, CheckState
from oakgall.errors import CollectionError
from oakgall.progress import Progress
from oakgall.workbench.jobs import Job
from oakgall.workbench.responses import BenchGiven, render

pages = APIRouter()
api = APIRouter(tags=["Books"])


@dataclass(frozen=True, slots=True)
class Addition:
    """The arguments of `oakgall.add`."""

    sources: list[str] = field(default_factory=list)
    crops: bool = False
    zones: bool = False
    metadata: str | list[str] | None = None
    into: dict[str, str] = field(default_factory=dict)
    pace: float | None = None
    first: int | None = None
    refresh: bool = False


@api.post("/add")
def add_books(asked: Addition, bench: BenchGiven) -> Job:
    """Add `sources` (paths or IIIF addresses) and a `metadata` table. Its result lists failures."""
    if bench.jobs.is_running("add"):
        raise CollectionError("Books are being added already. Wait for them, or cancel that.")

    def work(progress: Progress) -> dict[str, object]:
        added = add(**asdict(asked), collection=bench.folder, progress=progress)
        return asdict(added) | {"remarks": added.remarks}

    return bench.jobs.start("add", "Adding books", work)


@pages.get("/add")
def show_adding(request: Request, bench: BenchGiven) -> HTMLResponse:
    return render(request, "add/add.html", job=bench.jobs.latest("add"))


@api.post("/check")
def start_check(bench: BenchGiven, rebuild: Annotated[bool, Body(embed=True)] = False) -> Job:
    """Verify the collection and repair what can be derived again. `rebuild` replaces a damaged database."""

    def work(progress: Progress) -> dict[str, object]:
        checked = oakgall.check(collection=bench.folder, rebuild=rebuild, progress=progress)
        wrong = {
            observation.part for observation in checked.observations if observation.state is CheckState.WRONG
        }
        return {
            "observations": checked.observations,
            "is_sound": checked.is_sound,
            "needs_rebuilding": CheckedPart.DATABASE in wrong and not rebuild,
        }

    return bench.jobs.start("check", "Checking the collection", work)


@pages.get("/check")
def show_check(request: Request, bench: BenchGiven) -> HTMLResponse:
    last = bench.jobs.latest("check")
    return render(request, "check.html", checked=last and last.ended_at and last.result, job=last)
