"""What `add` is asked to do, and what it reports."""

from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import UsageError
from oakgall.records.books import Failure
from oakgall.workflows.paths import Location


@dataclass(frozen=True, slots=True)
class Request:
    sources: tuple[Location, ...]
    folder: Path
    crops: bool
    zones: bool
    metadata: Location | None
    pace: float | None
    first: int | None
    refresh: bool

    def __post_init__(self) -> None:
        if not (self.sources or self.metadata):
            raise UsageError(
                "There is nothing to add. Name a folder of scans, a manifest or a catalogue table."
            )
        if self.crops and self.zones:
            raise UsageError("A crop has no zones. Give --crops or --zones, not both.")
        if self.first is not None and self.first < 1:
            raise UsageError(f"--first is the number of books to take, so it cannot be {self.first}.")


@dataclass(frozen=True, slots=True)
class Added:
    """What one `add` did."""

    books: tuple[str, ...]  # the names under which the sources are in the collection
    pages: int  # newly read
    impressions: int  # found on those pages
    failures: tuple[Failure, ...]
    unknown_books: tuple[str, ...]  # in the catalogue, but not in the collection
    without_zones: int  # files that have no layout file, and whose ornaments were detected
    without_image: int  # canvases of IIIF manifests that are empty, and were passed over
