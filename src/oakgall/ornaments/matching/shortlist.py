"""Which stored pictures are worth registering against a query, and roughly how each lies on it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from oakgall.ornaments.matching.describe import (
    OUTLINE_CELLS,
    SPOT_CELLS,
    STORED_SIZES,
    STORED_SPOTS,
    Description,
    oriented,
)
from oakgall.ornaments.matching.neighbours import CODE, Effort, Neighbours, find_neighbours, merged, table_of
from oakgall.ornaments.matching.projection import learned
from oakgall.ornaments.matching.vote import UNRELATED, Candidate, Hits, tally
from oakgall.records.arrays import Array

QUICK = Effort(rows=100, least_probes=3, most_probes=4)
# Puts the right picture first for 2 more in 100 partial queries among 10,000, and reads all of one picture.
THOROUGH = Effort(rows=400, least_probes=12, most_probes=16)
# A quarter of this lost a clogged impression among 50,000.
OUTLINE_EFFORT = Effort(rows=16_000, least_probes=64, most_probes=256)
NEIGHBOURS = 12  # stored codes that vote for each code of the query
SPOT_REACH = 33  # bits of 128; 38 doubles the hits, and finds no more pictures
OUTLINE_REACH = 230  # bits of 512
SPOT_COLUMNS, OUTLINE_COLUMNS = CODE + 128 // 64, CODE + 512 // 64
SYMMETRY_SHARE = 0.7  # of the best orientation's lead over an unrelated outline, for another to be tried

# A stored code's label holds all that the vote needs, so that a hit costs no second look-up:
# the picture's number, then the spot's size (2 bits) and its x and y (11 bits each).
_POSITION_BITS, _SPOT_BITS = 11, 24
_STEPS_PER_SIZE = 128


@dataclass(frozen=True, slots=True)
class Codes:
    """The tables of some pictures' codes."""

    spots: Array
    outlines: Array

    @classmethod
    def of(cls, number: int, description: Description) -> "Codes":
        kept = description.spots.sizes >= min(STORED_SIZES)
        return cls(
            table_of(learned().spot, description.histograms[kept], _labels(number, description)[kept]),
            table_of(learned().outline, description.outline, np.array([number << _SPOT_BITS])),
        )

    @classmethod
    def joined(cls, parts: Sequence["Codes"]) -> "Codes":
        return cls(merged([part.spots for part in parts]), merged([part.outlines for part in parts]))


@dataclass(frozen=True, slots=True)
class CodeIndex:
    """The codes of the pictures numbered from 1 to `last`. Those that are `gone` are passed over."""

    parts: tuple[Codes, ...]
    last: int
    gone: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # rising
    before: float = math.inf  # and so are this one and all that follow

    def shortlist(self, query: Description, count: int, effort: Effort = QUICK) -> list[Candidate]:
        """Return up to `count` pictures by their spots and as many by their outlines, likeliest first."""
        by_spots = tally(query.spots, self._hits(query, effort), count)
        found = {candidate.number: candidate for candidate in by_spots}
        places = {candidate.number: float(place) for place, candidate in enumerate(by_spots)}
        for place, like in enumerate(self._like_outlines(query, count)):
            poses = found.get(like.number, like).poses
            found[like.number] = Candidate(like.number, poses, like.orientations, like.outline_distance)
            places[like.number] = min(places.get(like.number, count), place + 0.5)
        return sorted(found.values(), key=lambda candidate: places[candidate.number])

    def _hits(self, query: Description, effort: Effort) -> Hits:
        plan = effort.plan(learned().spot, self._held * STORED_SPOTS)
        tables, histograms = [part.spots for part in self.parts], oriented(query.histograms, SPOT_CELLS)
        found = find_neighbours(learned().spot, histograms, tables, plan, SPOT_REACH)
        found = self._present(found).nearest(NEIGHBOURS)
        orientation, spot = np.divmod(found.query, max(1, len(query.histograms)))
        steps = np.column_stack([found.label >> _POSITION_BITS, found.label]) & (2**_POSITION_BITS - 1)
        return Hits(
            spot=spot,
            orientation=orientation,
            number=found.label >> _SPOT_BITS,
            position=(steps - 2 ** (_POSITION_BITS - 1)) / _STEPS_PER_SIZE,
            size=np.array(STORED_SIZES)[(found.label >> 2 * _POSITION_BITS) & 3],
            distance=found.distance,
        )

    def _like_outlines(self, query: Description, count: int) -> list[Candidate]:
        """Return the pictures with the nearest outlines, each with the orientations that fit it."""
        plan = OUTLINE_EFFORT.plan(learned().outline, self._held)
        tables, histograms = [part.outlines for part in self.parts], oriented(query.outline, OUTLINE_CELLS)
        found = find_neighbours(learned().outline, histograms, tables, plan, OUTLINE_REACH)
        found = self._present(found).nearest(count)
        fits: dict[int, dict[int, int]] = defaultdict(dict)  # the distance in each orientation
        rows = np.column_stack([found.distance, found.label >> _SPOT_BITS, found.query]).tolist()
        for distance, number, orientation in sorted(rows):
            fits[number][orientation] = distance
        return [_by_outline(number, distances) for number, distances in islice(fits.items(), count)]

    @property
    def _held(self) -> int:
        return self.last - int(np.count_nonzero(self.gone <= self.last))

    def _present(self, found: Neighbours) -> Neighbours:
        numbers = found.label >> _SPOT_BITS
        is_gone = self.gone.searchsorted(numbers, "right") > self.gone.searchsorted(numbers)
        return found[(numbers < self.before) & ~is_gone]


def place_on(query: Description, stored: Description) -> Candidate:
    """Return the ways in which the query may lie on one other picture. Every code is compared."""
    alone = CodeIndex((Codes.of(1, stored),), 1)
    return next(iter(alone.shortlist(query, 1, THOROUGH)), Candidate(1, (), (0,)))


def _by_outline(number: int, distances: dict[int, int]) -> Candidate:
    """A symmetrical design fits in several orientations, and only its cuts tell which is right."""
    nearest = min(distances.values())
    limit = UNRELATED - SYMMETRY_SHARE * (UNRELATED - nearest)
    return Candidate(number, (), tuple(turn for turn, bits in distances.items() if bits <= limit), nearest)


def _labels(number: int, description: Description) -> Array:
    middle = 2 ** (_POSITION_BITS - 1)
    steps = np.rint(description.spots.positions * _STEPS_PER_SIZE).astype(np.int64)
    x, y = (np.clip(steps, -middle, middle - 1) + middle).T
    level = np.argmax(description.spots.sizes[:, None] == STORED_SIZES, axis=1)
    return number << _SPOT_BITS | level << 2 * _POSITION_BITS | x << _POSITION_BITS | y
