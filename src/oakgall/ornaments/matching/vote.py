"""Like codes vote for a stored picture and for the way that the query lies on it."""

from dataclasses import dataclass

import numpy as np

from oakgall.ornaments.matching.describe import ORIENTATIONS, Spots
from oakgall.records.arrays import Array, Floats

CODE_SPREAD = 28.0  # bits of 128: a hit's vote falls off as a Gaussian of its distance
SHIFT_BIN = 0.2  # sizes of the stored picture
RIVAL_SHARE = 0.5  # another orientation with this share of the best one's votes is tried as well
MAX_POSES = 3
FIRM_SHARE = 0.4  # of the strongest vote for a pose
UNRELATED = 256  # bits of 512 in which two outlines differ by chance
# Every true pair of whole crops has one of these, and about 3 in 100 of the shortlisted strangers.
PROMISING_VOTES, PROMISING_OUTLINE = 1.0, 190
RIVAL_VOTES = 0.7  # a second pose with fewer is chance
ALWAYS_POSED, LEAST_VOTES = 6, 0.6  # pictures after these first ones need so many votes


@dataclass(frozen=True, slots=True)
class Hits:
    """Pairs of like codes, one row for each: a spot of the query, and one of a stored picture."""

    spot: Array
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
    voters: Floats  # the positions of the query's spots that say so most firmly


@dataclass(frozen=True, slots=True)
class Candidate:
    """A stored picture that may show the query's block."""

    number: int
    poses: tuple[Pose, ...] = ()  # from its spots, best first
    orientations: tuple[int, ...] = ()  # in which its outline is like the query's
    outline_distance: int = UNRELATED  # bits, in the best of them

    @property
    def is_promising(self) -> bool:
        votes = self.poses[0].votes if self.poses else 0
        return votes >= PROMISING_VOTES or self.outline_distance <= PROMISING_OUTLINE


def tally(spots: Spots, hits: Hits, count: int) -> list[Candidate]:
    """Return the pictures with the most votes for one orientation, scale and shift, best first."""
    if not len(hits.spot):
        return []
    weight = np.exp(-((hits.distance / CODE_SPREAD) ** 2))
    # A stretch of plain frame is like a thousand others, and must not outvote one rare spot.
    weight /= np.sqrt(np.bincount(hits.spot, weight)[hits.spot] + 0.05)
    turned = (spots.positions @ ORIENTATIONS.swapaxes(1, 2))[hits.orientation, hits.spot]
    scale = spots.sizes[hits.spot] / hits.size
    bins = _bins(hits, scale, hits.position - scale[:, None] * turned)
    keys, member = np.unique(bins, return_inverse=True)
    votes = np.bincount(member.ravel(), np.tile(weight, len(bins)))
    member = member.reshape(bins.shape)

    candidates = []
    for number, winners in _winners(keys, votes, count).items():
        poses = []
        for winner in winners:
            voters = np.flatnonzero(member[keys[winner] & 3] == winner)
            pose = _fit(turned[voters], hits.position[voters], weight[voters], scale[voters])
            pose[:, :2] = pose[:, :2] @ ORIENTATIONS[hits.orientation[voters[0]]]
            firm = voters[weight[voters] >= FIRM_SHARE * weight[voters].max()]
            poses.append(Pose(pose, float(votes[winner]), spots.positions[hits.spot[firm]]))
        candidates.append(Candidate(number, tuple(poses)))
    return candidates


def _bins(hits: Hits, scale: Floats, shift: Floats) -> Array:
    """Return each hit's bin in four grids, half a bin apart, so that no edge can split a cluster.

    A bin's key is the picture's number, then orientation (3 bits), scale (3), x (6), y (6) and grid (2).
    """
    level = np.rint(2 * np.log2(scale)).astype(np.int64) + 4
    head = (hits.number << 3 | hits.orientation) << 3 | level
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
        if len(winners) >= ALWAYS_POSED and best[group] < LEAST_VOTES:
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
    stiffness = 0.004  # sizes squared: spots that all lie within about 0.06 say little about scale
    factor = (share @ ((b - mean_b) * np.conj(a - mean_a)) + stiffness * (share @ scale)) / (
        share @ np.abs(a - mean_a) ** 2 + stiffness
    )
    shift = mean_b - factor * mean_a
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
