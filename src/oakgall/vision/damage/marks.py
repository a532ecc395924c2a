"""The marks on a block: which impressions show each, how plainly, and what it looks like."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.damage.places import Place, find_places, spread_over
from oakgall.vision.damage.stack import Laid, MapFunction, depth_in_block, stack_impressions

# These are log odds, as the network gives them.
PLAIN = 1.0  # at a mark's clearest, for it to order anything
STARK = 2.0
MENDED = 5.0  # for it to stand against a clearer mark
READ = 1.0  # that one impression has the wood, or lacks it
LEGIBLE = 0.6  # of the impressions must be read one way or the other
OUTLINE = 0.04  # of the grid's size; a loss within this of the block's edge is in its outline
FEW = 8  # impressions, which are enough to show an outline or a state
BLANKED = 0.7  # of the wood along a line: a crease takes all, and a crack ends within the block
NEIGHBOUR = 0.25  # of the picture's ink: no more belongs to a rule beside the block
MIN_CROSSED = 8  # px of wood along the line, beyond the loss itself


class Shape(StrEnum):
    """What a loss looks like, which does not prove its cause."""

    CRACK = "crack"
    BREAK = "break"  # in the outline
    HOLE = "hole"
    LOSS = "loss"  # of any shape, which a person has drawn


@dataclass(frozen=True, slots=True)
class Mark:
    """A place that prints in some impressions and not in others. In the rest it cannot be read."""

    number: int  # from 1, within one result
    shape: Shape
    box: Box = field(repr=False)  # in the registered pictures
    damaged: frozenset[int] = field(repr=False)  # the numbers of the impressions that show the loss
    whole: frozenset[int] = field(repr=False)  # and of those in which the place prints
    stark: bool = field(default=False, repr=False)  # far clearer than anything that inking does
    creaselike: bool = field(default=False, repr=False)  # on a straight line that is blank from edge to edge
    faint: bool = field(default=False, repr=False)  # it counts only if a person confirms it
    decision: int = field(default=0, repr=False)  # the number of the one that confirmed or drew it

    def __str__(self) -> str:
        return f"{self.shape} {self.number}"


def examine_pictures(
    jpegs: Mapping[int, bytes], map_over: MapFunction = map
) -> tuple[list[Mark], dict[int, Laid]]:
    """Return the marks on a block, and the impressions that could be laid on one grid, as they lie there."""
    laid = stack_impressions(jpegs, map_over)
    return find_marks(laid, map_over) if laid else [], laid


def find_marks(laid: Mapping[int, Laid], map_over: MapFunction = map) -> list[Mark]:
    """Return the marks from the top down, whether or not they will prove to last."""
    numbers, stack = np.array(list(laid)), list(laid.values())
    places = [
        place
        for place in find_places(stack, map_over)
        if place.lost.min() < -READ and place.lost.max() > READ
    ]
    if not places:
        return []
    ink_at = lru_cache(maxsize=4 * FEW)(lambda at: stack[at].ink())

    def inks_of(among: Mask) -> list[Floats]:
        return [ink_at(at) for at in spread_over(np.flatnonzero(among).tolist(), FEW)]

    depth = depth_in_block(inks_of(numbers >= 0))
    reach = np.mean([impression.shown for impression in spread_over(stack, FEW)], axis=0) > 0.75
    counted = _counted(places)
    marks = []
    for number, place in enumerate(sorted(places, key=lambda place: (place.box.y, place.box.x)), 1):
        damaged, whole = place.lost > READ, place.lost < -READ
        before, after = (np.mean(inks_of(side), axis=0) for side in (whole, damaged))
        marks.append(
            Mark(
                number,
                _shape_of(place.area, depth),
                place.box,
                frozenset(numbers[damaged].tolist()),
                frozenset(numbers[whole].tolist()),
                stark=place.odds >= STARK,
                creaselike=_is_creaselike(place.area, before, after),
                faint=not any(place is other for other in counted)
                or _is_beside(place.area, before, after, reach),
            )
        )
    return marks


def _counted(places: Sequence[Place]) -> list[Place]:
    """Return those that are plain and legible, given the clearest first.

    Wood does not grow again, so a place that no order of the impressions reconciles with a clearer one is
    likelier to be inking. If it is very clear, the block may have been mended, and both are kept. What is
    lost in one impression alone may be a crease, and speaks against nothing.
    """
    kept: list[Place] = []
    for place in places:
        damaged, whole = place.lost > READ, place.lost < -READ
        crossed = any(
            (damaged & (other.lost < -READ)).any() and (whole & (other.lost > READ)).any()
            for other in kept
            if (other.lost > READ).sum() > 1
        )
        if place.odds >= (MENDED if crossed else PLAIN) and (damaged | whole).mean() >= LEGIBLE:
            kept.append(place)
    return kept


def _shape_of(area: Mask, depth: Floats) -> Shape:
    size, deep = area.size**0.5, depth[area]
    width, length = sorted(cv2.minAreaRect(cv2.findNonZero(area.view(np.uint8)))[1])
    if length > max(2.5 * width, 0.06 * size) and deep.max() > OUTLINE * size:
        return Shape.CRACK
    return Shape.BREAK if deep.min() < OUTLINE * size / 2 else Shape.HOLE


def _is_beside(area: Mask, before: Floats, after: Floats, reach: Mask) -> bool:
    """Tell whether the loss is in a rule of the page, which stands clear of the block and runs on past it."""
    printed = np.where(area, before, (before + after) / 2) > 0.35
    count, parts = cv2.connectedComponents(printed.view(np.uint8))
    own = np.bincount(parts[area], minlength=count)[1:]
    if not own.any():
        return False
    part = parts == 1 + own.argmax()
    within = cv2.erode(reach.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0)
    return bool(not within[part].all() and part.sum() < NEIGHBOUR * printed.sum())


def _is_creaselike(area: Mask, before: Floats, after: Floats) -> bool:
    """Tell whether some straight line through the loss is blank from one edge of the picture to the other."""
    is_short = max(cv2.boundingRect(area.view(np.uint8))[2:]) < min(area.shape) / 2
    wood = ((before > 0.6) & ~(area & is_short)).astype(np.float32)  # a short loss is no line by itself
    lost = wood * (cv2.erode(after, np.ones((2, 2), np.uint8)) < 0.35)
    y, x = np.argwhere(area).mean(axis=0).tolist()
    reach = max(wood.shape)
    # In polar form a line through the centre is two rows, half a turn apart.
    crossed, blank = (
        cv2.warpPolar(plane, (reach, 720), (x, y), reach, cv2.WARP_FILL_OUTLIERS)
        .reshape(2, 360, -1)
        .sum(axis=(0, 2))
        for plane in (wood, lost)
    )
    return bool(((crossed >= MIN_CROSSED) & (blank > BLANKED * crossed)).any())
