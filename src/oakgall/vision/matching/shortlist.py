"""Which stored pictures are worth registering against a query, and roughly how each lies on it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from oakgall.vision.arrays import Array, Floats
from oakgall.vision.matching.descriptors import (
    EVERY_WAY,
    KEYPOINT_CELLS,
    MIRRORED,
    ORIENTATIONS,
    OUTLINE_CELLS,
    STORED_KEYPOINTS,
    STORED_SIZES,
    UPRIGHT,
    Features,
    Keypoints,
    oriented,
)
from oakgall.vision.matching.inverted_file import (
    CODE,
    LABEL,
    Neighbours,
    ProbeBudget,
    find_neighbours,
    inverted_lists,
    learned,
    merged,
)

# -- Like codes vote for a stored picture and for the way that the query lies on it.

CODE_SPREAD = (
    28.0  # bits of Hamming distance: a correspondence's vote falls off as a Gaussian of its distance
)
SHIFT_BIN = 0.2  # sizes of the stored picture
RIVAL_SHARE = 0.5  # another orientation with this share of the best one's votes is tried as well
MAX_POSES = 3
FIRM_SHARE = 0.4  # of the strongest vote for a pose
UNRELATED = 256  # bits of 512 in which two outlines differ by chance
# Every true pair of whole crops has one of these, and about 3 in 100 of the shortlisted strangers.
PROMISING_VOTES, PROMISING_OUTLINE = 1.0, 190
RIVAL_VOTES = 0.7  # a second pose with fewer is chance
ALWAYS_POSED, MIN_VOTES = 6, 0.6  # pictures after these first ones need so many votes


@dataclass(frozen=True, slots=True)
class Correspondences:
    """Pairs of like codes, one row for each: a keypoint of the query, and one of a stored picture."""

    keypoint: Array
    orientation: Array
    number: Array
    position: Floats
    size: Array
    distance: Array


@dataclass(frozen=True, slots=True)
class Pose:
    """Roughly how the query lies on a stored picture."""

    matrix: Floats  # 2 x 3, from the query's positions to the stored picture's
    votes: float
    voters: Floats  # the positions of the query's keypoints that say so most firmly


@dataclass(frozen=True, slots=True)
class Candidate:
    """A stored picture that may show the query's block."""

    number: int
    poses: tuple[Pose, ...] = ()  # from its keypoints, best first
    orientations: tuple[int, ...] = ()  # in which its outline is like the query's
    outline_distance: int = UNRELATED  # bits, in the best of them

    @property
    def votes(self) -> float:
        return self.poses[0].votes if self.poses else 0

    @property
    def is_promising(self) -> bool:
        return self.votes >= PROMISING_VOTES or self.outline_distance <= PROMISING_OUTLINE


def hough_vote(keypoints: Keypoints, correspondences: Correspondences, count: int) -> list[Candidate]:
    """Return the pictures with the most votes for one orientation, scale and shift, best first."""
    if not len(correspondences.keypoint):
        return []
    weight = np.exp(-((correspondences.distance / CODE_SPREAD) ** 2))
    # A stretch of plain frame is like a thousand others, and must not outvote one rare keypoint.
    weight /= np.sqrt(np.bincount(correspondences.keypoint, weight)[correspondences.keypoint] + 0.05)
    turned = (keypoints.positions @ ORIENTATIONS.swapaxes(1, 2))[
        correspondences.orientation, correspondences.keypoint
    ]
    scale = keypoints.sizes[correspondences.keypoint] / correspondences.size
    bins = _bins(correspondences, scale, correspondences.position - scale[:, None] * turned)
    keys, member = np.unique(bins, return_inverse=True)
    votes = np.bincount(member.ravel(), np.tile(weight, len(bins)))
    member = member.reshape(bins.shape)

    candidates = []
    for number, winners in _winners(keys, votes, count).items():
        poses = []
        for winner in winners:
            voters = np.flatnonzero(member[keys[winner] & 3] == winner)
            pose = _fit(turned[voters], correspondences.position[voters], weight[voters], scale[voters])
            pose[:, :2] = pose[:, :2] @ ORIENTATIONS[correspondences.orientation[voters[0]]]
            firm = voters[weight[voters] >= FIRM_SHARE * weight[voters].max()]
            poses.append(
                Pose(pose, float(votes[winner]), keypoints.positions[correspondences.keypoint[firm]])
            )
        candidates.append(Candidate(number, tuple(poses)))
    return candidates


def _bins(correspondences: Correspondences, scale: Floats, shift: Floats) -> Array:
    """Return each correspondence's bin in four grids, half a bin apart, so that no edge can split a cluster.

    A bin's key is the picture's number, then orientation (3 bits), scale (3), x (6), y (6) and grid (2).
    """
    level = np.rint(2 * np.log2(scale)).astype(np.int64) + 4
    head = (correspondences.number << 3 | correspondences.orientation) << 3 | level
    x, y = np.clip(np.floor(2 * shift / SHIFT_BIN).astype(np.int64) + 63, 0, 126).T
    grid = np.arange(4)[:, None]
    return ((head << 6 | (x + (grid & 1)) >> 1) << 6 | (y + (grid >> 1)) >> 1) << 2 | grid


def _winners(keys: Array, votes: Array, count: int) -> dict[int, list[int]]:
    """Return the best bins of the best pictures: at most one bin for each orientation."""
    starts = np.flatnonzero(np.diff(keys >> 17, prepend=-1))
    ends = np.append(starts[1:], len(keys))
    best = np.maximum.reduceat(votes, starts)
    winners: dict[int, list[int]] = {}
    for group in np.argsort(-best, kind="stable")[: count * MAX_POSES]:
        number = int(keys[starts[group]] >> 20)
        if len(winners) >= ALWAYS_POSED and best[group] < MIN_VOTES:
            break
        if number in winners or len(winners) < count:
            chosen = winners.setdefault(number, [])
            needed = max(RIVAL_VOTES, RIVAL_SHARE * votes[chosen[0]]) if chosen else 0
            if len(chosen) < MAX_POSES and best[group] >= needed:
                chosen.append(int(starts[group] + votes[starts[group] : ends[group]].argmax()))
    return winners


def _fit(source: Floats, target: Floats, weight: Floats, scale: Floats) -> Floats:
    """Return the turn, scale and shift that take source to target, drawn towards the voted scale."""
    share = weight / weight.sum()
    a, b = source @ [1, 1j], target @ [1, 1j]
    mean_a, mean_b = share @ a, share @ b
    stiffness = 0.004  # sizes squared: keypoints that all lie within about 0.06 say little about scale
    factor = (share @ ((b - mean_b) * np.conj(a - mean_a)) + stiffness * (share @ scale)) / (
        share @ np.abs(a - mean_a) ** 2 + stiffness
    )
    shift = mean_b - factor * mean_a
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


QUICK = ProbeBudget(rows=100, min_probes=3, max_probes=4)
# Puts the right picture first for 2 more in 100 partial queries among 10,000, and reads all of one picture.
THOROUGH = ProbeBudget(rows=400, min_probes=12, max_probes=16)
# A quarter of this lost a clogged impression among 50,000.
OUTLINE_BUDGET = ProbeBudget(rows=16_000, min_probes=64, max_probes=256)
NEIGHBOURS = 12  # stored codes that vote for each code of the query
MAX_KEYPOINT_HAMMING_DISTANCE = 33  # bits of 128; 38 doubles the correspondences, and finds no more pictures
MAX_OUTLINE_HAMMING_DISTANCE = 230  # bits of 512
KEYPOINT_COLUMNS, OUTLINE_COLUMNS = CODE + 128 // 64, CODE + 512 // 64
SYMMETRY_SHARE = 0.7  # of the best orientation's lead over an unrelated outline, for another to be tried

# A stored code's label holds all that the vote needs, so that a correspondence costs no second look-up:
# the picture's number, then the keypoint's size (2 bits) and its x and y (11 bits each).
_POSITION_BITS, _KEYPOINT_BITS = 11, 24
_STEPS_PER_SIZE = 128


@dataclass(frozen=True, slots=True)
class Codes:
    """The tables of some pictures' codes."""

    keypoints: Array
    outlines: Array

    @classmethod
    def of(cls, number: int, features: Features) -> "Codes":
        kept = features.keypoints.sizes >= min(STORED_SIZES)
        return cls(
            inverted_lists(learned().keypoint, features.descriptors[kept], _labels(number, features)[kept]),
            inverted_lists(learned().outline, features.outline, np.array([number << _KEYPOINT_BITS])),
        )

    @classmethod
    def joined(cls, parts: Sequence["Codes"]) -> "Codes":
        return cls(merged([part.keypoints for part in parts]), merged([part.outlines for part in parts]))

    @property
    def size(self) -> int:
        return self.keypoints.nbytes + self.outlines.nbytes

    @property
    def last(self) -> int:
        return int(self.outlines[:, LABEL].max(initial=0)) >> _KEYPOINT_BITS

    def after(self, number: int, rows: slice) -> "Codes":
        """Return those among some rows of each table that are of later pictures than this."""
        tables = (self.keypoints[rows], self.outlines[rows])
        return Codes(*(table[table[:, LABEL] >> _KEYPOINT_BITS > number] for table in tables))


@dataclass(frozen=True, slots=True)
class InvertedFile:
    """The codes of the pictures numbered from 1 to `last`. Those that are `gone` are passed over."""

    parts: tuple[Codes, ...]
    last: int
    gone: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # rising
    before: float = math.inf  # and so are this one and all that follow

    def shortlist(self, query: Features, count: int, budget: ProbeBudget = QUICK) -> list[Candidate]:
        """Return up to `count` pictures by their keypoints and as many by their outlines, likeliest first.

        A quick look turns the keypoints only where an outline suggests it.
        """
        by_outline = self._like_outlines(query, count)
        orientations: Sequence[int] = EVERY_WAY
        if budget is QUICK:
            hinted = (turn for like in by_outline if like.is_promising for turn in like.orientations)
            orientations = sorted({UPRIGHT, MIRRORED, *hinted})
        by_keypoints = hough_vote(query.keypoints, self._correspondences(query, budget, orientations), count)
        found = {candidate.number: candidate for candidate in by_keypoints}
        places = {candidate.number: float(place) for place, candidate in enumerate(by_keypoints)}
        for place, like in enumerate(by_outline):
            poses = found.get(like.number, like).poses
            found[like.number] = Candidate(like.number, poses, like.orientations, like.outline_distance)
            places[like.number] = min(places.get(like.number, count), place + 0.5)
        return sorted(found.values(), key=lambda candidate: places[candidate.number])

    def _correspondences(
        self, query: Features, budget: ProbeBudget, orientations: Sequence[int]
    ) -> Correspondences:
        plan = budget.plan(learned().keypoint, self._held * STORED_KEYPOINTS)
        tables, descriptors = (
            [part.keypoints for part in self.parts],
            oriented(query.descriptors, KEYPOINT_CELLS, orientations),
        )
        found = find_neighbours(learned().keypoint, descriptors, tables, plan, MAX_KEYPOINT_HAMMING_DISTANCE)
        found = self._present(found).nearest(NEIGHBOURS)
        orientation, keypoint = np.divmod(found.query, max(1, len(query.descriptors)))
        steps = np.column_stack([found.label >> _POSITION_BITS, found.label]) & (2**_POSITION_BITS - 1)
        return Correspondences(
            keypoint=keypoint,
            orientation=np.array(orientations)[orientation],
            number=found.label >> _KEYPOINT_BITS,
            position=(steps - 2 ** (_POSITION_BITS - 1)) / _STEPS_PER_SIZE,
            size=np.array(STORED_SIZES)[(found.label >> 2 * _POSITION_BITS) & 3],
            distance=found.distance,
        )

    def _like_outlines(self, query: Features, count: int) -> list[Candidate]:
        """Return the pictures with the nearest outlines, each with the orientations that fit it."""
        plan = OUTLINE_BUDGET.plan(learned().outline, self._held)
        tables, descriptors = [part.outlines for part in self.parts], oriented(query.outline, OUTLINE_CELLS)
        found = find_neighbours(learned().outline, descriptors, tables, plan, MAX_OUTLINE_HAMMING_DISTANCE)
        found = self._present(found).nearest(count)
        fits: dict[int, dict[int, int]] = defaultdict(dict)  # the distance in each orientation
        rows = np.column_stack([found.distance, found.label >> _KEYPOINT_BITS, found.query]).tolist()
        for distance, number, orientation in sorted(rows):
            fits[number][orientation] = distance
        return [_by_outline(number, distances) for number, distances in islice(fits.items(), count)]

    @property
    def _held(self) -> int:
        return self.last - int(np.count_nonzero(self.gone <= self.last))

    def _present(self, found: Neighbours) -> Neighbours:
        numbers = found.label >> _KEYPOINT_BITS
        is_gone = self.gone.searchsorted(numbers, "right") > self.gone.searchsorted(numbers)
        return found[(numbers < self.before) & ~is_gone]


def place_on(query: Features, stored: Features) -> Candidate:
    """Return the ways in which the query may lie on one other picture. Every code is compared."""
    alone = InvertedFile((Codes.of(1, stored),), 1)
    return next(iter(alone.shortlist(query, 1, THOROUGH)), Candidate(1, (), (0,)))


def _by_outline(number: int, distances: dict[int, int]) -> Candidate:
    """A symmetrical design fits in several orientations, and only its cuts tell which is right."""
    nearest = min(distances.values())
    limit = UNRELATED - SYMMETRY_SHARE * (UNRELATED - nearest)
    return Candidate(number, (), tuple(turn for turn, bits in distances.items() if bits <= limit), nearest)


def _labels(number: int, features: Features) -> Array:
    middle = 2 ** (_POSITION_BITS - 1)
    steps = np.rint(features.keypoints.positions * _STEPS_PER_SIZE).astype(np.int64)
    x, y = (np.clip(steps, -middle, middle - 1) + middle).T
    level = np.argmax(features.keypoints.sizes[:, None] == STORED_SIZES, axis=1)
    return number << _KEYPOINT_BITS | level << 2 * _POSITION_BITS | x << _POSITION_BITS | y
