"""An ink comparison arranged for reading: numbered regions and the table of pairs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oakgall.records.captures import Region
from oakgall.records.ink_types import InkType
from oakgall.records.inks import InkComparison, InkCurve, InkPair, InkVerdict, Unit
from oakgall.records.report import ReportContents
from oakgall.records.texture import InkProfile
from oakgall.reports.pictures import PIXEL_BUDGET

MOST_MATRIX_COLUMNS = 18  # as many as fit across a printed page
MOST_LISTED_PAIRS = 5000  # every pair of 100 regions
LEAF_SIZES = (400, 1400)  # pixels, as the square root of the area


@dataclass(frozen=True, slots=True)
class InkLayout:
    comparison: InkComparison
    by_region: bool
    numbers: Mapping[str, int]  # of what was compared, by name: names are too long to draw on a page
    regions: Mapping[str, Region]
    matrix: Sequence[Sequence[InkPair | None]]  # empty if it would be too wide
    listed: Sequence[InkPair]  # least alike first
    verdicts: Mapping[InkVerdict, int]


def numbered(measured: Sequence[InkProfile | InkCurve | InkType]) -> dict[str, int]:
    return {one.name: number for number, one in enumerate(measured, 1)}


def leaf_size(contents: ReportContents) -> int:
    """Return how finely captures are pictured, so that a report of a whole manuscript still opens."""
    kinds = contents.ink_comparisons, contents.ink_surveys, contents.ink_typings
    count = sum(len(result.captures) for kind in kinds for result in kind)
    return min(max(math.isqrt(PIXEL_BUDGET // max(count, 1)), LEAF_SIZES[0]), LEAF_SIZES[1])


def lay_out_inks(comparison: InkComparison) -> InkLayout:
    numbers = numbered(comparison.profiles or comparison.curves)
    names = list(numbers)
    pairs = {frozenset((pair.a, pair.b)): pair for pair in comparison.pairs}
    in_matrix = names if len(names) <= MOST_MATRIX_COLUMNS else []
    ordered = sorted(comparison.pairs, key=lambda pair: (pair.similarity is None, pair.similarity))
    return InkLayout(
        comparison,
        by_region=comparison.by is Unit.REGION,
        numbers=numbers,
        regions={region.name: region for region in comparison.regions},
        matrix=[[pairs.get(frozenset((a, b))) for b in in_matrix] for a in in_matrix],
        listed=ordered[:MOST_LISTED_PAIRS],
        verdicts=Counter(pair.verdict for pair in ordered),
    )
