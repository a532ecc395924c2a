"""What every route is handed, and how it answers: with a page, a picture or a file to save."""

import re
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Annotated, Any
from urllib.parse import urlencode
from uuid import uuid4

from fastapi import Depends, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from starlette.background import BackgroundTask

from oakgall.collection import Collection
from oakgall.collection.decisions import in_words
from oakgall.ornaments.wear.result import BookWear, Wear
from oakgall.reports.wording import count_of
from oakgall.workbench.jobs import Jobs

WEAR_KEPT = 2  # findings, for their figures. Each holds 200 kB of every impression


def book_address(name: str) -> str:
    return f"/books/view?{urlencode({'book': name})}"


templates = Environment(
    loader=ChoiceLoader(
        [PackageLoader("oakgall.workbench"), PrefixLoader({"reports": PackageLoader("oakgall.reports")})]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(counted=count_of, in_words=in_words, file_name=lambda path: PurePath(path).name)
templates.filters.update(book_address=book_address)


MAX_FILE_NAME = 120  # characters
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x20\x7f<>:"/\\|?*]+')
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


def name_group(names: Sequence[str]) -> str:
    return f"{names[0]} and {len(names) - 1} more" if names[1:] else names[0]


def file_name(about: str, kind: str) -> str:
    """Return the name of a download, such as `Hours 1532 wear.pdf`."""
    return f"{_NOT_IN_FILE_NAMES.sub(' ', about)[:MAX_FILE_NAME].strip('. ')} {kind}".strip()


def written(
    bench: Bench, about: str, kind: str, write: Callable[[Path], object], *, inline: bool = False
) -> FileResponse:
    """Answer with a file that is written for this request and deleted after it. Its `kind` has its ending."""
    with ExitStack() as scratch:
        path = Path(scratch.enter_context(tempfile.TemporaryDirectory(dir=bench.scratch)), kind)
        write(path)
        return FileResponse(
            path,
            headers={"Cache-Control": "no-store"},
            background=BackgroundTask(scratch.pop_all().close),
            filename=file_name(about, kind),
            content_disposition_type="inline" if inline else "attachment",
        )


def figure_response(bench: Bench, about: str, kind: str, draw: Callable[[Path], object]) -> FileResponse:
    with drawing:
        return written(bench, about, kind, draw)


def jpeg_response(jpeg: bytes) -> Response:
    """A box can be moved and a scan replaced, so the browser must always ask again."""
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-cache"})
