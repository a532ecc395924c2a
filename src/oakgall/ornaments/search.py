"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from oakgall.collection import Collection
from oakgall.collection.impressions import impressions_numbered
from oakgall.collection.index import open_index
from oakgall.collection.pictures import Jpegs, find_picture
from oakgall.collection.signatures import Signatures
from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.indexing import current_signatures, sign_jpeg, update_index
from oakgall.ornaments.queries import (
    Match,
    QueryImage,
    QueryLike,
    as_query,
    locate,
    queries_in,
    resolve_query,
    shown_of,
)
from oakgall.parallel import Workers, chunks, start_workers
from oakgall.parallel.worker import keep_for_next_task, time_limit
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.progress import Progress, counted, silent
from oakgall.reports.tables import Table
from oakgall.sources.images.memory import ImageSource, image_names
from oakgall.vision.arrays import Floats
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.signature import best_first, similarities
from oakgall.vision.matching.descriptors import extract_features
from oakgall.vision.matching.hits import MIN_SHORTLIST, Hit, JudgedHit, judge_hits, look_twice
from oakgall.vision.matching.inverted_file import ProbeBudget
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import QUICK, InvertedFile

# So few images, or pictures that have been read, are searched in less time than it takes to start workers.
MAX_UNREAD_IN_PROCESS, MAX_IN_PROCESS = 4, 16


@dataclass(frozen=True, slots=True)
class SearchResults:
    """The matches that a search found, and the images that it could not read."""

    matches: tuple[Match, ...]  # by query, then by rank
    failures: tuple[Failure, ...]

    def table(self) -> Table:
        return matches_table(self.matches)


@dataclass(frozen=True, slots=True)
class SearchTask:
    query: QueryImage
    signature: Floats | None = None  # for the lettrine methods
    hits: list[Hit] | None = None  # which the signature has chosen

    @classmethod
    def of(cls, query: QueryImage, method: Method) -> "SearchTask":
        return cls(query, None if method is Method.AUTO else sign_jpeg(query.jpeg, method))


def search(
    images: QueryLike | Iterable[QueryLike],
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

    An image that looks like a page of text is searched by its ornaments even without `page`. An impression,
    or its number, may stand for an image, and is no match for itself.
    The methods `mst` and `pgh` choose, order and score the matches. No verdict rests on them.
    """
    if page and region:
        raise UsageError("Search either a region or every ornament on the page, not both.")
    if top < 1:
        raise UsageError(f"top is {top}. Ask for at least one result.")
    method, sources = Method.named(method), _resolved(images, Path(collection))
    failures: list[Failure] = []
    with Collection(collection).open() as opened, start_workers(jobs) as workers:
        find = _finder(opened, method, top, workers, progress)
        unread = sum(not isinstance(source, QueryImage) for source in sources)
        workers.in_process = unread <= MAX_UNREAD_IN_PROCESS and len(sources) <= MAX_IN_PROCESS
        outcomes = workers.attempt(partial(read_queries, region=region, page=page, method=method), sources)
        found = find(_readable(sources, counted(outcomes, len(sources), "Searching", progress), failures))
        return SearchResults(tuple(chain.from_iterable(found)), tuple(failures))


def _finder(
    collection: Collection, method: Method, top: int, workers: Workers, progress: Progress
) -> Callable[[Iterable[SearchTask]], Iterator[list[Match]]]:
    """Bring up to date what the method searches in, and return what gives each query's matches."""
    work = partial(find_matches, collection.folder, update_index(collection, workers, progress), top)
    signatures = None if method is Method.AUTO else current_signatures(collection, method, workers, progress)

    def find(tasks: Iterable[SearchTask]) -> Iterator[list[Match]]:
        if signatures:
            tasks = map(partial(with_nearest_signatures, collection, signatures, top), tasks)
        return chain.from_iterable(workers.map(work, chunks(tasks)))

    return find


def _resolved(images: QueryLike | Iterable[QueryLike], folder: Path) -> list[ImageSource | QueryImage]:
    is_one = (
        isinstance(images, str) or not isinstance(images, Iterable) or getattr(images, "ndim", 1) in (2, 3)
    )
    given: list[Any] = [images] if is_one else list(cast(Iterable[QueryLike], images))
    return [
        resolve_query(image, folder, name) for image, name in zip(given, image_names(len(given)), strict=True)
    ]


@time_limit()
def read_queries(
    source: ImageSource | QueryImage, region: Box | None, page: bool, method: Method
) -> list[SearchTask]:
    if isinstance(source, QueryImage):
        return [SearchTask.of(as_query(source, region), method)]
    return [SearchTask.of(query, method) for query in queries_in(source, region, str(source), page=page)]


def _readable(
    sources: Sequence[object], outcomes: Iterable[list[SearchTask] | InputError], failures: list[Failure]
) -> Iterator[SearchTask]:
    for source, outcome in zip(sources, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(source), outcome))
        else:
            yield from outcome


def with_nearest_signatures(
    collection: Collection, signatures: Signatures, top: int, task: SearchTask
) -> SearchTask:
    """Return the query with the pictures whose signatures are nearest to its own."""
    assert task.signature is not None
    alike = similarities(task.signature, signatures.values)
    hits = (
        Hit(stored.impression, stored.block, None, float(alike[row]))
        for row in best_first(alike)
        if (stored := find_picture(collection, int(signatures.pictures[row])))
    )
    return replace(task, hits=list(islice(hits, top + 1)))


def find_matches(folder: Path, indexed: int, top: int, tasks: list[SearchTask]) -> list[list[Match]]:
    """Return up to `top` matches for each query. An impression is no match for itself."""
    with Collection(folder).open() as collection:
        index = open_index(collection, at_least=indexed)
        keep_for_next_task(index)
        with collection.snapshot():
            judged = [_judge(collection, index, top, task) for task in tasks]
            return [_matches(collection, task.query, hits) for task, hits in zip(tasks, judged, strict=True)]


def _judge(collection: Collection, index: InvertedFile, top: int, task: SearchTask) -> list[JudgedHit]:
    picture, jpegs = Picture.decode(task.query.jpeg), Jpegs(collection)
    described, itself = extract_features(picture), task.query.impression and task.query.impression.id
    wholes = bool(itself) and task.query.is_whole

    def by_codes(budget: ProbeBudget) -> Iterator[Hit]:
        for candidate in index.shortlist(described, max(top + 1, MIN_SHORTLIST), budget):
            if (stored := find_picture(collection, candidate.number)) and stored.impression != itself:
                yield Hit(stored.impression, stored.block, candidate)

    if task.hits is None:
        return look_twice(picture, described, by_codes, jpegs.__getitem__, wholes=wholes)[:top]
    verifiable = {hit.impression: hit.candidate for hit in by_codes(QUICK)}
    others = (hit for hit in task.hits if hit.impression != itself)
    hits = (replace(hit, candidate=verifiable.get(hit.impression)) for hit in others)
    return judge_hits(picture, hits, jpegs.__getitem__, wholes=wholes)[:top]


def _matches(collection: Collection, query: QueryImage, judged: list[JudgedHit]) -> list[Match]:
    impressions = impressions_numbered(collection, [hit.impression for hit in judged])
    return [
        Match(
            query.name,
            query.box,
            rank,
            impression,
            hit.judgement,
            locate(hit.query_part, query.shown),
            locate(hit.part, shown_of(impression)),
        )
        for rank, hit in enumerate(judged, start=1)
        if (impression := impressions.get(hit.impression))
    ]


def matches_table(matches: Iterable[Match]) -> Table:
    def row(match: Match) -> tuple[object, ...]:
        found, judgement = match.impression, match.judgement
        place = (found.id, found.page.source, found.block)
        said = (judgement.score, judgement.verdict, " ".join(map(str, judgement.through)))
        return match.query, str(match.query_box), match.rank, *place, *said

    columns = ("query", "query_box", "rank", "impression", "file", "block", "score", "verdict", "through")
    return Table(columns, map(row, matches))
