"""What every route is handed, and how it answers with a page."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from oakgall.records.wear import BookWear, Wear
from oakgall.reports.decisions import in_words
from oakgall.reports.wording import count_of
from oakgall.workbench.jobs import Jobs
from oakgall.workbench.wording import reworded

WEAR_KEPT = 2  # findings, for their figures. Each holds 65 kB of every impression

templates = Environment(
    loader=ChoiceLoader(
        [PackageLoader("oakgall.workbench"), PrefixLoader({"reports": PackageLoader("oakgall.reports")})]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(counted=count_of, in_words=in_words, reworded=reworded)
templates.filters.update(book_address=lambda name: f"/books/view?{urlencode({'book': name})}")


@dataclass(frozen=True, slots=True)
class Bench:
    """One run of the workbench."""

    folder: Path  # the collection
    scratch: Path  # private, and deleted when the workbench stops
    jobs: Jobs = field(default_factory=Jobs)
    shown_wear: deque[tuple[str, Wear | BookWear]] = field(default_factory=lambda: deque(maxlen=WEAR_KEPT))


def _bench(request: Request) -> Bench:
    return request.app.state.bench


BenchGiven = Annotated[Bench, Depends(_bench)]


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    page = templates.get_template(template).render(request=request, bench=_bench(request), **values)
    return HTMLResponse(page, status, headers={"Cache-Control": "no-store"})
