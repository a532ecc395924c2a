"""Geometric verification: register a pair, take its measures, and judge it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from oakgall.vision.arrays import Floats
from oakgall.vision.detection import Kind
from oakgall.vision.detection.crops import is_page
from oakgall.vision.detection.detector import kind_of_crop
from oakgall.vision.matching.descriptors import ORIENTATIONS, extract_features
from oakgall.vision.matching.drawing import DRAWING_SIZE, measure_drawing
from oakgall.vision.matching.measures import (
    CROSSING_SIZE,
    CUTS_SIZE,
    LIKENESS_SIZE,
    coverage,
    find_weakest_piece,
    inks_of,
    measure_crossing,
    measure_cuts,
    measure_likeness,
    measure_solid,
    overlapping_part,
)
from oakgall.vision.matching.picture import MAX_SIZE, MIN_SIDE, WHOLE, Part, Picture, strokes_of
from oakgall.vision.matching.registration import (
    COARSE,
    FINEST,
    Registration,
    align,
    find_trim,
    register_finely,
    register_finest,
    register_roughly,
)
from oakgall.vision.matching.shortlist import PROMISING_VOTES, Candidate, Pose, place_on
from oakgall.vision.matching.verdict import (
    COPY_RESOLUTION,
    COVERED,
    DOUBT,
    MIN_RESOLUTION,
    PIECE_AGREES,
    Agreement,
    Judgement,
    Verdict,
    cuts_coincide,
    designs_agree,
    is_identical,
    is_settled,
    judge,
    may_be_a_letter_alone,
    shapes_agree,
    sticks_out,
    strength,
    turns_on_design,
)

# -- Take the measures of a registered pair that its verdict can depend on, the cheap ones first.

MIN_OUTLINE = 0.42  # no two real impressions of one block correlate less than 0.5
# A pair that correlates so well is first measured at a middling size, and this evidence there settles it.
# No real copy passes 0.49 or 1.11. Five in six true pairs pass both, and full size changes none of them.
WELL_CORRELATED, OVERWHELMING = 0.5, 2.0
SAME_PIXELS = 0.99  # of grain there. With less, only the full size tells one printing from two
# Two real pages of text or music reach evidence of 2.5 by their layout alone, and 4.4 or more by a woodcut.
BEYOND_PAGES = 3.5


@dataclass(frozen=True, slots=True)
class MeasuredPair:
    agreement: Agreement
    registration: Registration
    agreeing: Part = WHOLE  # of the frame


def measure(rough: Registration, *, design: bool = True) -> MeasuredPair:
    """Without `design`, a pair whose cuts do not coincide is measured no further."""
    agreement = Agreement(
        outline=rough.correlation, resolution=round(rough.resolution), mirrored=rough.warp.mirrored
    )
    measured = MeasuredPair(agreement, rough)
    if rough.correlation >= MIN_OUTLINE and (fine := register_finely(rough)):
        measured = _at_a_glance(fine, agreement) or _measure_cuts(register_finest(fine), agreement, CUTS_SIZE)
    agreement = measured.agreement
    if design and turns_on_design(agreement):
        agreement = _measure_design(measured.registration, agreement)
    if (cuts_coincide(agreement) or designs_agree(agreement)) and strength(agreement) < BEYOND_PAGES:
        agreement = replace(agreement, paged=rough.frame.known(_is_page) or rough.other.known(_is_page))
    return replace(measured, agreement=agreement)


def _at_a_glance(fine: Registration, agreement: Agreement) -> MeasuredPair | None:
    if fine.correlation < WELL_CORRELATED or agreement.resolution <= CROSSING_SIZE:
        return None
    measured = _measure_cuts(fine, agreement, CROSSING_SIZE)
    may_be_identical = is_identical(measured.agreement) and measured.agreement.grain < SAME_PIXELS
    return measured if strength(measured.agreement) >= OVERWHELMING and not may_be_identical else None


def _measure_design(registration: Registration, agreement: Agreement) -> Agreement:
    """Add what tells a copy from an unrelated picture, and from a clogged impression."""
    agreement = replace(agreement, design=measure_likeness(align(registration, LIKENESS_SIZE)))
    if not shapes_agree(agreement):
        return agreement
    agreement = replace(agreement, drawing=measure_drawing(align(registration, DRAWING_SIZE)))
    doubted = designs_agree(agreement) and may_be_a_letter_alone(agreement)
    lettered = doubted and registration.frame.known(_is_initial) and registration.other.known(_is_initial)
    solid = measure_solid(align(registration, COPY_RESOLUTION))
    return replace(agreement, lettered=lettered, solid=solid, covers_larger=coverage(registration)[1])


def _is_page(picture: Picture) -> bool:
    """A page is always large enough for its working picture to have been reduced."""
    return picture.size > MAX_SIZE - 1 and is_page(picture.grey)


def _is_initial(picture: Picture) -> bool:
    return kind_of_crop(picture.grey) is Kind.INITIAL


def _measure_cuts(fine: Registration, agreement: Agreement, size: int) -> MeasuredPair:
    trim = find_trim(fine)
    size = min(agreement.resolution, size)
    aligned = align(fine, size, trim)
    inks = inks_of(aligned)
    found = measure_cuts(aligned, inks)
    middling = aligned if size <= CROSSING_SIZE else align(fine, CROSSING_SIZE, trim)
    crossed = measure_crossing(middling, inks if middling is aligned else inks_of(middling))
    agreement = replace(
        agreement,
        cuts=found.phase,
        crosswise=found.crosswise,
        drift=found.drift,
        grain=found.grain,
        crossing=crossed,
    )
    if not cuts_coincide(agreement):
        return MeasuredPair(agreement, fine)
    agreement = replace(agreement, bitonal=fine.frame.is_bitonal and fine.other.is_bitonal)
    weakest = find_weakest_piece(align(fine, COARSE, trim), middling)
    smaller, larger = coverage(fine)
    agreement = replace(
        agreement, weakest_piece=weakest.agreement, covers_smaller=smaller, covers_larger=larger
    )
    if weakest.agreement < PIECE_AGREES:
        return MeasuredPair(agreement, fine, weakest.rest)
    return MeasuredPair(agreement, fine, overlapping_part(fine) if sticks_out(agreement) else WHOLE)


# -- Try a candidate's poses, and judge the pair by the one that fits best.

RIVAL_FIT = 0.8  # a pose with this share of the best one's rough correlation may be the right one
PIECE_MARGIN = 0.07  # sizes around the keypoints that voted, which is about what each of them saw


@dataclass(frozen=True, slots=True)
class Verification:
    judgement: Judgement
    registration: Registration | None = None  # None if the pictures could not be laid on one another
    agreeing: Part = WHOLE  # of the registration's frame

    def perfected(self) -> "Verification":
        """Return this with a registration that is fit to be looked at closely."""
        if self.registration and self.agreeing == WHOLE and cuts_coincide(self.judgement.agreement):
            return replace(self, registration=register_finest(self.registration))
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
    return _as(wholes, _both_ways(a, b).perfected())


def verify_hit(query: Picture, stored: Picture, candidate: Candidate, *, wholes: bool) -> Verification:
    """Return what `verify_pair` would. A shortlist's own poses are enough where the verdict is plain."""
    found = verify(query, stored, candidate)
    return _as(wholes, found if is_settled(found.judgement) else _both_ways(query, stored))


def _both_ways(a: Picture, b: Picture) -> Verification:
    if not (a.is_legible and b.is_legible):
        return Verification(judge(Agreement(legible=False)))
    tried = (
        verify(query, stored, place_on(query.known(extract_features), stored.known(extract_features)))
        for query, stored in ((a, b), (b, a))
    )
    return max(tried, key=_precedence)


def _as(wholes: bool, found: Verification) -> Verification:
    return replace(found, judgement=judge(found.judgement.agreement, wholes=wholes))


def _judged(measured: MeasuredPair) -> Verification:
    return Verification(judge(measured.agreement), measured.registration, measured.agreeing)


def _precedence(result: Verification) -> tuple[bool, float, float]:
    """A copy lies rightly on its model where the drawing agrees, whatever the outline does."""
    judgement, agreement = result.judgement, result.judgement.agreement
    is_close = cuts_coincide(agreement) or (strength(agreement) >= DOUBT and not agreement.mirrored)
    return judgement.verdict is not Verdict.DIFFERENT, 1 if is_close else agreement.drawing, judgement.score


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
    measured = measure(rough, design=False)
    if judge(measured.agreement).verdict is not Verdict.SAME:
        return None
    whole = Registration(query, stored, measured.registration.warp.widened(part, query.extent))
    return Verification(judge(replace(measured.agreement, covers_smaller=part.area)), whole, part)


def fine_correlation(a: Picture, b: Picture) -> float:
    """Return how well the finest strokes of two pictures agree, which tells one printing from another.

    Real impressions of one block reach 0.95, and one impression scanned again has about 0.98.
    """
    if (registration := verify_pair(a, b).registration) is None or registration.warp.mirrored:
        return 0.0
    aligned = align(registration, round(min(registration.resolution, FINEST[0].size)))
    here, there = (strokes_of(grey)[aligned.inside] for grey in (aligned.frame, aligned.other))
    return float(here @ there / (np.linalg.norm(here) * np.linalg.norm(there) + 1e-6))
