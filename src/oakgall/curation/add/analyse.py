"""Second step of `add`: find the ornaments on each waiting page, and keep their working pictures."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.impressions import PageAnalysis, store_analysis
from oakgall.collection.pages import PageEntry, forget_unread_page, waiting_entries
from oakgall.errors import Failure, InputError, UnseenError
from oakgall.files import sha256_of
from oakgall.ornaments.detection.scans import analyse_canvas, analyse_crop, analyse_scan, analyse_zones
from oakgall.parallel import Workers
from oakgall.parallel.worker import time_limit
from oakgall.progress import Progress, counted
from oakgall.sources.iiif.errors import ServerError
from oakgall.sources.iiif.web import Web

# Bytes. A larger file is held to its size alone, or every worker would read a whole PDF for one page.
HASHED_AGAIN = 32_000_000


@dataclass(slots=True)
class Analysed:
    pages: int = 0
    impressions: int = 0
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SentPage:
    """A page for a cluster's worker, with the size that its file has on the machine that sent it."""

    entry: PageEntry
    size: int | None

    @classmethod
    def of(cls, entry: PageEntry) -> "SentPage":
        with suppress(OSError):
            return cls(entry, Path(entry.source).stat().st_size)
        return cls(entry, None)

    def check_copy(self) -> None:
        path = Path(self.entry.source)
        try:
            with path.open("rb"):
                status = path.stat()
            same = status.st_size == self.size and (
                status.st_size > HASHED_AGAIN or _known_digest(path, status.st_mtime_ns) == self.entry.digest
            )
        except OSError as error:
            raise UnseenError(f"{path} cannot be opened: {error.strerror}.") from error
        if not same:
            raise UnseenError(f"{path} is not the file that was added under that name.")


def analyse_waiting_pages(collection: Collection, web: Web, workers: Workers, progress: Progress) -> Analysed:
    """Commit the pages in their order, so that impressions get the same numbers on any number of cores."""
    waiting = waiting_entries(collection)
    outcomes = counted(_outcomes(waiting, web, workers), len(waiting), "Finding ornaments", progress)
    analysed = Analysed()
    refused: dict[str, list[str]] = defaultdict(list)  # one message for a server, not one for each page
    for entry, outcome in zip(waiting, outcomes, strict=True):
        with collection.transaction():
            if isinstance(outcome, InputError):
                forget_unread_page(collection, entry.id)
                if isinstance(outcome, ServerError):
                    refused[str(outcome)].append(entry.source)
                else:
                    analysed.failures.append(Failure.of(entry.source, outcome))
            else:
                store_analysis(collection, entry.id, outcome)
                analysed.pages += 1
                analysed.impressions += len(outcome.crops)
    for cause, (source, *others) in refused.items():
        more = f" and {len(others)} more of the pages" if others else ""
        analysed.failures.append(Failure(source, f"{source}{more} could not be fetched. {cause}"))
    return analysed


def _outcomes(waiting: list[PageEntry], web: Web, workers: Workers) -> Iterator[PageAnalysis | InputError]:
    """IIIF pages stay on this machine, where the collection keeps its downloads and each server's pace."""
    for stays, entries in groupby(waiting, lambda entry: workers is workers.local or bool(entry.canvas)):
        if stays:
            yield from workers.local.attempt(partial(analyse_page, web=web), entries)
        else:
            yield from workers.attempt(analyse_sent_page, map(SentPage.of, entries))


def analyse_sent_page(sent: SentPage) -> PageAnalysis:
    sent.check_copy()
    return _analyse_file(sent.entry)


def analyse_page(entry: PageEntry, web: Web) -> PageAnalysis:
    if entry.canvas:
        return analyse_canvas(entry.canvas, web, is_crop=entry.zoning is not None)
    return _analyse_file(entry)


@time_limit()
def _analyse_file(entry: PageEntry) -> PageAnalysis:
    path = Path(entry.source)
    if entry.zoning is None:
        return analyse_scan(path, entry.frame)
    return analyse_crop(path, entry.frame) if entry.zoning.is_crop else analyse_zones(path, entry.zoning)


@lru_cache(maxsize=4)
def _known_digest(file: Path, modified: int) -> str:
    return sha256_of(file)
