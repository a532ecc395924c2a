"""Marks that are too seldom seen to count alone, and count because marks on another block agree."""

from collections.abc import Iterable, Sequence

from oakgall.ornaments.wear.study import Study
from oakgall.ornaments.wear.witnesses import Testimony, apart
from oakgall.records.wear import Edition, Shape


def between(testimonies: Iterable[Testimony], earlier: Edition, later: Edition) -> list[Testimony]:
    return [one for one in testimonies if earlier in one.whole and later in one.damaged]


def agreeing_blocks(study: Study, earlier: Edition, later: Edition, others: Sequence[Study]) -> list[int]:
    """Return the other blocks that bear out this order, or none if any block gives the opposite one."""
    if any(between((*one.lasting, *one.doubtful, *one.untied), later, earlier) for one in (study, *others)):
        return []
    ours = between(study.doubtful, earlier, later)
    return [other.block.number for other in others if _agrees(study, ours, other, earlier, later)]


def _agrees(study: Study, ours: list[Testimony], other: Study, earlier: Edition, later: Edition) -> bool:
    if between(other.lasting, earlier, later):
        return True
    if not ours or not (theirs := between(other.doubtful, earlier, later)):
        return False
    # A worm that has been at a copy leaves holes in every block that it meets.
    if all(one.mark.shape is Shape.HOLE for one in (*ours, *theirs)):
        return False
    return any(apart(a, b) for a in study.editions[later] for b in other.editions[later])
