"""Join the groups of separate leaves into groups of the manuscript."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from oakgall.inks.spectrum.shapes import Tone
from oakgall.inks.spectrum.verdict import DIFFERENT_FROM, judge
from oakgall.inks.survey.grouping import clearly_different
from oakgall.inks.survey.leaf import LeafGroup, LeafSurvey
from oakgall.records.inks import InkPair
from oakgall.records.survey import UNASSIGNED

Linked: TypeAlias = list[LeafGroup]  # at most one from each leaf

MEMBERS_TRIED = 3  # the most alike: light and parchment drift through a book, and one match is enough
FARTHEST_LINK = 2 * DIFFERENT_FROM  # deviations. Further off, and yet not clearly different, is a doubt
MOST_GROUPS = UNASSIGNED - 1  # a map has one byte for a pixel


def link(leaves: Sequence[LeafSurvey]) -> list[Linked]:
    """Return the manuscript's groups, the largest first. A leaf's group that is in doubt is in none."""
    parts = [group for leaf in leaves for group in leaf.groups]
    linked: list[Linked] = []
    for part in sorted(parts, key=lambda one: (-len(one.sample.tiles.measured), -one.tiles)):
        elsewhere = [one for one in linked if all(m.sample.capture != part.sample.capture for m in one)]
        near = [(size, group) for group in elsewhere if (size := distance(part, group)) is not None]
        near.sort(key=lambda one: one[0])
        alike = [group for size, group in near if size < FARTHEST_LINK]
        near = [one for one in near if one[0] < math.inf]
        if not near:
            linked.append([part])
        elif alike and not _undecidable(part, alike):
            alike[0].append(part)
    return sorted(linked, key=lambda group: -sum(part.area for part in group))[:MOST_GROUPS]


def distance(part: LeafGroup, group: Linked) -> float | None:
    """Return the deviations to the nearest member: infinite if all clearly differ, None if none compares."""
    sizes = [
        math.inf if clearly_different(pair, min(part.tiles, member.tiles)) else pair.difference
        for member, pair in _verdicts(part, group)
    ]
    return min((size for size in sizes if size is not None), default=None)


def _verdicts(part: LeafGroup, group: Linked) -> list[tuple[LeafGroup, InkPair]]:
    """Judge only members with the most bands in common: one with fewer may resemble two inks."""
    shared = {
        member: tuple(name for name in part.sample.tiles.measured if name in member.sample.tiles.measured)
        for member in group
    }
    most = max(map(len, shared.values()))
    if most < 2:
        return []

    def roughly(member: LeafGroup) -> float:
        a, b = (one.sample.summary(shared[member], Tone.LINEAR).shape for one in (part, member))
        return float(np.linalg.norm(a - b))

    nearest = sorted((member for member in group if len(shared[member]) == most), key=roughly)
    return [(member, judge(part.sample, member.sample)) for member in nearest[:MEMBERS_TRIED]]


def _undecidable(part: LeafGroup, alike: Sequence[Linked]) -> bool:
    """Say whether it fits two groups that were told apart in bands which its own leaf lacks."""
    own = set(part.sample.tiles.measured)
    return sum(not own.issuperset(group[0].sample.tiles.measured) for group in alike) > 1
