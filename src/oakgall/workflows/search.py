"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from pathlib import Path
from sqlite3 import Connection
from typing import TypeAlias

from oakgall.collection.database import connect, snapshot
from oakgall.collection.impressions import read_impression
from oakgall.collection.index import SearchIndex
from oakgall.collection.pictures import find_picture, read_jpeg
from oakgall.collection.signatures import Signatures
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.lettrine.signature import best_first, similarities
from oakgall.ornaments.matching.describe import Description
from oakgall.records.arrays import Floats
from oakgall.records.books import Failure
from oakgall.records.lettrine import Method
from oakgall.records.ornaments import Match
from oakgall.workflows.indexing import current_index, describe_jpeg
from oakgall.workflows.leads import MIN_SHORTLIST, Lead, judge_leads
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location, as_paths
from oakgall.workflows.progress import Progress, counted, silent
from oakgall.workflows.sight import sight_page, sight_region
from oakgall.workflows.signing import current_signatures, sign_jpeg
from oakgall.workflows.workers import start_workers

FEW = 4  # so few images are searched in less time than it takes to start workers


@dataclass(frozen=True, slots=True)
class SearchResults:
    matches: tuple[Match, ...]  # by query, then by rank
    failures: tuple[Failure, ...]


@dataclass(frozen=True, slots=True)
class Query:
    image: str
    box: Box
    jpeg: bytes
    description: Description
    signature: Floats | None  # for the lettrine methods


Finder: TypeAlias = Callable[[Query], list[Lead]]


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
        find: Finder = partial(
            _by_codes, connection, current_index(connection, folder, workers, progress), top
        )
        if method is not Method.AUTO:
            signatures = current_signatures(connection, folder, method, workers, progress)
            find = partial(_by_signatures, connection, signatures, top, find)
        workers.in_process = len(paths) <= FEW
        outcomes = workers.attempt(partial(read_queries, region=region, page=page, method=method), paths)
        queries, asked = tee(_readable(paths, counted(outcomes, len(paths), "Searching", progress), failures))
        rankings = workers.map(judge_leads, ((query.jpeg, find(query)) for query in asked))
        matches = tuple(
            Match(query.image, query.box, rank, impression, judgement)
            for query, judged in zip(queries, rankings, strict=True)
            for rank, (number, judgement) in enumerate(judged[:top], start=1)
            if (impression := read_impression(connection, number))
        )
    return SearchResults(matches, tuple(failures))


def read_queries(path: Path, region: Box | None, page: bool, method: Method) -> list[Query]:
    sighted = (
        [(one.box, one.picture) for one in sight_page(path).sightings]
        if page
        else [sight_region(path, region)]
    )
    return [
        Query(
            str(path),
            box,
            jpeg,
            describe_jpeg(jpeg),
            None if method is Method.AUTO else sign_jpeg(jpeg, method),
        )
        for box, jpeg in sighted
    ]


def _readable(
    paths: list[Path], outcomes: Iterable[list[Query] | InputError], failures: list[Failure]
) -> Iterator[Query]:
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(path), outcome))
        else:
            yield from outcome


def _by_codes(connection: Connection, index: SearchIndex, top: int, query: Query) -> list[Lead]:
    return [
        Lead(stored.impression, read_jpeg(connection, stored.id), candidate)
        for candidate in index.codes.shortlist(query.description, max(top, MIN_SHORTLIST))
        if (stored := find_picture(connection, candidate.number))
    ]


def _by_signatures(
    connection: Connection, signatures: Signatures, top: int, by_codes: Finder, query: Query
) -> list[Lead]:
    """Return the pictures with the nearest signatures. Those that the codes find too can be verified."""
    assert query.signature is not None
    alike = similarities(query.signature, signatures.values)
    candidates = {lead.impression: lead.candidate for lead in by_codes(query)}
    leads = (
        Lead(one.impression, read_jpeg(connection, one.id), candidates.get(one.impression), float(alike[row]))
        for row in best_first(alike)
        if (one := find_picture(connection, int(signatures.pictures[row])))
    )
    return list(islice(leads, top))
