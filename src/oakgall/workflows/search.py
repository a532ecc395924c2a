"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import tee
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import connect, snapshot
from oakgall.collection.impressions import read_impression
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.lettrine import Method
from oakgall.records.ornaments import Match
from oakgall.workflows.finders import Finders, Query
from oakgall.workflows.leads import JudgedLead, judge_leads
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location, as_paths
from oakgall.workflows.pictured import Pictured, locate, picture_file, picture_ornaments, shown_of
from oakgall.workflows.progress import Progress, counted, silent
from oakgall.workflows.workers import start_workers

FEW = 4  # so few images are searched in less time than it takes to start workers


@dataclass(frozen=True, slots=True)
class SearchResults:
    matches: tuple[Match, ...]  # by query, then by rank
    failures: tuple[Failure, ...]


def search(
    images: Location | Iterable[Location],
    *,
    collection: Location = DEFAULT_COLLECTION,
    region: Box | None = None,
    page: bool = False,
    top: int = 10,
    method: str = Method.AUTO,
    jobs: int | None = None,
    progress: Progress = silent,
) -> SearchResults:
    """Return up to `top` matches for each image, or for its `region`; with `page`, for each ornament.

    The methods `mst` and `pgh` choose, order and score the matches. No verdict rests on them.
    """
    if page and region:
        raise UsageError("Search either a region or every ornament on the page, not both.")
    folder, paths, method = Path(collection), as_paths(images), Method.named(method)
    failures: list[Failure] = []
    with connect(folder) as connection, snapshot(connection), start_workers(jobs) as workers:
        find = Finders(folder).open(connection, method, top, workers, progress)
        workers.in_process = len(paths) <= FEW
        outcomes = workers.attempt(partial(read_queries, region=region, page=page, method=method), paths)
        queries, asked = tee(_readable(paths, counted(outcomes, len(paths), "Searching", progress), failures))
        rankings = workers.map(judge_leads, ((query.pictured.jpeg, find(query)) for query in asked))
        matches = tuple(
            match
            for query, judged in zip(queries, rankings, strict=True)
            for match in _matches(connection, query.pictured, judged[:top])
        )
    return SearchResults(matches, tuple(failures))


def search_pictures(
    pictures: Sequence[Pictured], finders: Finders, *, top: int, method: Method, progress: Progress = silent
) -> list[list[Match]]:
    """Return up to `top` matches for each picture. An impression is no match for itself."""
    found = []
    with connect(finders.folder) as connection, snapshot(connection), start_workers(None) as workers:
        find = finders.open(connection, method, top + 1, workers, progress)
        for pictured in counted(pictures, len(pictures), "Searching", progress):
            itself = pictured.impression and pictured.impression.id
            leads = [lead for lead in find(Query.of(pictured, method)) if lead.impression != itself]
            found.append(_matches(connection, pictured, judge_leads((pictured.jpeg, leads))[:top]))
    return found


def read_queries(path: Path, region: Box | None, page: bool, method: Method) -> list[Query]:
    pictures = picture_ornaments(path, str(path)) if page else [picture_file(path, region, str(path))]
    return [Query.of(pictured, method) for pictured in pictures]


def _readable(
    paths: list[Path], outcomes: Iterable[list[Query] | InputError], failures: list[Failure]
) -> Iterator[Query]:
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(path), outcome))
        else:
            yield from outcome


def _matches(connection: Connection, query: Pictured, judged: list[JudgedLead]) -> list[Match]:
    return [
        Match(
            query.name,
            query.box,
            rank,
            impression,
            one.judgement,
            locate(one.query_part, query.shown),
            locate(one.part, shown_of(impression)),
        )
        for rank, one in enumerate(judged, start=1)
        if (impression := read_impression(connection, one.impression))
    ]
