"""From a leaf's passages to its groups of ink, by the verdict that `compare` gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

import numpy as np

from oakgall.inks.survey.passages import Layout
from oakgall.vision.arrays import Array
from oakgall.vision.ink_verdicts import InkPair, InkVerdict
from oakgall.vision.spectrum.tiles import Tiles
from oakgall.vision.spectrum.verdict import DIFFERENT_FROM, MIN_TILES, Sample, judge

# A survey picks the oddest of hundreds of places, where a verdict judges one. So the interval must clear the
# verdict's bound by SEARCH_MARGIN / sqrt(tiles) of itself: the fewer the tiles, the more places there were.
SEARCH_MARGIN = 2.0
WIDEST_INK = 4.0  # deviations: the ends of one ink lie no further apart
MIN_STEP, ABRUPT_STEP = 0.25, 0.6  # at a passage's edge: if it lies further off than that, and if nearer
MAX_TILES = 500  # of a passage are judged and kept, in whole words; more would change no verdict
MAX_GROUPS = 12  # on one leaf
MAX_PASSAGES = 400  # that are judged, the largest


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    sample: Sample  # the passage that founded it, by which the others are judged
    passages: list[Array] = field(default_factory=list)  # the rows of each

    @property
    def size(self) -> int:
        return sum(map(len, self.passages))


def find_groups(layout: Layout, capture: str, is_writing: Callable[[Array], bool]) -> list[Group]:
    """Return the groups, the largest first. A passage founds one if it stands apart from all before it."""
    groups: list[Group] = []
    waiting = []
    if not (sampled := _sampled(layout, capture)):
        return []
    sampled.insert(0, sampled.pop(layout.usual([rows for rows, _ in sampled[:MAX_GROUPS]])))
    for rows, sample in sampled:
        pairs = [judge(sample, group.sample) for group in groups]
        is_new = len(groups) < MAX_GROUPS and all(map(partial(_stands_apart, layout, rows), pairs, groups))
        # The main writing may slant as steeply as it likes: taking it for a fold would leave nothing.
        if not groups or (is_new and is_writing(rows) and not _is_mixed(layout, rows, groups)):
            groups.append(Group(sample, [rows]))
        else:
            waiting.append((rows, sample, pairs))
    for rows, sample, pairs in waiting:
        pairs += [judge(sample, group.sample) for group in groups[len(pairs) :]]
        nearest = sorted(range(len(groups)), key=lambda at: _size(pairs[at]))
        fitting = next((at for at in nearest if not _stands_apart(layout, rows, pairs[at], groups[at])), None)
        if fitting == 0 and _size(pairs[0]) < DIFFERENT_FROM:
            groups[0].passages.append(rows)
        elif (
            fitting
            and pairs[0].verdict is InkVerdict.DIFFERENT
            and not _is_bridged(layout, rows, pairs[0], groups[0])
            and is_writing(rows)
        ):
            groups[fitting].passages.append(rows)
    return sorted(groups, key=lambda group: -group.size)


def _stands_apart(layout: Layout, rows: Array, pair: InkPair, group: Group) -> bool:
    return clearly_different(pair, len(rows)) and not _is_bridged(layout, rows, pair, group)


def _is_bridged(layout: Layout, rows: Array, pair: InkPair, group: Group) -> bool:
    others = group.passages[0]
    step = layout.step_at_edge(rows, others)
    if _size(pair) >= WIDEST_INK:
        return step < MIN_STEP
    return step < ABRUPT_STEP or layout.is_bridged(rows, others)


def _is_mixed(layout: Layout, rows: Array, groups: Sequence[Group]) -> bool:
    return any(layout.is_mixed(rows, a.passages[0], b.passages[0]) for a, b in combinations(groups, 2))


def _sampled(layout: Layout, capture: str) -> list[tuple[Array, Sample]]:
    judged = (rows for rows in layout.passages[:MAX_PASSAGES] if len(rows) >= MIN_TILES)
    return [(rows, sample) for rows in judged if not (sample := sample_of(layout.tiles, rows, capture)).lack]


def find_like(layout: Layout, capture: str, wanted: Sequence[Sample]) -> list[Group]:
    """Return for each sample of writing the passages that are nearest to it, and cannot be told from it."""
    groups = [Group(sample) for sample in wanted]
    for rows, sample in _sampled(layout, capture):
        sizes = [_size(judge(sample, group.sample)) for group in groups]
        if min(sizes) < DIFFERENT_FROM:
            groups[sizes.index(min(sizes))].passages.append(rows)
    return groups


def _size(pair: InkPair) -> float:
    return math.inf if pair.difference is None else pair.difference


def clearly_different(pair: InkPair, tiles: int) -> bool:
    """Say whether a difference stands although it was searched for. `tiles` is the smaller side's count."""
    bound = DIFFERENT_FROM * (1 + SEARCH_MARGIN / math.sqrt(tiles))
    return pair.verdict is InkVerdict.DIFFERENT and pair.low is not None and pair.low > bound


def sample_of(tiles: Tiles, rows: Array, capture: str) -> Sample:
    words = tiles.words[rows]
    kept = np.random.default_rng(0).random(words.max() + 1)[words] < MAX_TILES / len(rows)
    return Sample(capture, capture, tiles.take(rows[kept]))
