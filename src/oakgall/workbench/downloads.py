"""Answer with a small file to save, such as a figure that a workflow draws."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias

from fastapi import Response

from oakgall.workbench.rendering import Bench

FigureFormat: TypeAlias = Literal["png", "svg", "pdf"]

_TYPES = {
    ".csv": "text/csv",
    ".jsonl": "application/jsonl",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
drawing = threading.RLock()  # Matplotlib's fonts and caches are shared between threads, and not guarded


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
