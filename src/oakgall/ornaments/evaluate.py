"""How well a method does against a user's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oakgall.collection import Collection
from oakgall.collection.impressions import Impression, read_impressions
from oakgall.collection.pictures import Jpegs
from oakgall.errors import InputError, UsageError
from oakgall.ornaments.indexing import features_of_stored, sign_jpeg
from oakgall.parallel import Workers, start_workers
from oakgall.paths import DEFAULT_COLLECTION, Location, as_typed
from oakgall.progress import Progress, counted, silent
from oakgall.reports.figures import (
    MARKERS,
    PALETTE,
    Plotted,
    check_figure_path,
    new_figure,
    save_plot,
)
from oakgall.reports.tables import Table
from oakgall.sources.tables import Row, read_table
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.signature import best_first, similarities
from oakgall.vision.matching.descriptors import Features, extract_features
from oakgall.vision.matching.hits import MIN_SHORTLIST, Hit, JudgedHit, is_found, judge_hits, look_again
from oakgall.vision.matching.inverted_file import ProbeBudget
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import QUICK, THOROUGH, Codes, InvertedFile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALIASES = {"label": "block", "id": "impression", "filename": "file", "file name": "file"}


@dataclass(frozen=True, slots=True)
class Retrieval(Plotted):
    """How well one method's rankings put the like with the like. Each figure is a mean over the queries."""

    method: str
    queries: int
    mean_average_precision: float
    precision: tuple[float, ...]  # of the first 1, 2, 3... results
    recall: tuple[float, ...]

    @property
    def top1(self) -> float:
        return self.precision[0]

    def table(self) -> Table:
        return Evaluation([self]).table()

    def _draw(self) -> "Figure":
        return draw_curves([self])


class Evaluation(list[Retrieval], Plotted):
    """A list with the figures of each method."""

    def table(self) -> Table:
        rows = [
            (
                scored.method,
                scored.queries,
                *_rounded(scored.mean_average_precision, scored.top1, scored.recall[-1]),
            )
            for scored in self
        ]
        return Table(("method", "queries", "map", "top1", "recall"), rows)

    def curves(self) -> Table:
        """Return recall and precision at each rank."""
        rows = [
            (scored.method, rank, *_rounded(*point))
            for scored in self
            for rank, point in enumerate(zip(scored.recall, scored.precision, strict=True), start=1)
        ]
        return Table(("method", "rank", "recall", "precision"), rows)

    def _draw(self) -> "Figure":
        return draw_curves(self)


def _rounded(*figures: float) -> list[float]:
    return [round(figure, 4) for figure in figures]


def evaluate(
    labels: Location,
    *,
    collection: Location = DEFAULT_COLLECTION,
    methods: str | Iterable[str] = tuple(Method),
    top: int = 20,
    figure: Location | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Search the labelled impressions for each one of them, and score each method's first `top` results."""
    chosen = dict.fromkeys(map(Method.named, [methods] if isinstance(methods, str) else methods))
    if top < 1:
        raise UsageError(f"top is {top}. Ask for at least one result.")
    check_figure_path(figure)
    with Collection(collection).reading() as opened:
        blocks = read_labels(Path(labels), read_impressions(opened))
        jpegs = {number: Jpegs(opened)[number] for number in blocks}
    if not (queries := repeated(blocks)):
        raise InputError(
            f"{labels} gives no two impressions one block, so there is nothing to find. Add some."
        )
    results = Evaluation()
    with start_workers(jobs) as workers:
        for method in chosen:
            rankings = rank(method, jpegs, [jpegs[query] for query in queries], top + 1, workers)
            ranked = counted(rankings, len(queries), f"Searching by {method}", progress)
            results.append(score_rankings(method, dict(zip(queries, ranked, strict=True)), blocks, top))
    save_plot(results, figure)
    return results


def rank(
    method: Method, stored: Mapping[int, bytes], queries: Sequence[bytes], top: int, workers: Workers
) -> Iterator[list[int]]:
    """Yield each query's best stored pictures, as `search` would in a collection of those alone."""
    if method is Method.AUTO:
        return _rank_by_cuts(stored, queries, top, workers)
    distinct = list(dict.fromkeys([*stored.values(), *queries]))
    signed = dict(zip(distinct, workers.map(partial(sign_jpeg, method=method), distinct), strict=True))
    numbers, values = np.array(list(stored)), np.array([signed[jpeg] for jpeg in stored.values()], np.float32)
    return (numbers[best_first(similarities(signed[query], values))[:top]].tolist() for query in queries)


def _rank_by_cuts(
    stored: Mapping[int, bytes], queries: Sequence[bytes], top: int, workers: Workers
) -> Iterator[list[int]]:
    numbers = dict(enumerate(stored, start=1))
    described = workers.map_each(
        features_of_stored, ((place, stored[impression]) for place, impression in numbers.items())
    )
    index = InvertedFile((Codes.joined([codes for _, codes in described]),), len(numbers))

    def hits_of(features: Features, budget: ProbeBudget) -> list[Hit]:
        shortlist = index.shortlist(features, max(top, MIN_SHORTLIST), budget)
        return [
            Hit(numbers[candidate.number], numbers[candidate.number], candidate) for candidate in shortlist
        ]

    def task(query: bytes) -> tuple[bytes, list[Hit], dict[int, bytes]]:
        hits = hits_of(extract_features(Picture.decode(query)), QUICK)
        return query, hits, {hit.impression: stored[hit.impression] for hit in hits}

    def ranking(query: bytes, judged: list[JudgedHit]) -> list[int]:
        if not is_found(judged):  # which is rare, since a query that is stored finds itself
            features = extract_features(picture := Picture.decode(query))
            hits = hits_of(features, THOROUGH)
            judged = look_again(picture, features, judged, hits, stored.__getitem__)
        return [hit.impression for hit in judged[:top]]

    return map(ranking, queries, workers.map(_first_look, map(task, queries)))


def _first_look(task: tuple[bytes, list[Hit], dict[int, bytes]]) -> list[JudgedHit]:
    query, hits, jpegs = task
    return judge_hits(Picture.decode(query), hits, jpegs.__getitem__)


def repeated(labels: Mapping[int, str]) -> list[int]:
    """Return the impressions that have something to find: another with the same label."""
    counts = Counter(labels.values())
    return [number for number, label in labels.items() if counts[label] > 1]


def score_rankings(
    method: str, rankings: Mapping[int, Sequence[int]], labels: Mapping[int, str], top: int
) -> Retrieval:
    """Return the figures over each query's first `top` results, leaving out the query itself.

    Average precision is the sum of the precisions at the right results, over the number of right results
    that `top` has room for. A place that a method leaves empty counts as wrong.
    """
    counts = Counter(labels.values())
    hits = np.zeros((len(rankings), top))
    for row, (query, ranking) in zip(hits, rankings.items(), strict=True):
        right = [labels[impression] == labels[query] for impression in ranking if impression != query][:top]
        row[: len(right)] = right
    wanted = np.array([counts[labels[query]] - 1 for query in rankings])
    found = hits.cumsum(axis=1)
    precision, recall = found / np.arange(1, top + 1), found / wanted[:, None]
    average = (precision * hits).sum(axis=1) / np.minimum(wanted, top)
    curves = (tuple(curve.mean(axis=0).tolist()) for curve in (precision, recall))
    return Retrieval(method, len(rankings), float(average.mean()), *curves)


def read_labels(path: Path, impressions: Sequence[Impression]) -> dict[int, str]:
    """Return the label of each impression that the table gives one, by number."""
    numbers = {impression.id for impression in impressions}
    by_name = defaultdict(list)
    for impression in impressions:
        by_name[_parts(impression.page.source)[-1:]].append(impression)
    labels: dict[int, str] = {}
    for row in read_table(path, ["block"], _ALIASES):
        if label := row.text("block"):
            number = _by_number(row, numbers) if row.text("impression") else _by_file(row, by_name)
            if labels.setdefault(number, label) != label:
                raise row.error(
                    f"impression {number} is already labelled '{labels[number]}'. Keep one label."
                )
    return dict(sorted(labels.items()))


def _by_number(row: Row, numbers: set[int]) -> int:
    number = row.number("impression")
    if number not in numbers:
        raise row.error(
            f"the collection has no impression {row.text('impression')}. See the list of impressions."
        )
    return int(number)


def _by_file(row: Row, by_name: Mapping[tuple[str, ...], list[Impression]]) -> int:
    """Return the impression in the file at that path from the table or, failing that, whose path ends so."""
    file = row.text("file").replace("\\", "/")  # as typed on Windows
    ending = _parts(file)
    if not ending:
        raise row.error("no impression is named. Give its number under `impression`, or its `file`.")
    named, whole = by_name.get(ending[-1:], []), _parts(str((row.path.parent / file).resolve()))
    found = [impression for impression in named if _parts(impression.page.source) == whole] or [
        impression for impression in named if _parts(impression.page.source)[-len(ending) :] == ending
    ]
    if not found:
        raise row.error(f"the collection has no impression from '{file}'. Add the file, or remove the row.")
    if len(found) > 1:
        raise row.error(
            f"'{file}' fits {len(found)} impressions, such as {found[0].id} and {found[1].id}. "
            "Give more of its path, or the number under `impression`."
        )
    return found[0].id


def _parts(path: str) -> tuple[str, ...]:
    return Path(as_typed(path)).parts


def draw_curves(results: Sequence[Retrieval]) -> "Figure":
    from matplotlib.ticker import MaxNLocator

    figure = new_figure(8, 4.2)
    trade, depth = figure.subplots(1, 2)
    for scored, colour, marker in zip(results, cycle(PALETTE), cycle(MARKERS)):
        label = f"{scored.method}: mAP {scored.mean_average_precision:.3f}, top-1 {scored.top1:.3f}"
        trade.plot(scored.recall, scored.precision, color=colour, marker=marker, markersize=3, label=label)
        depth.plot(range(1, len(scored.recall) + 1), scored.recall, color=colour, marker=marker, markersize=3)
    trade.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), title="After each result")
    depth.set(xlabel="Results looked at", ylabel="Recall", title="Repeats found")
    depth.xaxis.set_major_locator(MaxNLocator(integer=True))
    for panel in (trade, depth):
        panel.set_ylim(0, 1.02)
        panel.grid(color="0.9")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return figure
