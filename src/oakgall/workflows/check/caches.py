"""Clear away damaged caches, which are made again on use, and what killed runs have left behind."""

import re
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from oakgall.records.checks import Observation, Part, State
from oakgall.reports.wording import count_of
from oakgall.sources.iiif.downloads import ABANDONED, damaged_downloads
from oakgall.workflows.pictures.dropped import DROPPED, is_as_dropped
from oakgall.workflows.pictures.sight import WEB_CACHE

_TEMPORARY = re.compile(r"[0-9a-f]{32}\.(part|npz)(-wal|-shm|-journal)?")


def check_caches(folder: Path) -> Iterator[Observation]:
    cache = folder / "cache"
    strays = [path for path in (*folder.iterdir(), *cache.rglob("*")) if _is_abandoned(path)]
    arrays = [path for path in cache.glob("*.npz") if not _TEMPORARY.fullmatch(path.name)]
    damaged = [
        *(path for path in arrays if not _is_whole_archive(path)),
        *damaged_downloads(folder / WEB_CACHE),
        *(name for name in (folder / DROPPED).glob("*/name") if not is_as_dropped(name.parent)),
    ]
    for paths, what in ((strays, "stray temporary file"), (damaged, "damaged cache file")):
        for path in paths:
            path.unlink(missing_ok=True)
        if paths:
            yield Observation(Part.CACHE, State.REPAIRED, f"Deleted {count_of(len(paths), what)}.")


def _is_abandoned(path: Path) -> bool:
    """Readers write caches too, and hold no lock, so a young file may be in use."""
    with suppress(OSError):
        return bool(_TEMPORARY.fullmatch(path.name)) and time.time() - path.stat().st_mtime > ABANDONED
    return False


def _is_whole_archive(path: Path) -> bool:
    with (
        suppress(OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as file,
    ):
        return file.testzip() is None
    return False
