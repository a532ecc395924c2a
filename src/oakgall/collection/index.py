"""The search index: a cache of the pictures' codes, which catches up from the database."""

import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from uuid import uuid4

import faiss
import numpy as np

from oakgall.ornaments.matching.describe import Description
from oakgall.ornaments.matching.projection import learned
from oakgall.ornaments.matching.shortlist import CodeIndex


@dataclass(slots=True)
class SearchIndex:
    """The codes of the pictures up to and including the one whose id is `last`."""

    codes: CodeIndex
    last: int = 0

    def add(self, picture: int, description: Description) -> None:
        self.codes.add(picture, description)
        self.last = picture


def load_index(connection: Connection, folder: Path) -> SearchIndex:
    """Return the index as it was saved or, if that is missing, damaged or out of date, an empty one."""
    with (
        suppress(OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile),
        _path(folder).open("rb") as file,
        np.load(file) as stored,
    ):
        last = int(stored["last"])
        if str(stored["stamp"]) == _stamp(connection, last):
            parts = (faiss.deserialize_index_binary(stored[name]) for name in ("spots", "outlines"))
            return SearchIndex(CodeIndex(*parts), last)
    return SearchIndex(CodeIndex.empty())


def save_index(connection: Connection, folder: Path, index: SearchIndex) -> None:
    """Keep the index for next time, if the disk allows: nothing is lost when it does not.

    It goes through NumPy, whose archive has checksums, and which opens any path on Windows.
    """
    path = _path(folder)
    partial = path.with_name(f"{uuid4().hex}.npz")
    spots, outlines = map(faiss.serialize_index_binary, (index.codes.spots, index.codes.outlines))
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        try:
            stamp = _stamp(connection, index.last)
            np.savez(partial, spots=spots, outlines=outlines, last=index.last, stamp=stamp)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _path(folder: Path) -> Path:
    return folder / "cache" / "index.npz"


def _stamp(connection: Connection, last: int) -> str:
    """Return what ties an index to these codes and this database, and not to another put in its place."""
    row = connection.execute("SELECT digest FROM pictures WHERE id = ?", (last,)).fetchone()
    return f"{learned().version} {row[0] if row else uuid4()}"
