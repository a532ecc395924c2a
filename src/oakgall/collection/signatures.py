"""The signatures of one lettrine method: a cache that catches up from the database when it is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from oakgall.collection.cache import open_cache, save_cache
from oakgall.ornaments.lettrine.signature import VERSION
from oakgall.records.arrays import Array, Floats
from oakgall.records.lettrine import Method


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


def load_signatures(connection: Connection, folder: Path, method: Method) -> Signatures:
    """Return the signatures as they were saved or, if they are missing, damaged or out of date, none."""
    if stored := open_cache(connection, folder, method, VERSION):
        return Signatures(stored["pictures"], stored["values"])
    return Signatures(np.zeros(0, np.int64), np.zeros(0, np.float16))


def save_signatures(connection: Connection, folder: Path, method: Method, signatures: Signatures) -> None:
    arrays = {"pictures": signatures.pictures, "values": signatures.values}
    save_cache(connection, folder, method, VERSION, signatures.last, arrays)
