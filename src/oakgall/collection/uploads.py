"""Files that were dropped on the workbench. They become sources, so the collection keeps them."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import unquote

from oakgall.archives import archive_of
from oakgall.errors import UsageError
from oakgall.paths import PICTURE_SUFFIX, Location, as_typed
from oakgall.sources.iiif import is_address

if TYPE_CHECKING:
    from oakgall.collection.database import Collection

MAX_NAME_BYTES = 200  # bytes, of the 255 that file systems allow
MAX_DEPTH = 16  # folders

UNADDED_KEPT_S = 86_400  # files that were dropped and never added

_BARRED = re.compile(r'[\x00-\x1f<>:"\\|?*]|\.$')  # by Windows, and a collection may be taken there
_ESCAPED = re.compile("|".join(f"%{byte:02X}" for byte in b'<>:"\\|?*./'))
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


def _safe(name: str) -> str:
    """Return a name that stays in its folder, and means a plain file, on every system."""
    name = _BARRED.sub(lambda barred: f"%{ord(barred[0]):02X}", as_typed(name).rstrip()) or "_"
    if len(name.encode()) > MAX_NAME_BYTES:
        raise UsageError(f"The name {name} is too long. Shorten it.")
    return f"_{name}" if _DEVICE.fullmatch(name) else name


def as_dropped(name: str) -> str:
    """Return a name with the characters that its file could not have."""
    return _ESCAPED.sub(lambda escaped: unquote(escaped[0]), name)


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


def note_added(collection: "Collection", sources: Iterable[Location]) -> None:
    """Note the batches that these sources lie in, if any, as no longer filling."""
    root = uploads_folder(collection.folder)
    for path in (Path(source).resolve() for source in sources if not is_address(source)):
        if root in path.parents and (batch := path.relative_to(root).parts[0]).isdecimal():
            collection.execute("INSERT OR IGNORE INTO added_uploads VALUES (?)", (int(batch),))


def discard_unused_uploads(collection: "Collection") -> None:
    """Delete each dropped copy that no page or leaf is read from. One that Windows holds open stays.

    Tables, layout files and the like go with the last image of their batch.
    """
    root, prefix = uploads_folder(collection.folder), _prefix(collection.folder)
    pages = collection.execute(
        "SELECT source, book FROM pages WHERE instr(source, ?) = 1", (prefix,)
    ).fetchall()
    leaves = collection.execute(
        "SELECT atom, NOT removed FROM kept_captures, json_tree(capture) WHERE instr(atom, ?) = 1", (prefix,)
    )
    sources = [(_file_of(source), used) for source, used in (*pages, *leaves)]
    origins = collection.execute(
        "SELECT origin FROM books WHERE id IN (SELECT volume FROM pages WHERE book AND canvas NOT NULL)"
    )
    in_use = {path for path, used in sources if used} | {Path(origin) for (origin,) in origins}
    added = {str(batch) for (batch,) in collection.execute("SELECT id FROM added_uploads")}
    for batch in root.iterdir() if root.is_dir() else ():
        if not (batch.name.isdecimal() and batch.is_dir()):  # it was put there by hand
            continue
        with suppress(OSError):
            if batch.name in added or _is_abandoned(batch) or _holds_any(batch, sources):
                _discard(batch, in_use)
            if not batch.exists():
                collection.execute("DELETE FROM added_uploads WHERE id = ?", (int(batch.name),))


def _file_of(source: str) -> Path:
    """Return the file that holds a source, which may lie in an archive or be a canvas of a manifest."""
    path = Path(source)
    return archive_of(path) or (path if path.exists() else Path(source.partition("#")[0]))


def _holds_any(batch: Path, sources: Iterable[tuple[Path, object]]) -> bool:
    return any(batch in path.parents and path.exists() for path, _ in sources)


def _is_abandoned(batch: Path) -> bool:
    return all(time.time() - path.stat().st_mtime > UNADDED_KEPT_S for path in (batch, *batch.rglob("*")))


def _discard(batch: Path, in_use: set[Path]) -> None:
    within = sorted(batch.rglob("*"), reverse=True)  # what is in a folder comes before it
    is_used = not in_use.isdisjoint(within)
    for path in (*within, batch):
        with suppress(OSError):
            if path.is_dir():
                path.rmdir()
            elif path not in in_use and (not is_used or PICTURE_SUFFIX.fullmatch(path.suffix)):
                path.unlink()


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
