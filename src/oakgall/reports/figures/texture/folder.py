"""Write every figure and table of a comparison into one folder, under the paper's numbers."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from oakgall.records.captures import CapturePicture
from oakgall.records.ink_evaluation import InkEvaluation
from oakgall.records.inks import InkComparison, Unit
from oakgall.records.texture import Segment, TextureEvidence
from oakgall.reports.figures.sheet import ENDINGS, save_figure
from oakgall.reports.figures.texture import tables
from oakgall.reports.figures.texture.clusters import draw_clusters
from oakgall.reports.figures.texture.features import draw_features
from oakgall.reports.figures.texture.matrices import draw_known_inks, draw_similarities
from oakgall.reports.figures.texture.segments import draw_segments, draw_votes
from oakgall.reports.tables import Table, save_csv

MOST_PAGES = 12  # drawn for Fig. 2, at about two seconds each. The tables have every page
MOST_VOTES = 4  # segments drawn for Fig. 4
NOT_KNOWN = "(not known)"
OWN_FILES = re.compile(
    r"(fig2-(segments-\d+|windows)|fig3-features|fig4-votes|fig5-(known-inks|distances|confusion)"
    r"|fig6-clusters|similarities)\.(png|svg|pdf|csv)"
)

Outputs = Iterator[tuple[str, Figure | Table]]


def write_outputs(
    folder: Path, comparison: InkComparison, evidence: TextureEvidence, known: InkEvaluation | None
) -> None:
    """Write figures as PNG, SVG and PDF, and tables as CSV, in place of those of any earlier run."""
    for path in folder.iterdir():
        if OWN_FILES.fullmatch(path.name):
            path.unlink()  # one that this run does not write would be taken for its own
    for name, output in _outputs(comparison, evidence, known):
        if isinstance(output, Figure):
            for ending in ENDINGS:
                save_figure(output, folder / f"{name}{ending}")
                output.set_layout_engine("none")  # laid out once: it takes as long as the drawing
        else:
            save_csv(*output, folder / f"{name}.csv")


def _outputs(comparison: InkComparison, evidence: TextureEvidence, known: InkEvaluation | None) -> Outputs:
    settings = evidence.settings
    yield from _similarities(comparison, str(settings))
    if not evidence.segments:
        return
    inks = {one.name: one.ink for one in known.regions} if known else {}
    owners = [segment.owner for segment in evidence.segments]
    groups = {owner: inks.get(owner, NOT_KNOWN) if known else owner for owner in owners}
    kind = "ink" if known else comparison.by.value

    for number, picture in enumerate(comparison.captures[:MOST_PAGES], 1):
        own = [segment for segment in evidence.segments if segment.region.capture == picture.name]
        yield f"fig2-segments-{number}", draw_segments(picture, own, settings)
    yield "fig2-windows", tables.window_table(evidence)
    yield "fig3-features", draw_features(evidence, groups, kind, settings)
    yield "fig3-features", tables.feature_table(evidence)
    yield "fig4-votes", draw_votes([*_examples(evidence, groups)], comparison.captures, settings)
    yield "fig4-votes", tables.vote_table(evidence)
    if known:
        yield "fig5-known-inks", draw_known_inks(known, str(settings))
        yield "fig5-distances", tables.distance_table(known)
        yield "fig5-confusion", tables.confusion_table(known)
    members = tables.cluster_members(evidence, groups)
    yield "fig6-clusters", draw_clusters(members, kind, settings)
    yield "fig6-clusters", tables.cluster_table(members, kind)


def _examples(evidence: TextureEvidence, groups: Mapping[str, str]) -> Iterator[Segment]:
    """Yield a segment with the most windows for each of the first few groups, from the middle of its page."""
    for group in list(dict.fromkeys(groups.values()))[:MOST_VOTES]:
        own = [segment for segment in evidence.segments if groups[segment.owner] == group]
        most = max(len(segment.windows) for segment in own)
        largest = [segment for segment in own if len(segment.windows) == most]
        yield largest[len(largest) // 2]


def _similarities(comparison: InkComparison, caption: str) -> Outputs:
    """Tables 3 to 5 as one: book by book, so that each of them is a block of it."""
    books = {picture.name: _book(picture) for picture in comparison.captures}
    if comparison.by is Unit.REGION:
        books = {region.name: books[region.capture] for region in comparison.regions}
    order = list(dict.fromkeys(books.values()))
    names = sorted(books, key=lambda name: order.index(books[name]))
    matrix, beside = tables.similarity_matrix(names, comparison.pairs), [books[name] for name in names]
    yield "similarities", draw_similarities(names, beside, matrix, caption)
    yield "similarities", tables.similarity_table(names, beside, matrix)


def _book(picture: CapturePicture) -> str:
    """Name a page's book, with the shelfmark and date that the bands table gives it."""
    cells = {heading.casefold(): text for band in picture.bands for heading, text in band.other.items()}
    return ", ".join(filter(None, (cells.get("shelfmark") or picture.book, cells.get("date"))))
