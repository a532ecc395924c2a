"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import connect, snapshot
from oakgall.collection.impressions import read_impression
from oakgall.collection.index import SearchIndex
from oakgall.collection.pictures import find_picture, read_jpeg
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.matching.describe import Description
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.verify import verify
from oakgall.ornaments.matching.vote import Candidate
from oakgall.records.books import Failure
from oakgall.records.ornaments import Impression, Judgement, Match, Verdict
from oakgall.workflows.indexing import current_index, describe_jpeg
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location, as_paths
from oakgall.workflows.progress import Progress, counted, silent
from oakgall.workflows.sight import sight_page, sight_region
from oakgall.workflows.workers import start_workers

MIN_SHORTLIST = 20
PATIENCE = 10  # so many `different` in a row end the search: the rest of the shortlist is less alike still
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


@dataclass(frozen=True, slots=True)
class Lead:
    impression: Impression
    candidate: Candidate
    jpeg: bytes


def search(
    images: Location | Iterable[Location],
    *,
    collection: Location = DEFAULT_COLLECTION,
    region: Box | None = None,
    page: bool = False,
    top: int = 10,
    jobs: int | None = None,
    progress: Progress = silent,
) -> SearchResults:
    """Return up to `top` matches for each image, or for its `region`; with `page`, for each ornament."""
    if page and region:
        raise UsageError("Search either a region or every ornament on the page, not both.")
    folder, paths = Path(collection), as_paths(images)
    failures: list[Failure] = []
    with connect(folder) as connection, snapshot(connection), start_workers(jobs) as workers:
        index = current_index(connection, folder, workers, progress)
        workers.in_process = len(paths) <= FEW
        outcomes = workers.attempt(partial(read_queries, region=region, page=page), paths)
        queries = _readable(paths, counted(outcomes, len(paths), "Searching", progress), failures)
        tasks = ((query, _leads(connection, index, query, top)) for query in queries)
        matches = tuple(match for ranked in workers.map(rank_leads, tasks) for match in ranked[:top])
    return SearchResults(matches, tuple(failures))


def read_queries(path: Path, region: Box | None, page: bool) -> list[Query]:
    sighted = (
        [(one.box, one.picture) for one in sight_page(path).sightings]
        if page
        else [sight_region(path, region)]
    )
    return [Query(str(path), box, jpeg, describe_jpeg(jpeg)) for box, jpeg in sighted]


def rank_leads(task: tuple[Query, list[Lead]]) -> list[Match]:
    query, leads = task
    picture = Picture.decode(query.jpeg)
    judged: list[tuple[Impression, Judgement]] = []
    strangers = 0
    for lead in leads:
        judgement = verify(picture, Picture.decode(lead.jpeg), lead.candidate).judgement
        judged.append((lead.impression, judgement))
        strangers = strangers + 1 if judgement.verdict is Verdict.DIFFERENT else 0
        if strangers == PATIENCE:
            break
    judged.sort(key=lambda one: -one[1].score)
    return [Match(query.image, query.box, rank, *one) for rank, one in enumerate(judged, start=1)]


def _readable(
    paths: list[Path], outcomes: Iterable[list[Query] | InputError], failures: list[Failure]
) -> Iterator[Query]:
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(path), outcome))
        else:
            yield from outcome


def _leads(connection: Connection, index: SearchIndex, query: Query, top: int) -> list[Lead]:
    leads = []
    for candidate in index.codes.shortlist(query.description, max(top, MIN_SHORTLIST)):
        stored = find_picture(connection, candidate.number)
        if stored and (impression := read_impression(connection, stored.impression)):
            leads.append(Lead(impression, candidate, read_jpeg(connection, stored.id)))
    return leads
