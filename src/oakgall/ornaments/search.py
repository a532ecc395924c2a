"""Find the impressions in a collection that are most like a picture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.impressions import Impression, impressions_numbered
from oakgall.collection.index import open_index
from oakgall.collection.pictures import Jpegs, find_picture
from oakgall.collection.signatures import Signatures
from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Box
from oakgall.ornaments.indexing import current_signatures, sign_jpeg, update_index
from oakgall.ornaments.queries import (
    QueryImage,
    locate,
    queries_on_page,
    query_from_image,
    shown_of,
    shows_a_page,
)
from oakgall.parallel import Workers, chunks, start_workers
from oakgall.parallel.worker import keep_for_next_task, time_limit
from oakgall.paths import DEFAULT_COLLECTION, Location, as_paths
from oakgall.progress import Progress, counted, silent
from oakgall.reports.tables import Table
from oakgall.vision.arrays import Floats
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.signature import best_first, similarities
from oakgall.vision.matching.descriptors import extract_features
from oakgall.vision.matching.hits import MIN_SHORTLIST, Hit, JudgedHit, judge_hits, look_twice
from oakgall.vision.matching.inverted_file import ProbeBudget
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import QUICK, InvertedFile
from oakgall.vision.matching.verdict import Judgement

MAX_IN_PROCESS = 4  # so few images are searched in less time than it takes to start workers


@dataclass(frozen=True, slots=True)
class Match:
    """One result of a search."""

    query: str
    query_box: Box = field(repr=False)
    rank: int
    impression: Impression
    judgement: Judgement
    # What agrees, in the query file's pixels; None if that is all, or nothing
    query_part: Box | None = field(default=None, repr=False)
    part: Box | None = field(default=None, repr=False)  # the same of the impression, in its page's pixels


@dataclass(frozen=True, slots=True)
class SearchResults:
    """The matches that a search found, and the images that it could not read."""

    matches: tuple[Match, ...]  # by query, then by rank
    failures: tuple[Failure, ...]

    def table(self) -> Table:
        return matches_table(self.matches)


@dataclass(frozen=True, slots=True)
class SearchTask:
    pictured: QueryImage
    signature: Floats | None = None  # for the lettrine methods
    hits: list[Hit] | None = None  # which the signature has chosen

    @classmethod
    def of(cls, pictured: QueryImage, method: Method) -> "SearchTask":
        return cls(pictured, None if method is Method.AUTO else sign_jpeg(pictured.jpeg, method))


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
    with Collection(folder).open() as opened, start_workers(jobs) as workers:
        find = _finder(opened, method, top, workers, progress)
        workers.in_process = len(paths) <= MAX_IN_PROCESS
        outcomes = workers.attempt(partial(read_queries, region=region, page=page, method=method), paths)
        found = find(_readable(paths, counted(outcomes, len(paths), "Searching", progress), failures))
        return SearchResults(tuple(chain.from_iterable(found)), tuple(failures))


def search_pictures(
    pictures: Sequence[QueryImage], folder: Path, *, top: int, method: Method, progress: Progress = silent
) -> list[list[Match]]:
    """Return up to `top` matches for each picture. An impression is no match for itself."""
    with Collection(folder).open() as collection, start_workers(None) as workers:
        find = _finder(collection, method, top, workers, progress)
        workers.in_process = True
        queries = (SearchTask.of(pictured, method) for pictured in pictures)
        return list(counted(find(queries), len(pictures), "Searching", progress))


def _finder(
    collection: Collection, method: Method, top: int, workers: Workers, progress: Progress
) -> Callable[[Iterable[SearchTask]], Iterator[list[Match]]]:
    """Bring up to date what the method searches in, and return what gives each query's matches."""
    work = partial(find_matches, collection.folder, update_index(collection, workers, progress), top)
    signatures = None if method is Method.AUTO else current_signatures(collection, method, workers, progress)

    def find(queries: Iterable[SearchTask]) -> Iterator[list[Match]]:
        if signatures:
            queries = map(partial(with_nearest_signatures, collection, signatures, top), queries)
        return chain.from_iterable(workers.map(work, chunks(queries)))

    return find


@time_limit()
def read_queries(path: Path, region: Box | None, page: bool, method: Method) -> list[SearchTask]:
    pictures = queries_on_page(path, str(path)) if page else [query_from_image(path, region, str(path))]
    if not (page or region) and shows_a_page(pictures[0]):
        pictures = queries_on_page(path, str(path)) or pictures
    return [SearchTask.of(pictured, method) for pictured in pictures]


def _readable(
    paths: list[Path], outcomes: Iterable[list[SearchTask] | InputError], failures: list[Failure]
) -> Iterator[SearchTask]:
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            failures.append(Failure.of(str(path), outcome))
        else:
            yield from outcome


def with_nearest_signatures(
    collection: Collection, signatures: Signatures, top: int, query: SearchTask
) -> SearchTask:
    """Return the query with the pictures whose signatures are nearest to its own."""
    assert query.signature is not None
    alike = similarities(query.signature, signatures.values)
    hits = (
        Hit(stored.impression, stored.block, None, float(alike[row]))
        for row in best_first(alike)
        if (stored := find_picture(collection, int(signatures.pictures[row])))
    )
    return replace(query, hits=list(islice(hits, top + 1)))


def find_matches(folder: Path, indexed: int, top: int, queries: list[SearchTask]) -> list[list[Match]]:
    """Return up to `top` matches for each query. An impression is no match for itself."""
    with Collection(folder).open() as collection:
        index = open_index(collection, at_least=indexed)
        keep_for_next_task(index)
        with collection.snapshot():
            judged = [_judge(collection, index, top, query) for query in queries]
            return [
                _matches(collection, query.pictured, one) for query, one in zip(queries, judged, strict=True)
            ]


def _judge(collection: Collection, index: InvertedFile, top: int, query: SearchTask) -> list[JudgedHit]:
    picture, jpegs = Picture.decode(query.pictured.jpeg), Jpegs(collection)
    described, itself = extract_features(picture), query.pictured.impression and query.pictured.impression.id

    def by_codes(effort: ProbeBudget) -> Iterator[Hit]:
        for candidate in index.shortlist(described, max(top + 1, MIN_SHORTLIST), effort):
            if (stored := find_picture(collection, candidate.number)) and stored.impression != itself:
                yield Hit(stored.impression, stored.block, candidate)

    if query.hits is None:
        return look_twice(picture, described, by_codes, jpegs.__getitem__)[:top]
    verifiable = {hit.impression: hit.candidate for hit in by_codes(QUICK)}
    others = (hit for hit in query.hits if hit.impression != itself)
    hits = (replace(hit, candidate=verifiable.get(hit.impression)) for hit in others)
    return judge_hits(picture, hits, jpegs.__getitem__)[:top]


def _matches(collection: Collection, query: QueryImage, judged: list[JudgedHit]) -> list[Match]:
    impressions = impressions_numbered(collection, [one.impression for one in judged])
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
        if (impression := impressions.get(one.impression))
    ]


def matches_table(matches: Iterable[Match]) -> Table:
    def row(match: Match) -> tuple[object, ...]:
        found, judgement = match.impression, match.judgement
        place = (found.id, found.page.source, found.block)
        return match.query, str(match.query_box), match.rank, *place, judgement.score, judgement.verdict

    columns = ("query", "query_box", "rank", "impression", "file", "block", "score", "verdict")
    return Table(columns, map(row, matches))
