"""An ink comparison arranged for reading: numbered regions, their pages, and the table of pairs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oakgall.records.captures import CapturePicture, Region
from oakgall.records.inks import InkComparison, InkPair, InkVerdict, Unit

MOST_MATRIX_COLUMNS = 18  # as many as fit across a printed page
MOST_LISTED_PAIRS = 5000  # every pair of 100 regions


@dataclass(frozen=True, slots=True)
class Leaf:
    capture: CapturePicture
    regions: Sequence[Region]


@dataclass(frozen=True, slots=True)
class InkLayout:
    comparison: InkComparison
    by_region: bool
    numbers: Mapping[str, int]  # of what was compared, by name: names are too long to draw on a page
    regions: Mapping[str, Region]
    leaves: Sequence[Leaf]
    matrix: Sequence[Sequence[InkPair | None]]  # empty if it would be too wide
    listed: Sequence[InkPair]  # least alike first
    verdicts: Mapping[InkVerdict, int]


def lay_out_inks(comparison: InkComparison) -> InkLayout:
    names = [profile.name for profile in comparison.profiles]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in comparison.pairs}
    in_matrix = names if len(names) <= MOST_MATRIX_COLUMNS else []
    ordered = sorted(comparison.pairs, key=lambda pair: (pair.similarity is None, pair.similarity))
    return InkLayout(
        comparison,
        by_region=comparison.by is Unit.REGION,
        numbers={name: number for number, name in enumerate(names, 1)},
        regions={region.name: region for region in comparison.regions},
        leaves=[
            Leaf(capture, [region for region in comparison.regions if region.capture == capture.name])
            for capture in comparison.captures
        ],
        matrix=[[pairs.get(frozenset((a, b))) for b in in_matrix] for a in in_matrix],
        listed=ordered[:MOST_LISTED_PAIRS],
        verdicts=Counter(pair.verdict for pair in ordered),
    )
