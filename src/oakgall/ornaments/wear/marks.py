"""Find the places that print in some impressions of a block and not in others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from oakgall.ornaments.wear.reading import Reading, box_of, mask_of, read_suspect, within
from oakgall.ornaments.wear.shapes import depth_in_block, is_creaselike, is_gap, shape_of
from oakgall.ornaments.wear.stack import MapFunction, Stack, stack_impressions
from oakgall.ornaments.wear.suspects import LEAST_AREA, Suspect, find_suspects
from oakgall.records.arrays import Grey, Mask
from oakgall.records.wear import Mark

MOST_READ = 80  # places, however many impressions there are, so that the cost stays linear
TRIES = 2  # at one place, each from another impression
# In real chapbooks and partbooks about 250 places came and went with the ink. Most were tiny, and nine in ten
# were less clear than 6.2. A loss that is no clearer is told from them by being legible in nearly all.
LEAST_SCANNED = 12  # px of the scan itself
STARK = 7.0  # times the chance departures, on both sides
LEGIBLE = 0.85  # of the impressions that show the place


@dataclass(frozen=True, slots=True)
class _Claim:
    """A place that has been read. A crease in one impression may lie over a break in others."""

    reading: Reading
    area: Mask

    def explains(self, suspect: Suspect) -> bool:
        damaged, whole = self.reading.damaged, self.reading.whole
        if suspect.lacks_ink:
            return bool(damaged[suspect.impression])
        return bool(whole[suspect.impression] and damaged.sum() >= whole.sum())

    def repeats(self, other: Reading) -> bool:
        ours, theirs = self.reading.damaged, other.damaged
        return bool(
            self.area.flat[other.pixels].mean() > 0.5 and (ours & theirs).sum() > (ours | theirs).sum() / 2
        )


def examine_pictures(
    jpegs: Mapping[int, bytes], each: MapFunction = map
) -> tuple[list[Mark], dict[int, Grey]]:
    """Return the marks on a block, and the impressions that could be laid on one grid, as they lie there."""
    if len(jpegs) < 2 or not (stack := stack_impressions(jpegs, each)):
        return [], {}
    return find_marks(stack), dict(zip(stack.numbers, stack.greys, strict=True))


def find_marks(stack: Stack) -> list[Mark]:
    """Return the marks from the top down, whether or not they will prove to last."""
    depth, numbers = depth_in_block(stack), np.array(stack.numbers)
    marks: list[Mark] = []
    for one in sorted(_readings(stack), key=lambda one: one.pixels.min()):
        resolved = len(one.pixels) >= LEAST_SCANNED * stack.grain**2
        damaged, whole = (frozenset(numbers[side & resolved].tolist()) for side in (one.damaged, one.whole))
        if not (damaged and whole) or (depth.flat[one.pixels] > 0).mean() <= 0.5:
            continue
        stark = all(np.median(one.clarity[side]) >= STARK for side in (one.damaged, one.whole))
        legible = (one.damaged | one.whole).sum() >= LEGIBLE * one.shown.sum()
        if stark or (legible and min(len(damaged), len(whole)) > 1):
            shape, box = shape_of(one.pixels, depth), box_of(one.pixels, depth.shape)
            marks.append(
                Mark(
                    len(marks) + 1,
                    shape,
                    box,
                    damaged,
                    whole,
                    stark,
                    is_creaselike(stack, one),
                    is_gap(stack, one),
                )
            )
    return marks


def _readings(stack: Stack) -> list[Reading]:
    shape = stack.ink.shape[1:]
    failures = np.zeros(shape, np.uint8)
    claims: list[_Claim] = []
    left = MOST_READ
    for suspect in find_suspects(stack):
        rest = suspect.pixels[failures.flat[suspect.pixels] < TRIES]
        for claim in claims:
            if claim.explains(suspect):
                rest = rest[~claim.area.flat[rest]]
        if len(rest) < max(LEAST_AREA, len(suspect.pixels) / 4):
            continue
        reading = read_suspect(stack, replace(suspect, pixels=rest))
        if reading and not any(claim.repeats(reading) for claim in claims):
            claims.append(_Claim(reading, within(mask_of(reading.pixels, shape), 3)))
        else:
            failures.flat[rest] += 1
        if not (left := left - 1):
            break
    return [claim.reading for claim in claims]
