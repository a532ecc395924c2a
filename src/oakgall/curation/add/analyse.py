"""Second step of `add`: read the pages that are not known by their bytes, and find their ornaments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.impressions import PageAnalysis
from oakgall.collection.readings import fingerprint_read, keep_reading
from oakgall.curation.add.offers import OfferedPage
from oakgall.errors import Failure, InputError, UnseenError
from oakgall.files import open_file, present_digest, size_of
from oakgall.ornaments.detection.scans import analyse_canvas, analyse_crop, analyse_scan, analyse_zones
from oakgall.parallel import Workers
from oakgall.parallel.worker import time_limit
from oakgall.progress import Progress, counted, silent
from oakgall.sources.iiif.errors import ServerError
from oakgall.sources.iiif.web import Web

# Bytes. A larger file is held to its size alone, or every worker would read a whole PDF for one page.
HASHED_AGAIN = 32_000_000


@dataclass(frozen=True, slots=True)
class SentPage:
    """A page for a cluster's worker, with the size that its file has on the machine that sent it."""

    page: OfferedPage
    size: int | None

    @classmethod
    def of(cls, page: OfferedPage) -> "SentPage":
        with suppress(OSError):
            return cls(page, size_of(Path(page.scan.source)))
        return cls(page, None)

    def check_copy(self) -> None:
        path = Path(self.page.scan.source)
        try:
            with open_file(path):
                size = size_of(path)
            same = size == self.size and (
                size > HASHED_AGAIN or present_digest(path) == self.page.scan.digest
            )
        except OSError as error:
            raise UnseenError(f"{path} cannot be opened: {error.strerror}.") from error
        if not same:
            raise UnseenError(f"{path} is not the file that was added under that name.")


class Reader:
    """Reads pages into the collection's readings, from which a stopped `add` carries on."""

    def __init__(self, collection: Collection, web: Web, workers: Workers) -> None:
        self._collection, self.web, self._workers = collection, web, workers
        self._errors: dict[str, tuple[str, InputError]] = {}  # with their sources, by key

    def read(self, books: Sequence[Iterable[OfferedPage]], progress: Progress = silent) -> Iterator[int]:
        """Yield each book's place in the list once its pages are read. The workers go on to the next."""
        waiting = [[page for page in pages if self._is_waiting(page)] for pages in books]
        everything = [page for pages in waiting for page in pages]
        outcomes = counted(
            _outcomes(everything, self.web, self._workers), len(everything), "Finding ornaments", progress
        )
        for place, pages in enumerate(waiting):
            for page, outcome in zip(pages, outcomes, strict=False):
                if isinstance(outcome, InputError):
                    self._errors[page.key] = page.scan.source, outcome
                else:
                    with self._collection.transaction():
                        keep_reading(self._collection, page.key, outcome)
            yield place
        next(outcomes, None)  # which reports that the last is done

    def read_now(self, pages: Iterable[OfferedPage]) -> None:
        list(self.read([pages]))

    def _is_waiting(self, page: OfferedPage) -> bool:
        return not self.has_failed(page) and not fingerprint_read(self._collection, page.key)

    def has_failed(self, page: OfferedPage) -> bool:
        return bool(self._errors) and page.key in self._errors

    def failures(self) -> Iterator[Failure]:
        refused: dict[str, list[str]] = defaultdict(list)  # one message for a server, not one for each page
        for source, error in self._errors.values():
            if isinstance(error, ServerError):
                refused[str(error)].append(source)
            else:
                yield Failure.of(source, error)
        for cause, (source, *others) in refused.items():
            more = f" and {len(others)} more of the pages" if others else ""
            yield Failure(source, f"{source}{more} could not be fetched. {cause}")


def _outcomes(waiting: list[OfferedPage], web: Web, workers: Workers) -> Iterator[PageAnalysis | InputError]:
    """IIIF pages stay on this machine, where the collection keeps its downloads and each server's pace."""
    for stays, pages in groupby(waiting, lambda page: workers is workers.local or bool(page.scan.canvas)):
        if stays:
            yield from workers.local.attempt(partial(analyse_page, web=web), pages)
        else:
            yield from workers.attempt(analyse_sent_page, map(SentPage.of, pages))


def analyse_sent_page(sent: SentPage) -> PageAnalysis:
    sent.check_copy()
    return _analyse_file(sent.page)


def analyse_page(page: OfferedPage, web: Web) -> PageAnalysis:
    if page.scan.canvas:
        return analyse_canvas(page.scan.canvas, web, is_crop=page.zoning is not None)
    return _analyse_file(page)


@time_limit()
def _analyse_file(page: OfferedPage) -> PageAnalysis:
    path = Path(page.scan.source)
    if page.zoning is None:
        return analyse_scan(path, page.frame)
    return analyse_crop(path, page.frame) if page.zoning.is_crop else analyse_zones(path, page.zoning)
