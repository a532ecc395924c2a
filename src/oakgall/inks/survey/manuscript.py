"""From the groups of separate leaves to those of the manuscript."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import cv2
import numpy as np

from oakgall.geometry import Region
from oakgall.inks.maps import UNASSIGNED, as_map, from_map
from oakgall.inks.survey.grouping import clearly_different
from oakgall.inks.survey.leaf import LeafGroup, LeafSurvey
from oakgall.inks.survey.result import InkGroup, InkMap, InkPassage, InkSurvey
from oakgall.sources.captures import CapturePicture
from oakgall.vision.ink_verdicts import InkPair
from oakgall.vision.spectrum.densities import Tone
from oakgall.vision.spectrum.verdict import DIFFERENT_FROM, SPECTRUM_VERSION, Sample, curve_of, judge

# -- Join the groups of separate leaves into groups of the manuscript.

Linked: TypeAlias = list[LeafGroup]  # at most one from each leaf

MEMBERS_TRIED = 3  # the most alike: light and parchment drift through a book, and one match is enough
# Deviations. Further off, and yet not clearly different, is a doubt. The main writing of the leaves of six
# real manuscripts lay up to 1.3 apart.
FARTHEST_LINK = 1.3 * DIFFERENT_FROM
MIN_RIVAL = 0.25  # of its tiles. Hardly anything differs clearly from a few words, so they cast no doubt
MAX_GROUPS = UNASSIGNED - 1  # a map has one byte for a pixel


def link(leaves: Sequence[LeafSurvey]) -> list[Linked]:
    """Return the manuscript's groups, the largest first. A leaf's group that is in doubt is in none."""
    linked: list[Linked] = []
    # Leaves with most bands and most groups first: what they tell apart must not be bridged by the others.
    grouped = [leaf.groups for leaf in leaves if leaf.groups]
    for parts in sorted(
        grouped, key=lambda leaves: (-len(leaves[0].sample.tiles.axes), -len(leaves), -leaves[0].tiles)
    ):
        linked += [[part] for part in _join(parts, linked)]
    placed = {part for group in linked for part in group}
    for parts in grouped:  # what was in doubt may fit a group that was begun after it
        elsewhere = [group for group in linked if set(parts).isdisjoint(group)]
        _join([part for part in parts if part not in placed], elsewhere)
    for group in linked:
        group.sort(key=lambda part: -part.tiles)
    return sorted(linked, key=lambda group: -sum(part.area for part in group))[:MAX_GROUPS]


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
            linked[other] for (group, other), size in sizes.items() if group is part and size < FARTHEST_LINK
        ]
        if not _undecidable(part, alike):
            linked[at].append(part)
        left.remove(part)
        sizes = {
            (group, other): size
            for (group, other), size in sizes.items()
            if group is not part and other != at
        }
    doubted = {
        part for part, at in sizes if max(group.tiles for group in linked[at]) > MIN_RIVAL * part.tiles
    }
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
        a, b = (group.sample.summary(shared[member], Tone.LINEAR).shape for group in (part, member))
        return float(np.linalg.norm(a - b))

    nearest = sorted((member for member in group if len(shared[member]) == most), key=roughly)
    return [(member, judge(part.sample, member.sample)) for member in nearest[:MEMBERS_TRIED]]


def _undecidable(part: LeafGroup, alike: Sequence[Linked]) -> bool:
    """Say whether it fits two groups that were told apart in bands which its own leaf lacks."""
    own = set(part.sample.tiles.measured)
    return sum(not own.issuperset(group[0].sample.tiles.measured) for group in alike) > 1


# -- Number the groups across all leaves, and point out a leaf that stands apart.

MAX_EXPLAINED = 6  # groups, the largest, whose differences are spelt out


def survey_manuscript(
    leaves: Sequence[LeafSurvey], pictures: Sequence[CapturePicture], like: Region | None = None
) -> InkSurvey:
    """If the leaves were searched for writing `like` a region's, all that was found is one group."""
    found = [group for leaf in leaves for group in leaf.groups if group.tiles]
    linked = link(leaves) if like is None else [found] if found else []
    numbers = {part: number for number, group in enumerate(linked, start=1) for part in group}
    total = sum(part.area for part in numbers)
    groups = tuple(
        InkGroup(
            number,
            sum(part.area for part in group) / total,
            tuple(leaf.capture for leaf in leaves if any(part in leaf.groups for part in group)),
            curve_of(_named(group[0].sample, number)),
        )
        for number, group in enumerate(linked, start=1)
    )
    apart = _standing_apart(leaves, linked, numbers)
    return InkSurvey(
        tuple(pictures),
        tuple(_map(leaf, numbers, apart.get(leaf.capture, "")) for leaf in leaves),
        groups,
        tuple(passage for leaf in leaves for passage in _passages(leaf, numbers)),
        tuple(
            _difference(linked, a, b)
            for a, b in itertools.combinations(range(len(linked[:MAX_EXPLAINED])), 2)
        ),
        _notes(leaves, linked) if like is None else (_on_likeness(like, bool(found)),),
        SPECTRUM_VERSION,
        like=like,
    )


def _standing_apart(
    leaves: Sequence[LeafSurvey], linked: Sequence[Linked], numbers: Mapping[LeafGroup, int]
) -> dict[str, str]:
    """Return why, for each leaf whose main writing clearly differs from that of most leaves."""
    mains = {leaf.capture: leaf.groups[0] for leaf in leaves if leaf.groups and leaf.groups[0] in numbers}
    counts = Counter(numbers[main] for main in mains.values())
    if not counts or 2 * max(counts.values()) <= len(mains):
        return {}
    usual, count = counts.most_common(1)[0]
    return {
        capture: f"Its main writing is in group {numbers[main]}, while that of {count} of the "
        f"{len(mains)} leaves is in group {usual}."
        for capture, main in mains.items()
        if numbers[main] != usual and distance(main, linked[usual - 1]) == math.inf
    }


def _map(leaf: LeafSurvey, numbers: Mapping[LeafGroup, int], apart: str) -> InkMap:
    table = np.arange(256, dtype=np.uint8)
    table[1 : len(leaf.groups) + 1] = [numbers.get(group, UNASSIGNED) for group in leaf.groups]
    strokes = cv2.LUT(from_map(leaf.strokes), table)
    unassigned = np.count_nonzero(strokes == UNASSIGNED) / max(int(np.count_nonzero(strokes)), 1)
    main = numbers.get(leaf.groups[0]) if leaf.groups else None
    doubt = "Its main writing neither fits one group of the other leaves nor clearly differs from them all."
    if leaf.groups and not leaf.groups[0].tiles:
        doubt = "None of its writing is like the writing that was asked about."
    cause = "" if main else leaf.cause or doubt
    return InkMap(leaf.capture, as_map(strokes), main, float(unassigned), cause, apart, leaf.leaf)


def _passages(leaf: LeafSurvey, numbers: Mapping[LeafGroup, int]) -> list[InkPassage]:
    found = [
        InkPassage(leaf.capture, box, numbers.get(group)) for group in leaf.groups for box in group.passages
    ]
    found += [InkPassage(leaf.capture, box, None) for box in leaf.ungrouped]
    return sorted(found, key=lambda passage: (passage.group or UNASSIGNED, passage.box.y, passage.box.x))


def _difference(linked: Sequence[Linked], a: int, b: int) -> InkPair:
    """Judge two groups where they share a leaf, if they do: there the light and the camera are the same."""
    leaves = {part.sample.capture: part for part in linked[b]}
    together = ((part, leaves[part.sample.capture]) for part in linked[a] if part.sample.capture in leaves)
    first, second = (part.sample for part in next(together, (linked[a][0], linked[b][0])))
    return judge(_named(first, a + 1), _named(second, b + 1))


def _named(sample: Sample, number: int) -> Sample:
    return Sample(f"group {number}", sample.capture, sample.marks)


def _notes(leaves: Sequence[LeafSurvey], linked: Sequence[Linked]) -> tuple[str, ...]:
    if not linked:
        return ()
    tiles = [leaf.groups[0].sample.tiles for leaf in leaves if leaf.groups]
    notes = [
        "Writing that shares a group did not stand out from it, and may still be several inks. "
        "To test a passage, compare it."
    ]
    if not any(axis.light.infrared for own in tiles for axis in own.axes):
        notes.append("An infrared image may part inks that colour does not.")
    bands = {frozenset(own.measured) for own in tiles}
    if any(len(a & b) < 2 for a, b in itertools.combinations(bands, 2)):
        notes.append("Some captures share too few bands to be compared. One ink has another number in each.")
    return tuple(notes)


def _on_likeness(like: Region, is_found: bool) -> str:
    if not is_found:
        return f"No passage is like {like.name}. Its box may hold two inks."
    return f"Group 1 cannot be told from {like.name} in these bands. That does not prove it one ink."
