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
# Deviations. Further off, and yet not clearly different, is a doubt. The main writing of the leaves of six
# real manuscripts lay up to 1.3 apart.
FARTHEST_LINK = 1.3 * DIFFERENT_FROM
LEAST_RIVAL = 0.25  # of its tiles. Hardly anything differs clearly from a few words, so they cast no doubt
MOST_GROUPS = UNASSIGNED - 1  # a map has one byte for a pixel


def link(leaves: Sequence[LeafSurvey]) -> list[Linked]:
    """Return the manuscript's groups, the largest first. A leaf's group that is in doubt is in none."""
    linked: list[Linked] = []
    # Leaves with most bands and most groups first: what they tell apart must not be bridged by the others.
    grouped = [leaf.groups for leaf in leaves if leaf.groups]
    for parts in sorted(grouped, key=lambda one: (-len(one[0].sample.tiles.axes), -len(one), -one[0].tiles)):
        linked += [[part] for part in _join(parts, linked)]
    placed = {part for group in linked for part in group}
    for parts in grouped:  # what was in doubt may fit a group that was begun after it
        elsewhere = [group for group in linked if set(parts).isdisjoint(group)]
        _join([part for part in parts if part not in placed], elsewhere)
    for group in linked:
        group.sort(key=lambda part: -part.tiles)
    return sorted(linked, key=lambda group: -sum(part.area for part in group))[:MOST_GROUPS]


def _join(parts: Sequence[LeafGroup], linked: Sequence[Linked]) -> list[LeafGroup]:
    """Add one leaf's groups to those they fit, the best fit first. Return the ones that are clearly new."""
    sizes = {
        (part, at): size
        for part in parts
        for at, group in enumerate(linked)
        if (size := distance(part, group)) is not None and size < math.inf
    }
    left = list(parts)
    while sizes and min(sizes.values()) < FARTHEST_LINK:
        part, at = min(sizes, key=sizes.__getitem__)
        alike = [
            linked[other] for (one, other), size in sizes.items() if one is part and size < FARTHEST_LINK
        ]
        if not _undecidable(part, alike):
            linked[at].append(part)
        left.remove(part)
        sizes = {
            (one, other): size for (one, other), size in sizes.items() if one is not part and other != at
        }
    doubted = {part for part, at in sizes if max(one.tiles for one in linked[at]) > LEAST_RIVAL * part.tiles}
    return [part for part in left if part not in doubted]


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
