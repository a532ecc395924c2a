"""One long job changes a collection at a time. Reading needs no lock.

A job that is still reading pages lets boxes be changed, and matches their pictures with its own. Only while
it matches must the pictures stay as they are. The system lets go of both locks if the program is killed.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from oakgall.errors import CollectionError

JOB, PICTURES = "job.lock", "pictures.lock"
PATIENCE = 5  # seconds, which is enough for another box to be matched


@contextmanager
def sole_job(folder: Path) -> Iterator[Callable[[], object]]:
    """Hold the collection. Call what this gives before matching: it holds the pictures from then on."""
    # The pictures are let go last, so that no box is left to a job that has done its matching.
    with ExitStack() as pictures, ExitStack() as job:
        if not _take(job, folder / JOB, 0):
            raise CollectionError(f"Another oakgall is adding to {folder}. Try again when it has finished.")
        yield lambda: _take(pictures, folder / PICTURES, -1)


@contextmanager
def changing_boxes(folder: Path) -> Iterator[bool]:
    """Hold the pictures. Tell whether the caller is to match them, since no job is running that will."""
    with ExitStack() as held:
        if not _take(held, folder / PICTURES, PATIENCE):
            raise CollectionError("New ornaments are being matched. Change the box when that has finished.")
        yield _take(held, folder / JOB, 0)


def _take(held: ExitStack, path: Path, patience: float) -> bool:
    try:
        held.enter_context(FileLock(path, timeout=patience))
    except Timeout:
        return False
    return True
