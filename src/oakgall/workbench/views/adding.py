"""Add books, as a job."""

from dataclasses import asdict, dataclass, field

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from oakgall.errors import CollectionError
from oakgall.workbench.jobs import Job
from oakgall.workbench.rendering import Bench, BenchGiven, render
from oakgall.workflows.add.run import add

pages = APIRouter()
api = APIRouter(tags=["Books"])


@dataclass(frozen=True, slots=True)
class Addition:
    """The arguments of `oakgall.add`."""

    sources: list[str] = field(default_factory=list)
    crops: bool = False
    zones: bool = False
    metadata: str | None = None
    first: int | None = None
    refresh: bool = False


@api.post("/add")
def add_books(asked: Addition, bench: BenchGiven) -> Job:
    """Add `sources` (paths or IIIF addresses) and a `metadata` table. Its result lists failures."""
    if (last := _last_job(bench)) and last.is_active:
        raise CollectionError("Books are being added already. Wait for them, or cancel that.")
    return bench.jobs.start(
        "add",
        "Adding books",
        lambda progress: asdict(add(**asdict(asked), collection=bench.folder, progress=progress)),
    )


@pages.get("/add")
def show_adding(request: Request, bench: BenchGiven) -> HTMLResponse:
    return render(request, "add/add.html", job=_last_job(bench))


def _last_job(bench: Bench) -> Job | None:
    return next((job for job in reversed(list(bench.jobs.all.values())) if job.kind == "add"), None)
