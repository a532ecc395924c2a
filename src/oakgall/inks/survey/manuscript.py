"""Number the groups across all leaves, and point out a leaf that stands apart."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from oakgall.inks.spectrum.curve import curve_of
from oakgall.inks.spectrum.sample import Sample
from oakgall.inks.spectrum.verdict import VERSION, judge
from oakgall.inks.survey.leaf import LeafGroup, LeafSurvey
from oakgall.inks.survey.linking import Linked, distance, link
from oakgall.records.captures import CapturePicture
from oakgall.records.inks import InkPair
from oakgall.records.survey import UNASSIGNED, InkGroup, InkMap, InkPassage, InkSurvey

MOST_EXPLAINED = 6  # groups, the largest, whose differences are spelt out


def survey_manuscript(leaves: Sequence[LeafSurvey], pictures: Sequence[CapturePicture]) -> InkSurvey:
    linked = link(leaves)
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
            for a, b in itertools.combinations(range(len(linked[:MOST_EXPLAINED])), 2)
        ),
        _notes(leaves, linked),
        VERSION,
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
    own_numbers = cv2.imdecode(np.frombuffer(leaf.strokes, np.uint8), cv2.IMREAD_GRAYSCALE)
    strokes = cv2.LUT(np.asarray(own_numbers), table)
    unassigned = np.count_nonzero(strokes == UNASSIGNED) / max(int(np.count_nonzero(strokes)), 1)
    main = numbers.get(leaf.groups[0]) if leaf.groups else None
    doubt = "Its main writing neither fits one group of the other leaves nor clearly differs from them all."
    png = cv2.imencode(".png", strokes)[1].tobytes()
    return InkMap(leaf.capture, png, main, float(unassigned), "" if main else leaf.cause or doubt, apart)


def _passages(leaf: LeafSurvey, numbers: Mapping[LeafGroup, int]) -> list[InkPassage]:
    found = [InkPassage(leaf.capture, box, numbers.get(one)) for one in leaf.groups for box in one.passages]
    found += [InkPassage(leaf.capture, box, None) for box in leaf.writing]
    return sorted(found, key=lambda one: (one.group or UNASSIGNED, one.box.y, one.box.x))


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
        "Writing that shares a group could not be told apart in these bands. It may still be several inks."
    ]
    if not any(axis.light.infrared for one in tiles for axis in one.axes):
        notes.append("An infrared image may part inks that colour does not.")
    bands = {frozenset(one.measured) for one in tiles}
    if any(len(a & b) < 2 for a, b in itertools.combinations(bands, 2)):
        notes.append("Some captures share too few bands to be compared. One ink has another number in each.")
    if len(tiles) > 1 and len(linked) > 1:
        notes.append("Groups of different captures differ only if those were made and processed alike.")
    return tuple(notes)
