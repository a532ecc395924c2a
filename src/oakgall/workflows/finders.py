"""Put forward the stored pictures that are most like a query, by any of the methods."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Generic, TypeAlias, TypeVar

from oakgall.collection.index import SearchIndex
from oakgall.collection.pictures import find_picture, last_matched, read_jpeg
from oakgall.collection.signatures import Signatures
from oakgall.ornaments.lettrine.signature import best_first, similarities
from oakgall.ornaments.matching.describe import Description
from oakgall.records.arrays import Floats
from oakgall.records.lettrine import Method
from oakgall.workflows.indexing import current_index, describe_jpeg
from oakgall.workflows.leads import MIN_SHORTLIST, Lead
from oakgall.workflows.pictured import Pictured
from oakgall.workflows.progress import Progress
from oakgall.workflows.signing import current_signatures, sign_jpeg
from oakgall.workflows.workers import Workers

Loaded = TypeVar("Loaded")


@dataclass(frozen=True, slots=True)
class Query:
    pictured: Pictured
    description: Description
    signature: Floats | None  # for the lettrine methods

    @classmethod
    def of(cls, pictured: Pictured, method: Method) -> "Query":
        signature = None if method is Method.AUTO else sign_jpeg(pictured.jpeg, method)
        return cls(pictured, describe_jpeg(pictured.jpeg), signature)


Finder: TypeAlias = Callable[[Query], list[Lead]]


class _Kept(Generic[Loaded]):
    """What was loaded for one state of the pictures. It is never changed, so threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: tuple[str, Loaded] | None = None

    def get(self, state: str, load: Callable[[], Loaded]) -> Loaded:
        with self._lock:
            if self._kept is None or self._kept[0] != state:
                self._kept = None  # or both would be in memory at once
                self._kept = state, load()
            return self._kept[1]


class Finders:
    """A collection's index and signatures, kept in memory until it has other pictures."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index: _Kept[SearchIndex] = _Kept()
        self._signatures: dict[Method, _Kept[Signatures]] = {method: _Kept() for method in Method}

    def open(
        self, connection: Connection, method: Method, top: int, workers: Workers, progress: Progress
    ) -> Finder:
        state = last_matched(connection)
        index = self._index.get(state, partial(current_index, connection, self.folder, workers, progress))
        by_codes = partial(_by_codes, connection, index, top)
        if method is Method.AUTO:
            return by_codes
        load = partial(current_signatures, connection, self.folder, method, workers, progress)
        return partial(_by_signatures, connection, self._signatures[method].get(state, load), top, by_codes)


def _by_codes(connection: Connection, index: SearchIndex, top: int, query: Query) -> list[Lead]:
    return [
        Lead(stored.impression, read_jpeg(connection, stored.id), candidate)
        for candidate in index.codes.shortlist(query.description, max(top, MIN_SHORTLIST))
        if (stored := find_picture(connection, candidate.number))
    ]


def _by_signatures(
    connection: Connection, signatures: Signatures, top: int, by_codes: Finder, query: Query
) -> list[Lead]:
    """Return the pictures with the nearest signatures. Those that the codes find too can be verified."""
    assert query.signature is not None
    alike = similarities(query.signature, signatures.values)
    candidates = {lead.impression: lead.candidate for lead in by_codes(query)}
    leads = (
        Lead(one.impression, read_jpeg(connection, one.id), candidates.get(one.impression), float(alike[row]))
        for row in best_first(alike)
        if (one := find_picture(connection, int(signatures.pictures[row])))
    )
    return list(islice(leads, top))
