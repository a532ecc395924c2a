"""One long job changes a collection at a time. Reading needs no lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from oakgall.errors import CollectionError


@contextmanager
def sole_job(folder: Path) -> Iterator[None]:
    """Hold the collection. The system lets go of it if this program is killed."""
    lock = FileLock(folder / "job.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CollectionError(
            f"Another oakgall is adding to {folder}. Try again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()
