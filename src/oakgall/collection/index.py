"""The search index: a cache of the pictures' codes, which catches up from the database."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

import faiss

from oakgall.collection.cache import open_cache, save_cache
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
    if stored := open_cache(connection, folder, "index", learned().version):
        with suppress(RuntimeError):  # written by a faiss that this one cannot read
            parts = (faiss.deserialize_index_binary(stored[name]) for name in ("spots", "outlines"))
            return SearchIndex(CodeIndex(*parts), int(stored["last"]))
    return SearchIndex(CodeIndex.empty())


def save_index(connection: Connection, folder: Path, index: SearchIndex) -> None:
    spots, outlines = map(faiss.serialize_index_binary, (index.codes.spots, index.codes.outlines))
    save_cache(
        connection, folder, "index", learned().version, index.last, {"spots": spots, "outlines": outlines}
    )
