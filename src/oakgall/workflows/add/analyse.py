"""Second step of `add`: find the ornaments on each waiting page, and keep their working pictures."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection import pages
from oakgall.collection.database import transaction
from oakgall.collection.impressions import store_analysis
from oakgall.errors import InputError
from oakgall.records.books import Failure
from oakgall.records.ornaments import PageAnalysis
from oakgall.sources.iiif import ServerError, Web
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.sight import sight_canvas, sight_crop, sight_page, sight_zones
from oakgall.workflows.workers import Workers


@dataclass(slots=True)
class Analysed:
    pages: int = 0
    impressions: int = 0
    failures: list[Failure] = field(default_factory=list)


def analyse_waiting_pages(connection: Connection, web: Web, workers: Workers, progress: Progress) -> Analysed:
    """Commit the pages in their order, so that impressions get the same numbers on any number of cores."""
    waiting = pages.waiting_entries(connection)
    work = partial(analyse_page, web=web)
    outcomes = counted(workers.attempt(work, waiting), len(waiting), "Finding ornaments", progress)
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


def analyse_page(entry: pages.PageEntry, web: Web) -> PageAnalysis:
    if entry.canvas:
        return sight_canvas(entry.canvas, web, is_crop=entry.marks is not None)
    path = Path(entry.source)
    if entry.marks is None:
        return sight_page(path, entry.frame)
    return sight_crop(path, entry.frame) if entry.marks.is_crop else sight_zones(path, entry.marks)
