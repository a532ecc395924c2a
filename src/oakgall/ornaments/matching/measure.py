"""Take the measures of a registered pair that its verdict can depend on, the cheap ones first."""

from dataclasses import dataclass, replace

from oakgall.ornaments.detection.detect import classify_crop
from oakgall.ornaments.detection.whole_page import is_page
from oakgall.ornaments.matching import crossing, cuts, likeness, pieces
from oakgall.ornaments.matching.align import COARSE, align, find_trim
from oakgall.ornaments.matching.picture import MAX_SIZE, WHOLE, Part
from oakgall.ornaments.matching.register import Registration, perfect, register_finely
from oakgall.ornaments.matching.verdict import (
    COPY_RESOLUTION,
    INITIAL_DESIGN,
    PIECE_AGREES,
    cuts_coincide,
    designs_agree,
    sticks_out,
    strength,
)
from oakgall.records.ornaments import Agreement, Kind

MIN_OUTLINE = 0.42  # no two real impressions of one block correlate less than 0.5
# A pair that correlates so well is first measured at a middling size, and this evidence there settles it.
# No real copy passes 0.49 or 1.11. Five in six true pairs pass both, and full size changes none of them.
WELL_CORRELATED, OVERWHELMING = 0.5, 2.0
# Two real pages of text or music reach evidence of 2.5 by their layout alone, and 4.4 or more by a woodcut.
BEYOND_PAGES = 3.5


@dataclass(frozen=True, slots=True)
class Measured:
    agreement: Agreement
    registration: Registration
    agreeing: Part = WHOLE  # of the frame


def measure(rough: Registration) -> Measured:
    agreement = Agreement(
        outline=rough.correlation, resolution=round(rough.resolution), mirrored=rough.warp.mirrored
    )
    measured = Measured(agreement, rough)
    if rough.correlation >= MIN_OUTLINE and (fine := register_finely(rough)):
        measured = _at_a_glance(fine, agreement) or _measure_cuts(perfect(fine), agreement, cuts.MAX_SIZE)
    agreement = measured.agreement
    if not cuts_coincide(agreement) and agreement.resolution >= COPY_RESOLUTION:
        agreement = _measure_design(measured.registration, agreement)
    if (cuts_coincide(agreement) or designs_agree(agreement)) and strength(agreement) < BEYOND_PAGES:
        agreement = replace(agreement, paged=_either_is_page(rough))
    return replace(measured, agreement=agreement)


def _at_a_glance(fine: Registration, agreement: Agreement) -> Measured | None:
    if fine.correlation < WELL_CORRELATED or agreement.resolution <= crossing.MAX_SIZE:
        return None
    measured = _measure_cuts(fine, agreement, crossing.MAX_SIZE)
    return measured if strength(measured.agreement) >= OVERWHELMING else None


def _measure_design(registration: Registration, agreement: Agreement) -> Agreement:
    """Add what tells a copy from an unrelated picture, and from a clogged impression."""
    agreement = replace(agreement, design=likeness.measure_likeness(align(registration, likeness.SIZE)))
    if not designs_agree(agreement):
        return agreement
    lettered = agreement.design < INITIAL_DESIGN and all(
        classify_crop(picture.grey) is Kind.INITIAL for picture in (registration.frame, registration.other)
    )
    solid = crossing.measure_solid(align(registration, COPY_RESOLUTION))
    return replace(agreement, lettered=lettered, solid=solid, covers_larger=pieces.coverage(registration)[1])


def _either_is_page(registration: Registration) -> bool:
    """A page is always large enough for its working picture to have been reduced."""
    return any(
        one.size > MAX_SIZE - 1 and is_page(one.grey) for one in (registration.frame, registration.other)
    )


def _measure_cuts(fine: Registration, agreement: Agreement, size: int) -> Measured:
    trim = find_trim(fine)
    size = min(agreement.resolution, size)
    aligned = align(fine, size, trim)
    found = cuts.measure_cuts(aligned)
    middling = aligned if size <= crossing.MAX_SIZE else align(fine, crossing.MAX_SIZE, trim)
    crossed = crossing.measure_crossing(middling)
    agreement = replace(
        agreement, cuts=found.phase, crosswise=found.crosswise, drift=found.drift, crossing=crossed
    )
    if not cuts_coincide(agreement):
        return Measured(agreement, fine)
    weakest = pieces.find_weakest_piece(align(fine, COARSE, trim), middling)
    smaller, larger = pieces.coverage(fine)
    agreement = replace(
        agreement, weakest_piece=weakest.agreement, covers_smaller=smaller, covers_larger=larger
    )
    if weakest.agreement < PIECE_AGREES:
        return Measured(agreement, fine, weakest.rest)
    return Measured(agreement, fine, pieces.overlap(fine) if sticks_out(agreement) else WHOLE)
