"""Try a candidate's poses, and judge the pair by the one that fits best."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oakgall.ornaments.matching import crossing, cuts, likeness
from oakgall.ornaments.matching.align import align, find_trim
from oakgall.ornaments.matching.describe import ORIENTATIONS, describe
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.register import Registration, register_finely, register_roughly
from oakgall.ornaments.matching.shortlist import CodeIndex
from oakgall.ornaments.matching.verdict import judge
from oakgall.ornaments.matching.vote import Candidate
from oakgall.records.arrays import Floats
from oakgall.records.ornaments import Agreement, Judgement

RIVAL_FIT = 0.8  # a pose with this share of the best one's rough correlation may be the right one


@dataclass(frozen=True, slots=True)
class Verification:
    judgement: Judgement
    registration: Registration | None = None  # None if the pictures could not be laid on one another


def verify(query: Picture, stored: Picture, candidate: Candidate) -> Verification:
    """Return the verdict on a pair that a shortlist put forward."""
    fits = sorted(_rough_fits(query, stored, candidate), key=lambda fit: -fit.correlation)
    results = [Verification(judge(Agreement()))]
    for rough in fits:
        if rough.correlation >= RIVAL_FIT * fits[0].correlation and (fine := register_finely(rough)):
            results.append(Verification(judge(_measure(fine, rough.correlation)), fine))
    return max(results, key=lambda result: result.judgement.score)


def verify_pair(a: Picture, b: Picture) -> Verification:
    """Return the verdict on any two pictures, either of which may show a part of the other."""
    results = []
    for query, stored in ((a, b), (b, a)):
        (candidate,) = CodeIndex.of_one(describe(stored)).shortlist(describe(query), 1)
        results.append(verify(query, stored, candidate))
    return max(results, key=lambda result: result.judgement.score)


def _measure(registration: Registration, outline: float) -> Agreement:
    resolution = round(registration.resolution)
    trim = find_trim(registration)
    fine = cuts.measure_cuts(align(registration, min(resolution, cuts.MAX_SIZE), trim))
    return Agreement(
        outline=outline,
        design=likeness.measure_likeness(align(registration, likeness.SIZE)),
        cuts=fine.phase,
        drift=fine.drift,
        crossing=crossing.measure_crossing(align(registration, min(resolution, crossing.MAX_SIZE), trim)),
        resolution=resolution,
        mirrored=registration.warp.mirrored,
    )


def _rough_fits(query: Picture, stored: Picture, candidate: Candidate) -> Iterator[Registration]:
    fitted: list[Floats] = []
    for pose in (*candidate.poses, *(_edge_to_edge(query, stored, one) for one in candidate.orientations)):
        if any(np.abs(pose - other).max() < 0.25 for other in fitted):
            continue
        if fit := register_roughly(query, stored, pose):
            fitted.append(pose)
            yield fit


def _edge_to_edge(query: Picture, stored: Picture, orientation: int) -> Floats:
    """Return the pose that stretches the query, so oriented, over the whole stored picture."""
    turn = ORIENTATIONS[orientation]
    stretch = stored.extent / np.abs(turn @ query.extent)
    return np.column_stack([stretch[:, None] * turn, np.zeros(2)])
