"""Files that were handed over without a path. They become sources, so the collection's folder keeps them."""

import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from oakgall.collection.uploads import uploads_folder
from oakgall.errors import UsageError

LONGEST_NAME = 200  # bytes, of the 255 that file systems allow
DEEPEST = 16  # folders
_BARRED = re.compile(r'[\x00-\x1f<>:"\\|?*]')  # by Windows, and a collection may be taken there
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)


def start_batch(folder: Path) -> int:
    """Make an empty folder for files that belong together, and return its number."""
    for batch in count(1):
        with suppress(FileExistsError):
            (uploads_folder(folder) / str(batch)).mkdir(parents=True)
            break
    return batch


def batch_folder(folder: Path, batch: int) -> Path:
    if not (found := uploads_folder(folder) / str(batch)).is_dir():
        raise UsageError(f"There is no upload {batch}. Drop the files again.")
    return found


@contextmanager
def receiving(folder: Path, batch: int, name: str, size: int) -> Iterator[tuple[Path, BinaryIO]]:
    """Give a new file for `name`, whose folders are parted by slashes. It is deleted if writing fails."""
    parts = name.split("/")
    if len(parts) > DEEPEST:
        raise UsageError(f"{name} lies more than {DEEPEST} folders deep. Drop a folder nearer to it.")
    if size > shutil.disk_usage(folder).free / 2:
        raise UsageError(f"The disk is too full for a copy of {name}. Add it from its folder instead.")
    path = batch_folder(folder, batch).joinpath(*map(_safe, parts))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        raise UsageError(f"Two of the files are called {path.name}. Rename one.") from None
    try:
        with file:
            yield path, file
    except BaseException:
        path.unlink()
        raise


def discard_uploads(files: Iterable[Path], folder: Path) -> None:
    """Delete these copies, and the folders that this empties. One that Windows holds open stays."""
    root = uploads_folder(folder)
    for file in files:
        with suppress(OSError):
            file.unlink()
            for parent in file.parents[: file.parents.index(root)]:
                parent.rmdir()


def _safe(name: str) -> str:
    """Return a name that stays in its folder, and means a plain file, on every system."""
    name = _BARRED.sub("_", unicodedata.normalize("NFC", name)).rstrip(". ") or "_"
    if len(name.encode()) > LONGEST_NAME:
        raise UsageError(f"The name {name} is too long. Shorten it.")
    return f"_{name}" if _DEVICE.fullmatch(name) else name
