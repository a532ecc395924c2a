"""Add books, as a job."""

from dataclasses import asdict, dataclass, field, replace

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from oakgall.errors import CollectionError
from oakgall.workbench.jobs import Job
from oakgall.workbench.rendering import BenchGiven, render
from oakgall.workbench.wording import reworded
from oakgall.workflows.add.run import add
from oakgall.workflows.progress import Progress

pages = APIRouter()
api = APIRouter(tags=["Books"])


@dataclass(frozen=True, slots=True)
class Addition:
    """The arguments of `oakgall.add`."""

    sources: list[str] = field(default_factory=list)
    crops: bool = False
    zones: bool = False
    metadata: str | None = None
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
        failures = tuple(replace(one, cause=reworded(one.cause)) for one in added.failures)
        return asdict(replace(added, failures=failures))

    return bench.jobs.start("add", "Adding books", work)


@pages.get("/add")
def show_adding(request: Request, bench: BenchGiven) -> HTMLResponse:
    return render(request, "add/add.html", job=bench.jobs.latest("add"))
