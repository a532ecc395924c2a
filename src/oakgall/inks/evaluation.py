"""Check a comparison against inks that are known: Fig. 5 of Licata et al., for any method."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np

from oakgall.records.captures import Region
from oakgall.records.ink_evaluation import Classification, InkEvaluation
from oakgall.records.inks import InkComparison, InkPair, Unit

INK_COLUMN = "ink"  # of the regions table
TIED = 1e-9  # mean similarities that are closer than this differ by rounding alone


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
