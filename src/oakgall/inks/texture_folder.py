"""The texture method's figures and the numbers behind them, as a folder of files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from oakgall.inks.compare import InkComparison
from oakgall.inks.evaluate import InkEvaluation, confusion_table, distance_table
from oakgall.inks.texture_figures import (
    draw_clusters,
    draw_features,
    draw_known_inks,
    draw_segments,
    draw_similarities,
    draw_votes,
)
from oakgall.reports.figures import FigureFormat, save_figure
from oakgall.reports.tables import Table, rounded, save_csv
from oakgall.sources.captures import CapturePicture
from oakgall.vision.arrays import Floats
from oakgall.vision.ink_verdicts import InkPair, Unit
from oakgall.vision.texture.compare import Segment, TextureEvidence

# -- Write every figure and table of a comparison into one folder, under the paper's numbers.

MAX_PAGES = 12  # drawn for Fig. 2, at about two seconds each. The tables have every page
MAX_VOTES = 4  # segments drawn for Fig. 4
NOT_KNOWN = "(not known)"
OWN_FILES = re.compile(
    r"(fig2-(segments-\d+|windows)|fig3-features|fig4-votes|fig5-(known-inks|distances|confusion)"
    r"|fig6-clusters|similarities)\.(png|svg|pdf|csv)"
)

Outputs = Iterator[tuple[str, Figure | Table]]


def write_outputs(
    folder: Path,
    kind: FigureFormat,
    comparison: InkComparison,
    evidence: TextureEvidence,
    known: InkEvaluation | None,
) -> None:
    """Write the figures, and the tables as CSV, in place of those of any earlier run."""
    for path in folder.iterdir():
        if OWN_FILES.fullmatch(path.name):
            path.unlink()  # one that this run does not write would be taken for its own
    for name, output in _outputs(comparison, evidence, known):
        if isinstance(output, Figure):
            save_figure(output, folder / f"{name}.{kind}")
        else:
            save_csv(*output, folder / f"{name}.csv")


def _outputs(comparison: InkComparison, evidence: TextureEvidence, known: InkEvaluation | None) -> Outputs:
    settings = evidence.settings
    yield "similarities", similarity_figure(comparison)
    yield "similarities", similarity_table(*_similarities(comparison))
    if not evidence.segments:
        return
    inks = {region.name: region.ink for region in known.regions} if known else {}
    owners = [segment.owner for segment in evidence.segments]
    groups = {owner: inks.get(owner, NOT_KNOWN) if known else owner for owner in owners}
    kind = "ink" if known else comparison.by.value

    for number, picture in enumerate(comparison.captures[:MAX_PAGES], 1):
        own = [segment for segment in evidence.segments if segment.region.capture == picture.name]
        yield f"fig2-segments-{number}", draw_segments(picture, own, settings)
    yield "fig2-windows", window_table(evidence)
    yield "fig3-features", draw_features(evidence, groups, kind, settings)
    yield "fig3-features", feature_table(evidence)
    yield "fig4-votes", draw_votes([*_examples(evidence, groups)], comparison.captures, settings)
    yield "fig4-votes", vote_table(evidence)
    if known:
        yield "fig5-known-inks", draw_known_inks(known, str(settings))
        yield "fig5-distances", distance_table(known)
        yield "fig5-confusion", confusion_table(known)
    members = cluster_members(evidence, groups)
    yield "fig6-clusters", draw_clusters(members, kind, settings)
    yield "fig6-clusters", cluster_table(members, kind)


def _examples(evidence: TextureEvidence, groups: Mapping[str, str]) -> Iterator[Segment]:
    """Yield a segment with the most windows for each of the first few groups, from the middle of its page."""
    for group in list(dict.fromkeys(groups.values()))[:MAX_VOTES]:
        own = [segment for segment in evidence.segments if groups[segment.owner] == group]
        most = max(len(segment.windows) for segment in own)
        largest = [segment for segment in own if len(segment.windows) == most]
        yield largest[len(largest) // 2]


def similarity_figure(comparison: InkComparison) -> Figure:
    return draw_similarities(*_similarities(comparison), str(comparison.settings))


def _similarities(comparison: InkComparison) -> tuple[list[str], list[str], Floats]:
    """Return the names, their books and their matrix: Tables 3 to 5 as one, with a block for each book."""
    books = {picture.name: _book(picture) for picture in comparison.captures}
    if comparison.by is Unit.REGION:
        books = {region.name: books[region.capture] for region in comparison.regions}
    order = list(dict.fromkeys(books.values()))
    names = sorted(books, key=lambda name: order.index(books[name]))
    return names, [books[name] for name in names], similarity_matrix(names, comparison.pairs)


def _book(picture: CapturePicture) -> str:
    """Name a page's book, with the shelfmark and date that the bands table gives it."""
    cells = {heading.casefold(): text for band in picture.bands for heading, text in band.other.items()}
    return ", ".join(filter(None, (cells.get("shelfmark") or picture.book, cells.get("date"))))


# -- The numbers behind the texture method's figures. Clusters are numbered from 1.


def window_table(evidence: TextureEvidence) -> Table:
    rows = (
        (segment.region.capture, segment.region.name, *astuple(box), label + 1)
        for segment in evidence.segments
        for box, label in zip(segment.windows, segment.window_labels.tolist(), strict=True)
    )
    return Table(("capture", "segment", "x", "y", "width", "height", "cluster"), rows)


def feature_table(evidence: TextureEvidence) -> Table:
    rows = (
        (
            segment.region.capture,
            segment.region.name,
            box.x,
            box.y,
            str(band),
            *(rounded(v, 8) for v in values),
        )
        for band in evidence.bands
        for segment in evidence.segments
        for box, values in zip(segment.windows, segment.features[band].tolist(), strict=True)
    )
    return Table(("capture", "segment", "x", "y", "band", *evidence.feature_names), rows)


def vote_table(evidence: TextureEvidence) -> Table:
    clusters = [f"cluster_{number + 1}" for number in range(evidence.settings.clusters)]
    rows = (
        (
            segment.region.capture,
            segment.region.name,
            len(segment.windows),
            segment.label + 1,
            *map(rounded, segment.votes),
        )
        for segment in evidence.segments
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
        (number, name, count, rounded(count / sum(counts.values())))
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
    rows = ((name, book, *map(rounded, row)) for name, book, row in zip(names, books, matrix, strict=True))
    return Table(("name", "book", *names), rows)
