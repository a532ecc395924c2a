"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import connect
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.lettrine import Method
from oakgall.records.ornaments import Match
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location, as_paths
from oakgall.workflows.pictures.pictured import Pictured, picture_file, picture_ornaments, shows_a_page
from oakgall.workflows.progress import Progress, counted, silent
from oakgall.workflows.search.finders import Query, find_matches, led_by_signature
from oakgall.workflows.search.indexing import update_index
from oakgall.workflows.search.signing import current_signatures
from oakgall.workflows.workers import Workers, handfuls, start_workers
from oakgall.workflows.workers.serving import time_limit

FEW = 4  # so few images are searched in less time than it takes to start workers


@dataclass(frozen=True, slots=True)
class SearchResults:
    """The matches that a search found, and the images that it could not read."""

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

    An image that looks like a page of text is searched by its ornaments even without `page`.
    The methods `mst` and `pgh` choose, order and score the matches. No verdict rests on them.
    """
    if page and region:
        raise UsageError("Search either a region or every ornament on the page, not both.")
    if top < 1:
        raise UsageError(f"top is {top}. Ask for at least one result.")
    folder, paths, method = Path(collection), as_paths(images), Method.named(method)
    failures: list[Failure] = []
    with connect(folder) as connection, start_workers(jobs) as workers:
        find = _finder(connection, folder, method, top, workers, progress)
        workers.in_process = len(paths) <= FEW
        outcomes = workers.attempt(partial(read_queries, region=region, page=page, method=method), paths)
        found = find(_readable(paths, counted(outcomes, len(paths), "Searching", progress), failures))
        return SearchResults(tuple(chain.from_iterable(found)), tuple(failures))


def search_pictures(
    pictures: Sequence[Pictured], folder: Path, *, top: int, method: Method, progress: Progress = silent
) -> list[list[Match]]:
    """Return up to `top` matches for each picture. An impression is no match for itself."""
    with connect(folder) as connection, start_workers(None) as workers:
        find = _finder(connection, folder, method, top, workers, progress)
        workers.in_process = True
        queries = (Query.of(pictured, method) for pictured in pictures)
        return list(counted(find(queries), len(pictures), "Searching", progress))


def _finder(
    connection: Connection, folder: Path, method: Method, top: int, workers: Workers, progress: Progress
) -> Callable[[Iterable[Query]], Iterator[list[Match]]]:
    """Bring up to date what the method searches in, and return what gives each query's matches."""
    work = partial(find_matches, folder, update_index(connection, folder, workers, progress), top)
    signatures = (
        None if method is Method.AUTO else current_signatures(connection, folder, method, workers, progress)
    )

    def find(queries: Iterable[Query]) -> Iterator[list[Match]]:
        if signatures:
            queries = map(partial(led_by_signature, connection, signatures, top), queries)
        return chain.from_iterable(workers.map(work, handfuls(queries)))

    return find


@time_limit()
def read_queries(path: Path, region: Box | None, page: bool, method: Method) -> list[Query]:
    pictures = picture_ornaments(path, str(path)) if page else [picture_file(path, region, str(path))]
    if not (page or region) and shows_a_page(pictures[0]):
        pictures = picture_ornaments(path, str(path)) or pictures
    return [Query.of(pictured, method) for pictured in pictures]


def _readable(
    paths: list[Path], outcomes: Iterable[list[Query] | InputError], failures: list[Failure]
) -> Iterator[Query]:
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(path), outcome))
        else:
            yield from outcome
