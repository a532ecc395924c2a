"""Measure each search method against a user's own labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from oakgall.collection.database import connect, snapshot
from oakgall.collection.impressions import read_impressions
from oakgall.collection.pictures import Jpegs
from oakgall.errors import InputError, UsageError
from oakgall.ornaments.evaluation import repeated, score_rankings
from oakgall.ornaments.lettrine.signature import best_first, similarities
from oakgall.ornaments.matching.describe import Description, describe
from oakgall.ornaments.matching.neighbours import Effort
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.shortlist import QUICK, THOROUGH, CodeIndex, Codes
from oakgall.records.evaluation import Retrieval
from oakgall.records.lettrine import Method
from oakgall.reports.figures.curves import draw_curves
from oakgall.reports.figures.sheet import check_figure_path, save_figure
from oakgall.sources.labels import read_labels
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location
from oakgall.workflows.progress import Progress, counted, silent
from oakgall.workflows.search.indexing import describe_stored
from oakgall.workflows.search.leads import MIN_SHORTLIST, JudgedLead, Lead, is_found, judge_leads, look_again
from oakgall.workflows.search.signing import sign_jpeg
from oakgall.workflows.workers import Workers, start_workers


def evaluate(
    labels: Location,
    *,
    collection: Location = DEFAULT_COLLECTION,
    methods: str | Iterable[str] = tuple(Method),
    top: int = 20,
    figure: Location | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[Retrieval]:
    """Search the labelled impressions for each one of them, and score each method's first `top` results."""
    chosen = dict.fromkeys(map(Method.named, [methods] if isinstance(methods, str) else methods))
    if top < 1:
        raise UsageError(f"top is {top}. Ask for at least one result.")
    if figure is not None:
        check_figure_path(Path(figure))
    with connect(Path(collection)) as connection, snapshot(connection):
        blocks = read_labels(Path(labels), read_impressions(connection))
        jpegs = {number: Jpegs(connection)[number] for number in blocks}
    if not (queries := repeated(blocks)):
        raise InputError(
            f"{labels} gives no two impressions one block, so there is nothing to find. Add some."
        )
    results = []
    with start_workers(jobs) as workers:
        for method in chosen:
            rankings = rank(method, jpegs, [jpegs[query] for query in queries], top + 1, workers)
            ranked = counted(rankings, len(queries), f"Searching by {method}", progress)
            results.append(score_rankings(method, dict(zip(queries, ranked, strict=True)), blocks, top))
    if figure is not None:
        save_figure(draw_curves(results), Path(figure))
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
    described = workers.map_each(describe_stored, ((place, stored[one]) for place, one in numbers.items()))
    index = CodeIndex((Codes.joined([codes for _, codes in described]),), len(numbers))

    def leads_of(description: Description, effort: Effort) -> list[Lead]:
        shortlist = index.shortlist(description, max(top, MIN_SHORTLIST), effort)
        return [Lead(numbers[one.number], numbers[one.number], one) for one in shortlist]

    def task(query: bytes) -> tuple[bytes, list[Lead], dict[int, bytes]]:
        leads = leads_of(describe(Picture.decode(query)), QUICK)
        return query, leads, {lead.impression: stored[lead.impression] for lead in leads}

    def ranking(query: bytes, judged: list[JudgedLead]) -> list[int]:
        if not is_found(judged):  # which is rare, since a query that is stored finds itself
            description = describe(picture := Picture.decode(query))
            leads = leads_of(description, THOROUGH)
            judged = look_again(picture, description, judged, leads, stored.__getitem__)
        return [one.impression for one in judged[:top]]

    return map(ranking, queries, workers.map(_first_look, map(task, queries)))


def _first_look(task: tuple[bytes, list[Lead], dict[int, bytes]]) -> list[JudgedLead]:
    query, leads, jpegs = task
    return judge_leads(Picture.decode(query), leads, jpegs.__getitem__)
