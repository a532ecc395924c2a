"""Keep an ink result in a collection, for the report."""

from pathlib import Path
from typing import Protocol

from oakgall.collection import database
from oakgall.collection.inks import keep_comparison
from oakgall.records.captures import CapturePicture
from oakgall.records.inks import InkComparison


class InkResult(Protocol):
    """A frozen dataclass from `oakgall.records`, with a picture of each capture that it is about."""

    @property
    def captures(self) -> tuple[CapturePicture, ...]: ...


def keep(collection: Path | None, result: InkResult) -> None:
    """Store the result if the collection exists, in place of an earlier answer to the same question."""
    if collection is not None and database.exists(collection) and isinstance(result, InkComparison):
        with database.connect(collection) as connection, database.transaction(connection):
            keep_comparison(connection, result)
