"""Score rankings against labels."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from oakgall.records.evaluation import Retrieval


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
        right = [labels[one] == labels[query] for one in ranking if one != query][:top]
        row[: len(right)] = right
    wanted = np.array([counts[labels[query]] - 1 for query in rankings])
    found = hits.cumsum(axis=1)
    precision, recall = found / np.arange(1, top + 1), found / wanted[:, None]
    average = (precision * hits).sum(axis=1) / np.minimum(wanted, top)
    curves = (tuple(curve.mean(axis=0).tolist()) for curve in (precision, recall))
    return Retrieval(method, len(rankings), float(average.mean()), *curves)
