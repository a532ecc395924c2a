"""Keep an ink result in a collection, for the report."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.collection import database
from oakgall.workflows.paths import Location

if TYPE_CHECKING:
    from oakgall.collection.inks import InkResult


def keep(collection: Location | None, result: "InkResult") -> str:
    """Store the result if the collection exists, in place of an earlier answer to the same question.

    Return its key there, which is empty if it was not stored.
    """
    if collection is None or not database.exists(Path(collection)):
        return ""
    from oakgall.collection.inks import keep_result

    sources = {band.source for capture in result.captures for band in capture.bands}
    digests = {source: _digest(source) for source in sources}
    with database.connect(Path(collection)) as connection, database.transaction(connection):
        return keep_result(connection, result, digests)


def _digest(source: str) -> str:
    from oakgall.sources.captures.choices import names_canvases

    if names_canvases(source):  # a canvas is known by its address
        return hashlib.sha256(source.encode()).hexdigest()
    file = Path(source)
    if not file.is_file():  # the result already names it among its failures
        return ""
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except PermissionError:
        return ""
