"""Take in dropped files, and list folders for the picker."""

from dataclasses import dataclass

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from oakgall.workbench.rendering import BenchGiven
from oakgall.workflows.add.places import FolderListing, list_folder
from oakgall.workflows.add.uploads import batch_folder, receiving, start_batch

api = APIRouter(tags=["Files"])


@dataclass(frozen=True, slots=True)
class Upload:
    batch: int
    path: str  # on this machine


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
