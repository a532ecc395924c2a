"""What every route is handed, and how it answers: with a page, a picture or a file to save."""

import tempfile
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias
from urllib.parse import urlencode
from uuid import uuid4

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from oakgall.collection import Collection
from oakgall.collection.decisions import in_words
from oakgall.ornaments.wear.result import BookWear, Wear
from oakgall.reports.wording import count_of
from oakgall.workbench.jobs import Jobs

WEAR_KEPT = 2  # findings, for their figures. Each holds 200 kB of every impression

templates = Environment(
    loader=ChoiceLoader(
        [PackageLoader("oakgall.workbench"), PrefixLoader({"reports": PackageLoader("oakgall.reports")})]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(counted=count_of, in_words=in_words)
templates.filters.update(book_address=lambda name: f"/books/view?{urlencode({'book': name})}")

FigureFormat: TypeAlias = Literal["png", "svg", "pdf"]

_TYPES = {
    ".csv": "text/csv",
    ".jsonl": "application/jsonl",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
drawing = threading.RLock()  # Matplotlib's fonts and caches are shared between threads, and not guarded


@dataclass(frozen=True, slots=True)
class Bench:
    """One run of the workbench."""

    folder: Path  # the collection
    scratch: Path  # private, and deleted when the workbench stops
    jobs: Jobs = field(default_factory=Jobs)
    _wear: deque[tuple[str, Wear | BookWear]] = field(default_factory=lambda: deque(maxlen=WEAR_KEPT))

    def reading(self) -> AbstractContextManager[Collection]:
        return Collection(self.folder).reading()

    def keep_wear(self, found: Wear | BookWear) -> str:
        """Return a key by which a page's pictures can show its own finding, with no second examination."""
        self._wear.append((key := uuid4().hex, found))
        return key

    def kept_wear(self, key: str) -> Wear | BookWear | None:
        return dict(self._wear.copy()).get(key)


def _bench(request: Request) -> Bench:
    return request.app.state.bench


BenchGiven = Annotated[Bench, Depends(_bench)]


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    page = templates.get_template(template).render(request=request, bench=_bench(request), **values)
    return HTMLResponse(page, status, headers={"Cache-Control": "no-store"})


def download(name: str, content: bytes) -> Response:
    """The name is ours, never a user's."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-cache"}
    return Response(content, media_type=_TYPES[Path(name).suffix], headers=headers)


def written(bench: Bench, name: str, write: Callable[[Path], object]) -> Response:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        path = Path(scratch, name)
        write(path)
        return download(name, path.read_bytes())


def figure_response(bench: Bench, name: str, draw: Callable[[Path], object]) -> Response:
    with drawing:
        return written(bench, name, draw)


def jpeg_response(jpeg: bytes) -> Response:
    """A box can be moved and a scan replaced, so the browser must always ask again."""
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-cache"})
