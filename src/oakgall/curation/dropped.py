"""Pictures that were dropped to search for or compare. The cache keeps the latest, so that bookmarks work."""

import hashlib
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from oakgall.collection import Collection
from oakgall.errors import Failure, InputError, UsageError
from oakgall.ornaments.queries import query_from_image
from oakgall.parallel import start_workers
from oakgall.parallel.worker import time_limit
from oakgall.sources.images.reading import count_frames

DROPPED = "dropped"  # within the cache
KEPT_BYTES = 2**30
KEY = "[0-9a-f]{20}"
_changing = threading.Lock()


@dataclass(frozen=True, slots=True)
class Dropped:
    path: Path
    name: str  # as the user knows it


def keep_dropped(folder: Path, name: str, content: bytes) -> str:
    """Return the key under which a picture is kept, once it has proved readable."""
    key = _key(name.encode(), content)
    place = Collection(folder).cache / DROPPED / key
    with _changing:
        if not is_as_dropped(place):
            place.mkdir(parents=True, exist_ok=True)
            (place / "picture").write_bytes(content)
        (place / "name").write_bytes(name.encode())  # its time of change says which are the latest
        try:
            _check(folder, key)
        except (InputError, UsageError):
            shutil.rmtree(place)
            raise
        _forget_oldest(Collection(folder).cache / DROPPED)
    return key


@contextmanager
def open_dropped(folder: Path, key: str) -> Iterator[Dropped]:
    """Give the file. An error about it has the user's name for it."""
    place = Collection(folder).cache / DROPPED / key
    if not is_as_dropped(place):
        raise UsageError("That picture is no longer kept. Drop it again.")
    dropped = Dropped(place / "picture", (place / "name").read_text("utf-8"))
    try:
        yield dropped
    except (InputError, UsageError) as error:
        raise type(error)(str(error).replace(str(dropped.path), dropped.name)) from error


def is_as_dropped(place: Path) -> bool:
    """Tell whether a kept picture is there, and still what its key was made from."""
    with suppress(OSError):
        return _key((place / "name").read_bytes(), (place / "picture").read_bytes()) == place.name
    return False


def _key(name: bytes, content: bytes) -> str:
    return hashlib.sha256(name + hashlib.sha256(content).digest()).hexdigest()[:20]


def _check(folder: Path, key: str) -> None:
    """Read it first in a worker, so that a decoder that crashes or hangs does not take the server along."""
    with open_dropped(folder, key) as dropped, start_workers(1) as workers:
        if failure := next(workers.attempt(_read, [dropped])):
            raise InputError(Failure.of(str(dropped.path), failure).cause)


@time_limit()
def _read(dropped: Dropped) -> None:
    if (pages := count_frames(dropped.path)) > 1:
        raise UsageError(f"{dropped.name} has {pages} pages. Add it as a book, or drop a picture of one.")
    query_from_image(dropped.path)


def _forget_oldest(kept: Path) -> None:
    total = 0
    for name in sorted(kept.glob("*/name"), key=lambda path: -path.stat().st_mtime_ns):
        total += sum(path.stat().st_size for path in name.parent.iterdir())
        if total > KEPT_BYTES:
            shutil.rmtree(name.parent, ignore_errors=True)
