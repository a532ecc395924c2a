"""Second step of `add`: find the ornaments on each waiting page, and keep their working pictures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import pages
from oakgall.collection.database import transaction
from oakgall.collection.impressions import store_analysis
from oakgall.errors import InputError
from oakgall.records.books import Failure
from oakgall.records.ornaments import PageAnalysis
from oakgall.sources.iiif import ServerError, Web
from oakgall.workflows.add.copies import SentPage
from oakgall.workflows.pictures.sight import sight_canvas, sight_crop, sight_page, sight_zones
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.workers import Workers
from oakgall.workflows.workers.serving import time_limit


@dataclass(slots=True)
class Analysed:
    pages: int = 0
    impressions: int = 0
    failures: list[Failure] = field(default_factory=list)


def analyse_waiting_pages(connection: Connection, web: Web, workers: Workers, progress: Progress) -> Analysed:
    """Commit the pages in their order, so that impressions get the same numbers on any number of cores."""
    waiting = pages.waiting_entries(connection)
    outcomes = counted(_outcomes(waiting, web, workers), len(waiting), "Finding ornaments", progress)
    analysed = Analysed()
    refused: dict[str, list[str]] = defaultdict(list)  # one message for a server, not one for each page
    for entry, outcome in zip(waiting, outcomes, strict=True):
        with transaction(connection):
            if isinstance(outcome, InputError):
                pages.forget_unread_page(connection, entry.id)
                if isinstance(outcome, ServerError):
                    refused[str(outcome)].append(entry.source)
                else:
                    analysed.failures.append(Failure.of(entry.source, outcome))
            else:
                store_analysis(connection, entry.id, outcome)
                analysed.pages += 1
                analysed.impressions += len(outcome.sightings)
    for cause, (source, *others) in refused.items():
        more = f" and {len(others)} more of the pages" if others else ""
        analysed.failures.append(Failure(source, f"{source}{more} could not be fetched. {cause}"))
    return analysed


def _outcomes(
    waiting: list[pages.PageEntry], web: Web, workers: Workers
) -> Iterator[PageAnalysis | InputError]:
    """IIIF pages stay on this machine, where the collection keeps its downloads and each server's pace."""
    for stays, entries in groupby(waiting, lambda entry: workers is workers.local or bool(entry.canvas)):
        if stays:
            yield from workers.local.attempt(partial(analyse_page, web=web), entries)
        else:
            yield from workers.attempt(analyse_sent_page, map(SentPage.of, entries))


def analyse_sent_page(sent: SentPage) -> PageAnalysis:
    sent.check_copy()
    return _analyse_file(sent.entry)


def analyse_page(entry: pages.PageEntry, web: Web) -> PageAnalysis:
    if entry.canvas:
        return sight_canvas(entry.canvas, web, is_crop=entry.marks is not None)
    return _analyse_file(entry)


@time_limit()
def _analyse_file(entry: pages.PageEntry) -> PageAnalysis:
    path = Path(entry.source)
    if entry.marks is None:
        return sight_page(path, entry.frame)
    return sight_crop(path, entry.frame) if entry.marks.is_crop else sight_zones(path, entry.marks)
