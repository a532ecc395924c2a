"""Check a method on regions whose inks are known: Fig. 5 of Licata et al., for any method."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Region
from oakgall.inks.compare import InkComparison, compare_inks
from oakgall.inks.reading import RegionsLike, find_with_regions
from oakgall.paths import Location
from oakgall.progress import Progress, silent
from oakgall.reports.figures import Plotted, check_figure_path, save_plot
from oakgall.reports.tables import Table, rounded
from oakgall.sources.captures import CaptureOptions
from oakgall.sources.captures.finding import CaptureLike
from oakgall.vision.ink_verdicts import InkMethod, InkPair, InkVerdict, Unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK_COLUMN = "ink"  # of the regions table
TIED = 1e-9  # mean similarities that are closer than this differ by rounding alone


@dataclass(frozen=True, slots=True)
class Classification:
    """The ink that one region was taken for, judged by the other regions alone."""

    name: str
    ink: str  # the known one
    taken_for: str | None
    cause: str = ""  # why it was taken for none


@dataclass(frozen=True, slots=True)
class InkEvaluation(Plotted):
    """How well a method parts regions of known ink."""

    method: InkMethod
    inks: tuple[str, ...]  # the order of both matrices' rows and columns
    regions: tuple[Classification, ...]
    distances: tuple[tuple[float | None, ...], ...]  # mean of 1 - similarity; None with no pair to measure
    auc: float | None  # the chance that a pair in one ink is more alike than a pair in two
    one_ink: Mapping[InkVerdict, int]  # the verdicts on the pairs in one ink
    two_inks: Mapping[InkVerdict, int]
    failures: tuple[Failure, ...] = ()

    caption: str = field(default="", repr=False)  # what was held out, and the settings

    @property
    def confusion(self) -> tuple[tuple[int, ...], ...]:
        """How many regions of each ink (rows) were taken for each ink (columns) or, last, for none."""
        found = [(region.ink, region.taken_for) for region in self.regions]
        return tuple(tuple(found.count((ink, other)) for other in (*self.inks, None)) for ink in self.inks)

    @property
    def right(self) -> int:
        """How many regions were taken for their own ink."""
        return sum(region.ink == region.taken_for for region in self.regions)

    def table(self) -> Table:
        """Return the confusion matrix, and then that of distances."""
        confusion = confusion_table(self)
        rows = [("confusion", *row) for row in confusion.rows]
        rows += [("distance", *row, None) for row in distance_table(self).rows]
        return Table(("(matrix)", *confusion.columns), rows)

    def _draw(self) -> "Figure":
        from oakgall.inks.texture_figures import draw_known_inks

        return draw_known_inks(self, self.caption)


def evaluate_inks(
    captures: CaptureLike | Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    regions: RegionsLike,
    method: InkMethod | str = InkMethod.AUTO,
    hold_out: Unit | str = Unit.REGION,
    clusters: int | None = None,
    band: float | None = None,
    colour: bool = False,
    figure: Location | None = None,
    progress: Progress = silent,
) -> InkEvaluation:
    """Check a method on known inks: take each region for the ink whose other regions are most like it.

    The table `regions` has a column `ink`, which the comparison does not use. With `hold_out="capture"`,
    a region is judged by other pages alone. The other arguments are those of `compare_inks`.
    """
    if hold_out not in list(Unit):
        raise UsageError(f"'{hold_out}' cannot be held out. Use {' or '.join(Unit)}.")
    check_figure_path(figure)
    found, marked = find_with_regions(captures, options, regions)
    _check_inks(marked or (), regions)
    comparison = compare_inks(
        found,
        regions=marked,
        method=method,
        clusters=clusters,
        band=band,
        colour=colour,
        progress=progress,
    )
    evaluation = evaluate_comparison(comparison, Unit(hold_out))
    save_plot(evaluation, figure)
    return evaluation


def _check_inks(regions: Sequence[Region], given: RegionsLike) -> None:
    table = given if isinstance(given, Path | str) else "The list of regions"
    inks = list(known_inks(regions).values())
    if not 2 <= len(set(inks)) < len(inks):
        raise InputError(
            f"{table} names too few inks to check a method on. In a column '{INK_COLUMN}', name at least "
            "two, and give each of them two regions or more."
        )


def known_inks(regions: Iterable[Region], by: Unit = Unit.REGION) -> dict[str, str]:
    """Return the known ink of each region, or of each capture whose regions are all in one."""
    found = defaultdict(set)
    for region in regions:
        cells = {heading.casefold(): text for heading, text in region.other.items()}
        found[region.name if by is Unit.REGION else region.capture].add(cells.get(INK_COLUMN, ""))
    return {name: ink for name, (ink, *others) in found.items() if ink and not others}


def evaluate_comparison(comparison: InkComparison, hold_out: Unit = Unit.REGION) -> InkEvaluation:
    """Take each region for the ink whose other regions are on average most like it.

    No region is judged by itself or by one that shares pixels with it, nor, if `hold_out` is the capture,
    by any on its own page. Where whole pages were compared, each page stands for a region.
    """
    known = known_inks(comparison.regions, comparison.by)
    pairs = [pair for pair in comparison.pairs if pair.a in known and pair.b in known]
    if comparison.by is Unit.REGION:
        regions = {region.name: region for region in comparison.regions}
        pairs = [pair for pair in pairs if _apart(regions[pair.a], regions[pair.b], hold_out)]
    likeness: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in known}
    for pair in pairs:
        if pair.similarity is not None:
            likeness[pair.a][known[pair.b]].append(pair.similarity)
            likeness[pair.b][known[pair.a]].append(pair.similarity)
    inks = tuple(dict.fromkeys(known.values()))
    one_ink = [pair for pair in pairs if known[pair.a] == known[pair.b]]
    two_inks = [pair for pair in pairs if known[pair.a] != known[pair.b]]
    settings = f"; {comparison.settings}" if comparison.settings else ""
    return InkEvaluation(
        comparison.method,
        inks,
        regions=tuple(_classify(name, ink, likeness[name]) for name, ink in known.items()),
        distances=tuple(
            _distances([likeness[name] for name in known if known[name] == ink], inks) for ink in inks
        ),
        auc=_auc(one_ink, two_inks),
        one_ink=Counter(pair.verdict for pair in one_ink),
        two_inks=Counter(pair.verdict for pair in two_inks),
        failures=comparison.failures,
        caption=f"One {hold_out} held out at a time{settings}",
    )


def _apart(a: Region, b: Region, hold_out: Unit) -> bool:
    if a.capture != b.capture:
        return True
    if hold_out is Unit.CAPTURE:
        return False
    shared = a.box.intersection(b.box)
    return not shared.area or not (a.mask(shared) & b.mask(shared)).any()


def _classify(name: str, ink: str, likeness: Mapping[str, Sequence[float]]) -> Classification:
    if not likeness:
        return Classification(name, ink, None, "It could not be compared with any other.")
    if ink not in likeness:  # it could only be wrong, which would say nothing about the method
        return Classification(name, ink, None, f"There is no other sample of {ink} to compare it with.")
    if len(likeness) == 1:  # and here it could only be right
        return Classification(name, ink, None, "There is no sample of another ink to compare it with.")
    means = {other: fmean(scores) for other, scores in likeness.items()}
    nearest = [other for other, mean in means.items() if mean >= max(means.values()) - TIED]
    if len(nearest) > 1:
        return Classification(name, ink, None, f"It is equally like {' and '.join(nearest)}.")
    return Classification(name, ink, nearest[0])


def _distances(
    likenesses: Sequence[Mapping[str, Sequence[float]]], inks: Sequence[str]
) -> tuple[float | None, ...]:
    """Return the mean distance from the regions of one ink to those of each."""
    scores = ([score for likeness in likenesses for score in likeness.get(ink, ())] for ink in inks)
    return tuple(1 - fmean(own) if own else None for own in scores)


def _auc(one_ink: Sequence[InkPair], two_inks: Sequence[InkPair]) -> float | None:
    """Ties count half, as do pairs that could not be measured: leaving those out would flatter a method."""
    if not one_ink or not two_inks:
        return None
    same, different = (
        np.sort([pair.similarity for pair in pairs if pair.similarity is not None])
        for pairs in (one_ink, two_inks)
    )
    wins, losses = np.searchsorted(different, same).sum(), np.searchsorted(same, different).sum()
    return float(1 + (wins - losses) / (len(one_ink) * len(two_inks))) / 2


def distance_table(evaluation: InkEvaluation) -> Table:
    rows = zip(evaluation.inks, evaluation.distances, strict=True)
    return Table(("(ink)", *evaluation.inks), [(ink, *map(rounded, row)) for ink, row in rows])


def confusion_table(evaluation: InkEvaluation) -> Table:
    rows = zip(evaluation.inks, evaluation.confusion, strict=True)
    return Table(("(ink)", *evaluation.inks, "(none)"), [(ink, *row) for ink, row in rows])
