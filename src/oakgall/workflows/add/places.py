"""The names in this machine's folders, from which a user picks a source."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import InputError
from oakgall.sources.folders import natural_key

MOST_NAMES = 2000  # of folders, and of files
_UNDECODED = re.compile("[\ud800-\udfff]")  # bytes that are no text, and that JSON cannot carry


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


def list_folder(path: str = "") -> FolderListing:
    """List a folder, by default the user's own, less what is hidden. No file is opened."""
    folder = Path(os.path.abspath(os.path.expanduser(path or "~")))  # noqa: PTH100, PTH111 (as find_books)
    try:
        with os.scandir(folder) as entries:
            shown = [
                one for one in entries if not one.name.startswith(".") and not _UNDECODED.search(one.name)
            ]
    except OSError as error:
        raise InputError(f"{folder} cannot be opened: {error.strerror}.") from error
    shown.sort(key=lambda one: natural_key(Path(one.name)))
    folders: list[Named] = []
    files: list[Named] = []
    for one in shown:
        (folders if os.path.isdir(one) else files).append(Named(one.name, one.path))  # noqa: PTH112 (never raises)
    above = tuple(Named(one.name or str(one), str(one)) for one in (*reversed(folder.parents), folder))
    left_out = sum(max(0, len(names) - MOST_NAMES) for names in (folders, files))
    return FolderListing(str(folder), above, tuple(folders[:MOST_NAMES]), tuple(files[:MOST_NAMES]), left_out)
