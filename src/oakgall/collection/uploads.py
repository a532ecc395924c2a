"""Files that were dropped on the workbench. They become sources, so the collection keeps them."""

import json
import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, BinaryIO

from oakgall.errors import UsageError

if TYPE_CHECKING:
    from oakgall.collection.database import Collection

MAX_NAME_BYTES = 200  # bytes, of the 255 that file systems allow
MAX_DEPTH = 16  # folders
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
    if len(parts) > MAX_DEPTH:
        raise UsageError(f"{name} lies more than {MAX_DEPTH} folders deep. Drop a folder nearer to it.")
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
    if len(name.encode()) > MAX_NAME_BYTES:
        raise UsageError(f"The name {name} is too long. Shorten it.")
    return f"_{name}" if _DEVICE.fullmatch(name) else name


def uploads_folder(folder: Path) -> Path:
    """Return it under the one spelling that is stored, by whichever link the collection was reached."""
    return folder.resolve() / "uploads"


def have_uploads_moved(collection: "Collection") -> bool:
    return uploads_folder(collection.folder).is_dir() and _recorded(collection) != _prefix(collection.folder)


def follow_uploads(collection: "Collection") -> None:
    """Point pages and captures at the uploads where they now are. The caller holds the transaction."""
    if old := _recorded(collection):
        _rewrite_paths(collection, old, uploads_folder(collection.folder))
    collection.execute("REPLACE INTO uploads_folder VALUES (1, ?)", (_prefix(collection.folder),))


def unused_uploads(collection: "Collection", sources: Iterable[str]) -> list[Path]:
    """Return those of these sources that were dropped, and that no page or capture is now read from."""
    dropped = re.compile(re.escape(_prefix(collection.folder)) + r"\d+[\\/]")  # and not put there by hand
    if not (candidates := {source for source in sources if dropped.match(source)}):
        return []
    pages = collection.execute(
        "SELECT source FROM pages WHERE instr(source, ?) = 1", (_prefix(collection.folder),)
    )
    captures = collection.execute("SELECT atom FROM kept_captures, json_tree(capture) WHERE type = 'text'")
    return [Path(source) for source in sorted(candidates - {row[0] for row in (*pages, *captures)})]


def _rewrite_paths(collection: "Collection", old: str, new: Path) -> None:
    def moved(path: str) -> str:
        # It may come from another system. Windows takes either separator, and uploads' names have neither.
        return str(new.joinpath(*PureWindowsPath(path.removeprefix(old)).parts))

    collection.connection.create_function("moved", 1, moved)
    collection.execute("UPDATE pages SET source = moved(source) WHERE instr(source, ?) = 1", (old,))
    collection.execute("UPDATE books SET origin = moved(origin) WHERE instr(origin, ?) = 1", (old,))
    in_json = re.compile(re.escape(json.dumps(old).removesuffix('"')) + '[^"]*"')
    for number, capture in collection.execute("SELECT id, capture FROM kept_captures").fetchall():
        followed = in_json.sub(lambda found: json.dumps(moved(json.loads(found[0]))), capture)
        collection.execute("UPDATE kept_captures SET capture = ? WHERE id = ?", (followed, number))


def _recorded(collection: "Collection") -> str:
    row = collection.execute("SELECT prefix FROM uploads_folder").fetchone()
    return row[0] if row else ""


def _prefix(folder: Path) -> str:
    return f"{uploads_folder(folder)}{os.sep}"
