"""The numbers behind the texture method's figures. Clusters are numbered from 1."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple

import numpy as np

from oakgall.records.arrays import Floats
from oakgall.records.ink_evaluation import InkEvaluation
from oakgall.records.inks import InkPair
from oakgall.records.texture import TextureEvidence
from oakgall.reports.tables import Table


def window_table(evidence: TextureEvidence) -> Table:
    rows = (
        (one.region.capture, one.region.name, *astuple(box), label + 1)
        for one in evidence.segments
        for box, label in zip(one.windows, one.window_labels.tolist(), strict=True)
    )
    return Table(("capture", "segment", "x", "y", "width", "height", "cluster"), rows)


def feature_table(evidence: TextureEvidence) -> Table:
    rows = (
        (one.region.capture, one.region.name, box.x, box.y, str(band), *(_rounded(v, 8) for v in values))
        for band in evidence.bands
        for one in evidence.segments
        for box, values in zip(one.windows, one.features[band].tolist(), strict=True)
    )
    return Table(("capture", "segment", "x", "y", "band", *evidence.feature_names), rows)


def vote_table(evidence: TextureEvidence) -> Table:
    clusters = [f"cluster_{number + 1}" for number in range(evidence.settings.clusters)]
    rows = (
        (one.region.capture, one.region.name, len(one.windows), one.label + 1, *map(_rounded, one.votes))
        for one in evidence.segments
    )
    return Table(("capture", "segment", "windows", "label", *clusters), rows)


def cluster_members(evidence: TextureEvidence, groups: Mapping[str, str]) -> list[dict[str, int]]:
    """Count each cluster's windows by the group, such as the ink, of their region or page."""
    members = [dict.fromkeys(groups.values(), 0) for _ in range(evidence.settings.clusters)]
    for segment in evidence.segments:
        for label in segment.window_labels:
            members[label][groups[segment.owner]] += 1
    return members


def cluster_table(members: Sequence[Mapping[str, int]], kind: str) -> Table:
    rows = (
        (number, name, count, _rounded(count / sum(counts.values())))
        for number, counts in enumerate(members, 1)
        for name, count in counts.items()
        if count
    )
    return Table(("cluster", kind, "windows", "share"), rows)


def similarity_matrix(names: Sequence[str], pairs: Iterable[InkPair]) -> Floats:
    """Return every pair's similarity, with NaN on the diagonal and for what could not be measured."""
    places = {name: place for place, name in enumerate(names)}
    matrix = np.full((len(names), len(names)), np.nan)
    for pair in pairs:
        if pair.similarity is not None:
            matrix[places[pair.a], places[pair.b]] = matrix[places[pair.b], places[pair.a]] = pair.similarity
    return matrix


def similarity_table(names: Sequence[str], books: Sequence[str], matrix: Floats) -> Table:
    rows = ((name, book, *map(_rounded, row)) for name, book, row in zip(names, books, matrix, strict=True))
    return Table(("name", "book", *names), rows)


def distance_table(evaluation: InkEvaluation) -> Table:
    rows = zip(evaluation.inks, evaluation.distances, strict=True)
    return Table(("(ink)", *evaluation.inks), [(ink, *map(_rounded, row)) for ink, row in rows])


def confusion_table(evaluation: InkEvaluation) -> Table:
    rows = zip(evaluation.inks, evaluation.confusion, strict=True)
    return Table(("(ink)", *evaluation.inks, "(none)"), [(ink, *row) for ink, row in rows])


def _rounded(value: float | None, places: int = 3) -> float | None:
    return None if value is None or np.isnan(value) else round(float(value), places)
