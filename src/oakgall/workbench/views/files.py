"""Take in dropped files, and list this machine's folders for the picker."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from oakgall.collection.uploads import batch_folder, receiving, start_batch
from oakgall.errors import InputError
from oakgall.sources.folders import natural_key
from oakgall.workbench.responses import BenchGiven

MAX_NAMES = 2000  # of folders, and of files
_UNDECODED = re.compile("[\ud800-\udfff]")  # bytes that are no text, and that JSON cannot carry

api = APIRouter(tags=["Files"])


@dataclass(frozen=True, slots=True)
class Named:
    name: str
    path: str


@dataclass(frozen=True, slots=True)
class FolderListing:
    path: str
    above: tuple[Named, ...]  # from the root down to this folder
    folders: tuple[Named, ...]
    files: tuple[Named, ...]
    left_out: int


@dataclass(frozen=True, slots=True)
class Upload:
    batch: int
    path: str  # on this machine


def list_folder(path: str = "") -> FolderListing:
    """List a folder, by default the user's own, less what is hidden. No file is opened."""
    folder = Path(os.path.abspath(os.path.expanduser(path or "~")))  # noqa: PTH100, PTH111 (as find_books)
    try:
        with os.scandir(folder) as entries:
            shown = [
                entry
                for entry in entries
                if not entry.name.startswith(".") and not _UNDECODED.search(entry.name)
            ]
    except OSError as error:
        raise InputError(f"{folder} cannot be opened: {error.strerror}.") from error
    shown.sort(key=lambda entry: natural_key(Path(entry.name)))
    folders: list[Named] = []
    files: list[Named] = []
    for item in shown:
        (folders if os.path.isdir(item) else files).append(Named(item.name, item.path))  # noqa: PTH112 (never raises)
    above = tuple(Named(path.name or str(path), str(path)) for path in (*reversed(folder.parents), folder))
    left_out = sum(max(0, len(names) - MAX_NAMES) for names in (folders, files))
    return FolderListing(str(folder), above, tuple(folders[:MAX_NAMES]), tuple(files[:MAX_NAMES]), left_out)


@api.post("/uploads")
def start_upload(bench: BenchGiven) -> Upload:
    """Make a new folder within the collection, for files that belong together."""
    batch = start_batch(bench.folder)
    return Upload(batch, str(batch_folder(bench.folder, batch)))


@api.put("/uploads/{batch}")
async def upload_file(batch: int, name: str, request: Request, bench: BenchGiven) -> Upload:
    """Keep the request's body, of up to 4 GB, as a new file. Slashes in its name make folders."""
    size = int(request.headers.get("content-length", 0))
    try:
        with receiving(bench.folder, batch, name, size) as (path, file):
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off.") from None
    return Upload(batch, str(path))


@api.get("/folders")
def read_folder(path: str = "") -> FolderListing:
    """List the names in a folder of this machine, by default the user's own."""
    return list_folder(path)
