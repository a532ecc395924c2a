"""The signatures of one lettrine method: a cache that catches up from the database when it is used."""

import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from oakgall.collection import Collection
from oakgall.collection.pictures import digest_of
from oakgall.files import atomic_write
from oakgall.vision.arrays import Array, Floats
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.signature import VERSION


@dataclass(frozen=True, slots=True, eq=False)
class Signatures:
    pictures: Array  # ids, rising. Some may have been replaced or withdrawn since
    values: Floats

    @property
    def last(self) -> int:
        return int(self.pictures.max(initial=0))

    def extended(self, pictures: Sequence[int], values: Sequence[Floats]) -> "Signatures":
        joined = np.concatenate([self.values, values]) if self.last else np.array(values)
        return Signatures(np.concatenate([self.pictures, pictures]), joined)


def load_signatures(collection: Collection, method: Method) -> Signatures:
    """Return the signatures as they were saved or, if they are missing, damaged or out of date, none."""
    if stored := open_cache(collection, method, VERSION):
        return Signatures(stored["pictures"], stored["values"])
    return Signatures(np.zeros(0, np.int64), np.zeros(0, np.float16))


def save_signatures(collection: Collection, method: Method, signatures: Signatures) -> None:
    arrays = {"pictures": signatures.pictures, "values": signatures.values}
    save_cache(collection, method, VERSION, signatures.last, arrays)


def open_cache(collection: Collection, name: str, version: str) -> dict[str, Array] | None:
    """Return the arrays, with `last` among them, unless they are missing, damaged or out of date."""
    paths = [cache / f"{name}.npz" for cache in collection.caches]
    with (
        suppress(OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile),
        next(filter(Path.exists, paths), paths[0]).open("rb") as file,
        np.load(file) as stored,
    ):
        if str(stored["stamp"]) == _stamp(collection, version, int(stored["last"])):
            return dict(stored)
    return None


def save_cache(collection: Collection, name: str, version: str, last: int, arrays: Mapping[str, Any]) -> None:
    """Keep the arrays for next time, if the disk allows: nothing is lost when it does not.

    They go through NumPy, whose archive has checksums, and which opens any path on Windows.
    """
    path = collection.cache / f"{name}.npz"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft, draft.open("wb") as file:
            np.savez(file, last=last, stamp=_stamp(collection, version, last), **arrays)


def _stamp(collection: Collection, version: str, last: int) -> str:
    """Return what ties the arrays to their method and this database, and not to another put in its place."""
    return f"{version} {digest_of(collection, last) or uuid4()}"
