"""Add books to a collection: read their pages, know those that it has already, and match the finds.

Importing this file loads no numerical library, so that the workers can start before `steps` is imported.
"""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from oakgall.errors import Failure, UsageError
from oakgall.parallel import start_workers
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class AddRequest:
    sources: tuple[Location, ...]
    folder: Path
    crops: bool
    zones: bool
    metadata: tuple[Location, ...]
    pace: float | None
    first: int | None
    refresh: bool
    into: Mapping[Location, str]  # the books that sources join

    def __post_init__(self) -> None:
        if not (self.sources or self.metadata):
            raise UsageError(
                "There is nothing to add. Name a folder of scans, a manifest or a catalogue table."
            )
        if self.crops and self.zones:
            raise UsageError("A crop has no zones. Ask for crops or for zones, not both.")
        if self.first is not None and self.first < 1:
            raise UsageError(f"The number of books to take first cannot be {self.first}.")


@dataclass(frozen=True, slots=True)
class Recognised:
    """What became of a book that the collection had already. The counts are of pages."""

    book: str
    offered_as: str  # the name of its folder, file or manifest
    unchanged: int = 0
    moved: int = 0  # or renamed
    changed: int = 0  # saved or scanned again, or given other zones
    restored: int = 0  # had been removed
    added: int = 0
    withdrawn: int = 0  # since their files now show something else
    withdrawn_impressions: tuple[int, ...] = ()
    displaces: str = ""  # if it is a new book: the one that came from the same place before

    @property
    def has_changed(self) -> bool:
        return bool(self.moved or self.changed or self.restored or self.added or self.withdrawn)

    def __str__(self) -> str:
        if self.displaces:
            return f"{self.book} is a new book. Its place once held {self.displaces}, which stays."
        fates = ("unchanged", "moved", "changed", "restored", "added", "withdrawn")
        pages = ", ".join(f"{count} {fate}" for fate in fates if (count := getattr(self, fate)))
        known = self.book if self.book == self.offered_as else f"{self.offered_as} as {self.book}"
        numbers = ", ".join(map(str, self.withdrawn_impressions))
        gone = f" No longer on its pages, and so withdrawn: no. {numbers}." if numbers else ""
        return f"Recognised {known}. Its pages: {pages}.{gone}"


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
    recognised: tuple[Recognised, ...] = ()
    differences: tuple[str, ...] = ()  # where a correction outranks the catalogue, and what a stock changed
    notes: tuple[str, ...] = ()  # on files that were passed over, and pages that are only small copies

    @property
    def remarks(self) -> list[str]:
        """What there is to tell, besides the failures. A known book that is as it was gets no word."""
        notable = (book for book in self.recognised if book.has_changed or book.book != book.offered_as)
        return [*map(str, notable), *self.differences, *self.notes]


def add(
    sources: Location | Iterable[Location],
    *,
    collection: Location = DEFAULT_COLLECTION,
    crops: bool = False,
    zones: bool = False,
    metadata: Location | Iterable[Location] | None = None,
    into: str | Mapping[Location, str] | None = None,
    pace: float | None = None,
    first: int | None = None,
    refresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Added:
    """Read books, find their ornaments and group them into blocks. The collection is made if need be.

    A folder of images or a ZIP is a book, and a folder of such folders is several. With `crops`, each
    image is one ornament. With `zones`, ALTO or PAGE files beside the images say where the ornaments are.
    `metadata` is a table of catalogue data, or several. A file that cannot be read is returned among the
    failures, and the rest is done.

    `into` names a book of the collection that the files are to join, or one for each source. A page that
    the book has already takes the place of its earlier scan.

    A IIIF manifest is a book too, and a IIIF collection is several: give its address as a string, or its
    file. `pace` is the number of requests a minute to each server, `first` is how many manifests to take
    from a collection, and `refresh` fetches manifests again that are in the cache.

    A file that ends in `.oakgall` is a stock, as `export` writes it: books with ornaments and no scans.

    `jobs` is the number of cores to use, by default all. `scheduler` is the address of a Dask cluster,
    which then reads the pages and verifies the matches.
    """
    named, tables = _as_tuple(sources), _as_tuple(metadata or ())
    joining = dict.fromkeys(named, into) if isinstance(into, str) else into or {}
    request = AddRequest(named, Path(collection), crops, zones, tables, pace, first, refresh, joining)
    with ExitStack() as running:
        workers = running.enter_context(start_workers(jobs))
        if named:
            workers.prepare("oakgall.curation.add.offers")
        if scheduler is not None:
            from oakgall.parallel.cluster import join_cluster

            workers = running.enter_context(join_cluster(scheduler, workers, progress))
        from oakgall.curation.add.steps import take_steps  # only now, so that a worker imports meanwhile

        return take_steps(request, workers, progress)


def _as_tuple(given: Location | Iterable[Location]) -> tuple[Location, ...]:
    return (given,) if isinstance(given, str | PathLike) else tuple(given)
