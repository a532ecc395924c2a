"""Arrays under cache/, derived from the pictures up to some id, which can always be made again."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any
from uuid import uuid4

import numpy as np

from oakgall.collection.pictures import digest_of
from oakgall.records.arrays import Array


def open_cache(connection: Connection, folder: Path, name: str, version: str) -> dict[str, Array] | None:
    """Return the arrays, with `last` among them, unless they are missing, damaged or out of date."""
    with (
        suppress(OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile),
        _path(folder, name).open("rb") as file,
        np.load(file) as stored,
    ):
        if str(stored["stamp"]) == _stamp(connection, version, int(stored["last"])):
            return dict(stored)
    return None


def save_cache(
    connection: Connection, folder: Path, name: str, version: str, last: int, arrays: Mapping[str, Any]
) -> None:
    """Keep the arrays for next time, if the disk allows: nothing is lost when it does not.

    They go through NumPy, whose archive has checksums, and which opens any path on Windows.
    """
    path = _path(folder, name)
    partial = path.with_name(f"{uuid4().hex}.npz")
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        try:
            np.savez(partial, last=last, stamp=_stamp(connection, version, last), **arrays)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _path(folder: Path, name: str) -> Path:
    return folder / "cache" / f"{name}.npz"


def _stamp(connection: Connection, version: str, last: int) -> str:
    """Return what ties the arrays to their method and this database, and not to another put in its place."""
    return f"{version} {digest_of(connection, last) or uuid4()}"
