"""Find the places where a block may have lost wood, and read each of them in every impression."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import cv2
import numpy as np

from oakgall.geometry import Box
from oakgall.vision.arrays import Floats, Mask
from oakgall.vision.damage.network import Reading, read_damage
from oakgall.vision.damage.stack import BATCH, Laid, MapFunction

Item = TypeVar("Item")

TOGETHER = 20  # impressions that the network reads at once. A loss in two of them still stands out
SEARCHED = 100  # impressions, so that chance finds no more places in a block of thousands
MAX_PLACES = 30  # the clearest, so that the cost stays linear
EDGE, SUSPECT = -1.5, 0.0  # log odds: at the rim of a place, and at its clearest
NEAR = 12  # px. A crack shows only where it crosses a line, so pieces this close may be one place
ONE_AGE = 0.8  # the correlation of two readings of the impressions
AROUND = 32  # px: as much of its surroundings as the network needs to read a place
EXAMPLES = 2  # of each state, beside which other impressions are read


@dataclass(frozen=True, slots=True)
class Place:
    weights: Floats  # over the grid: the probability of a loss, or 0 outside the place
    odds: float  # the log odds of a loss, where they are highest
    lost: Floats  # for each impression, the log odds that it lacks the wood; 0 if it does not show the place

    @property
    def area(self) -> Mask:
        return self.weights > 0

    @property
    def box(self) -> Box:
        return Box(*cv2.boundingRect(self.area.view(np.uint8)))


@dataclass(frozen=True, slots=True)
class _Question:
    """A place, cut out with its surroundings, and the impressions that show its two states best."""

    window: Box
    weights: Floats
    inks: list[Floats]
    shown: list[Mask]


def spread_over(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: -(-len(items) // most)]


def find_places(stack: Sequence[Laid], map_over: MapFunction = map) -> list[Place]:
    """Return the clearest first. In a large stack, they are found in groups and then read in all."""
    if len(stack) <= TOGETHER:
        return _places_in(stack)
    searched = spread_over(stack, SEARCHED)
    count = -(-len(searched) // TOGETHER)
    groups = [searched[first::count] for first in range(count)]
    found = [
        (place, group)
        for group, own in zip(groups, map_over(_places_in, groups), strict=True)
        for place in own
    ]
    places: list[Place] = []
    questions = []
    for place, group in sorted(found, key=lambda pair: -pair[0].odds):
        if len(places) < MAX_PLACES and not any(place.area[other.area].any() for other in places):
            places.append(place)
            questions.append(_question(place, group))
    batches = (stack[start : start + BATCH] for start in range(0, len(stack), BATCH))
    lost = np.vstack(list(map_over(partial(_answers, questions), batches)))
    return [replace(place, lost=own) for place, own in zip(places, lost.T, strict=True)]


def _places_in(stack: Sequence[Laid]) -> list[Place]:
    shown = np.array([impression.shown for impression in stack])
    reading = read_damage([impression.ink() for impression in stack], list(shown))
    places: list[Place] = []
    for piece in _pieces(reading, shown):
        near = cv2.dilate(piece.area.view(np.uint8), np.ones((2 * NEAR + 1,) * 2, np.uint8)).view(bool)
        for at, place in enumerate(places):
            if place.area[near].any() and _correlation(place.lost, piece.lost) > ONE_AGE:
                weights = place.weights + piece.weights
                places[at] = Place(weights, place.odds, _lost(reading, shown, weights))
                break
        else:
            places.append(piece)
    return places[:MAX_PLACES]


def _pieces(reading: Reading, shown: Mask) -> Iterator[Place]:
    """Grow each from the clearest pixel that is left, as far as the same impressions lack the wood."""
    left, probability = reading.mark.copy(), 0.5 + 0.5 * np.tanh(reading.mark / 2)
    _, touching = cv2.connectedComponents((left > EDGE).view(np.uint8))
    for _ in range(3 * MAX_PLACES):
        peak = y, x = divmod(int(left.argmax()), left.shape[1])
        if left[peak] <= SUSPECT:
            return
        area = (touching == touching[peak]) & (left > EDGE)
        area[area] = _correlation(reading.lost[:, y, x], reading.lost[:, area]) > ONE_AGE
        area[peak] = True
        left[cv2.dilate(area.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)] = EDGE
        yield Place(probability * area, float(reading.mark[peak]), _lost(reading, shown, probability * area))


def _lost(reading: Reading, shown: Mask, weights: Floats) -> Floats:
    area = weights > 0
    return np.average(reading.lost[:, area], axis=1, weights=weights[area]) * (
        shown[:, area].mean(axis=1) > 0.9
    )


def _correlation(one: Floats, others: Floats) -> Floats:
    """Return how alike a reading of the impressions is to another, or to each of several columns."""
    return one @ others / (np.linalg.norm(one) * np.linalg.norm(others, axis=0) + 1e-6)


def _question(place: Place, group: Sequence[Laid]) -> _Question:
    window = place.box.grown(AROUND, AROUND).intersection(Box(0, 0, *place.weights.shape[::-1]))
    ranked = np.argsort(place.lost)
    examples = [group[at] for at in (*ranked[:EXAMPLES], *ranked[-EXAMPLES:])]
    inks, shown = (
        [own.ink()[window.slices] for own in examples],
        [own.shown[window.slices] for own in examples],
    )
    return _Question(window, place.weights[window.slices], inks, shown)


def _answers(questions: Sequence[_Question], batch: Sequence[Laid]) -> Floats:
    """Return, for each impression, its reading of each place."""
    inks, lost = (
        [impression.ink() for impression in batch],
        np.zeros((len(batch), len(questions)), np.float32),
    )
    for start in range(0, len(batch), 4 * EXAMPLES):
        some = slice(start, start + 4 * EXAMPLES)
        for column, asked in enumerate(questions):
            shown = [*asked.shown, *(impression.shown[asked.window.slices] for impression in batch[some])]
            reading = read_damage([*asked.inks, *(ink[asked.window.slices] for ink in inks[some])], shown)
            lost[some, column] = _lost(reading, np.array(shown), asked.weights)[len(asked.inks) :]
    return lost
