"""Answer with a figure that a workflow draws into a file."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias

from fastapi import Response

from oakgall.workbench.rendering import Bench

FigureFormat: TypeAlias = Literal["png", "svg", "pdf"]

_TYPES = {".png": "image/png", ".svg": "image/svg+xml", ".pdf": "application/pdf"}
drawing = threading.RLock()  # Matplotlib's fonts and caches are shared between threads, and not guarded


def figure_response(bench: Bench, name: str, draw: Callable[[Path], object]) -> Response:
    """The name is the download's. It is ours, never a user's."""
    with drawing, tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        draw(path := Path(scratch, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-cache"}
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix], headers=headers)
