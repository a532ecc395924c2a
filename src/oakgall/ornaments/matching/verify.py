"""Try a candidate's poses, and judge the pair by the one that fits best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from oakgall.ornaments.matching.describe import ORIENTATIONS, describe
from oakgall.ornaments.matching.measure import MIN_OUTLINE, Measured, measure
from oakgall.ornaments.matching.picture import MIN_SIDE, WHOLE, Part, Picture
from oakgall.ornaments.matching.register import Registration, perfect, register_roughly
from oakgall.ornaments.matching.shortlist import place_on
from oakgall.ornaments.matching.verdict import COVERED, MIN_RESOLUTION, cuts_coincide, judge
from oakgall.ornaments.matching.vote import PROMISING_VOTES, Candidate, Pose
from oakgall.records.arrays import Floats
from oakgall.records.ornaments import Agreement, Judgement, Verdict

RIVAL_FIT = 0.8  # a pose with this share of the best one's rough correlation may be the right one
PIECE_MARGIN = 0.07  # sizes around the spots that voted, which is about what each of them saw


@dataclass(frozen=True, slots=True)
class Verification:
    judgement: Judgement
    registration: Registration | None = None  # None if the pictures could not be laid on one another
    agreeing: Part = WHOLE  # of the registration's frame

    def perfected(self) -> "Verification":
        """Return this with a registration that is fit to be looked at closely."""
        if self.registration and self.agreeing == WHOLE and cuts_coincide(self.judgement.agreement):
            return replace(self, registration=perfect(self.registration))
        return self


def verify(query: Picture, stored: Picture, candidate: Candidate) -> Verification:
    """Return the verdict on a pair that a shortlist put forward."""
    if not query.is_legible:
        return Verification(judge(Agreement(legible=False)))
    fits = sorted(_rough_fits(query, stored, candidate), key=lambda fit: -fit.correlation)
    results = []
    for rough in fits:
        if rough.correlation >= RIVAL_FIT * fits[0].correlation:
            results.append(_judged(measure(rough)))
            if results[-1].judgement.verdict is Verdict.SAME:
                return results[-1]
    best = max(results, key=_precedence, default=Verification(judge(Agreement())))
    if candidate.poses and not cuts_coincide(best.judgement.agreement):
        return _shared_piece(query, stored, candidate.poses[0]) or best
    return best


def verify_pair(a: Picture, b: Picture, *, wholes: bool = False) -> Verification:
    """Return the verdict on any two pictures, either of which, unless they are `wholes`, may be a detail."""
    if not (a.is_legible and b.is_legible):
        return Verification(judge(Agreement(legible=False)))
    described = {a: describe(a), b: describe(b)}
    results = []
    for query, stored in ((a, b), (b, a)):
        results.append(verify(query, stored, place_on(described[query], described[stored])))
    best = max(results, key=_precedence)
    return replace(best.perfected(), judgement=judge(best.judgement.agreement, wholes=wholes))


def _judged(measured: Measured) -> Verification:
    return Verification(judge(measured.agreement), measured.registration, measured.agreeing)


def _precedence(result: Verification) -> tuple[bool, float]:
    return result.judgement.verdict is not Verdict.DIFFERENT, result.judgement.score


def _rough_fits(query: Picture, stored: Picture, candidate: Candidate) -> Iterator[Registration]:
    by_outline = (_edge_to_edge(query, stored, orientation) for orientation in candidate.orientations)
    fitted: list[Floats] = []
    for pose in (*(pose.matrix for pose in candidate.poses), *by_outline):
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


def _shared_piece(query: Picture, stored: Picture, pose: Pose) -> Verification | None:
    """Return the verdict on the part of the query that voted for a pose, if its cuts coincide."""
    part = Part.around(np.concatenate([pose.voters - PIECE_MARGIN, pose.voters + PIECE_MARGIN]), query.extent)
    grey = query.grey[part.slices(query.grey.shape)]
    too_small = grey.size < MIN_RESOLUTION**2 or min(grey.shape) < MIN_SIDE
    if pose.votes < PROMISING_VOTES or part.area > COVERED or too_small:
        return None
    piece = Picture(grey)
    into_query = np.diag([piece.size / query.size] * 2 + [1])
    into_query[:2, 2] = part.corners(query.extent).mean(axis=0)
    rough = register_roughly(piece, stored, pose.matrix @ into_query)
    if rough is None or rough.frame is not piece or rough.correlation < MIN_OUTLINE:
        return None
    measured = measure(rough)
    if judge(measured.agreement).verdict is not Verdict.SAME:
        return None
    whole = Registration(query, stored, measured.registration.warp.widened(part, query.extent))
    return Verification(judge(replace(measured.agreement, covers_smaller=part.area)), whole, part)
