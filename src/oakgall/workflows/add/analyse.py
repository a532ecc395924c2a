"""Second step of `add`: find the ornaments on each waiting page, and keep their working pictures."""

from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import pages
from oakgall.collection.database import transaction
from oakgall.collection.impressions import store_analysis
from oakgall.errors import InputError
from oakgall.records.books import Failure
from oakgall.records.ornaments import PageAnalysis
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.sight import sight_crop, sight_page, sight_zones
from oakgall.workflows.workers import Workers


@dataclass(slots=True)
class Analysed:
    pages: int = 0
    impressions: int = 0
    failures: list[Failure] = field(default_factory=list)


def analyse_waiting_pages(connection: Connection, workers: Workers, progress: Progress) -> Analysed:
    """Commit the pages in their order, so that impressions get the same numbers on any number of cores."""
    waiting = pages.waiting_entries(connection)
    outcomes = counted(workers.attempt(analyse_page, waiting), len(waiting), "Finding ornaments", progress)
    analysed = Analysed()
    for entry, outcome in zip(waiting, outcomes, strict=True):
        with transaction(connection):
            if isinstance(outcome, InputError):
                pages.forget_unread_page(connection, entry.id)
                analysed.failures.append(Failure.of(entry.source, outcome))
            else:
                store_analysis(connection, entry.id, outcome)
                analysed.pages += 1
                analysed.impressions += len(outcome.sightings)
    return analysed


def analyse_page(entry: pages.PageEntry) -> PageAnalysis:
    path = Path(entry.source)
    if entry.marks is None:
        return sight_page(path, entry.frame)
    return sight_crop(path, entry.frame) if entry.marks.is_crop else sight_zones(path, entry.marks)
