"""From the measured agreement of two pictures to a verdict. docs/matching.md has the measurements."""

from dataclasses import dataclass, field
from enum import StrEnum

METHOD = "cuts-4"

# The weight is a logistic regression's, on 760 difficult pairs. docs/matching.md says which.
CUTS_WEIGHT, LEAST_CROSSING, SCALE = 0.7, 0.03, 0.536
# The closest real copy has evidence of 1.04, and 1.15 if it is shrunk to 65 px. The margin above that is for
# closer ones in books not yet seen.
PROOF = 1.25
DOUBT = 0.92

SURE_STRENGTH = 1.8  # far beyond any that two blocks have shown, so such a link needs no second one

MIN_CUTS = 0.95  # a heavy impression covers any other, so a low crossing proves nothing by itself
# Blur makes a copy's cuts agree, but does not bring them into place. The second is for drift plus crossing,
# since lines that are much thicker in one impression seem to drift.
MAX_DRIFT, MAX_MISFIT = 0.2, 0.34
# Of grain, since ink never falls twice alike. Real impressions reach 0.83. Large bitonal pictures lose some
# of their agreement in being reduced, so less is asked of those.
IDENTICAL, IDENTICAL_BITONAL, LARGE = 0.92, 0.86, 200
MIN_CROSSWISE = 0.9  # real impressions of one block have 1.07 or more; 1 in 100 roughened ones has less
PIECE_AGREES = 0.36  # a replaced third of a picture stays under this 98 times in 100
COVERED = 0.75  # of the detail; loose and tight crops of one block share 0.79 or more
NESTED = 0.9  # and the tighter crop lies wholly within the looser
MIN_RESOLUTION = 50  # px; below this no cut can be seen
COPY_RESOLUTION = 120  # px; below this a copy and a poor impression look alike
SMALL_LOOKALIKE = 0.62  # outline correlation; unrelated small initials reach 0.6
LIKE_SHAPES = 0.4  # of design: the drawing is measured only from here, which 97 in 100 copies reach
INITIAL_DESIGN, INITIAL_DRAWING = 0.6, 0.7  # unrelated initials of one letter reach 0.57 and 0.63
LIKE_A_COPY, SURE_COPY = 0.45, 0.5  # of drawing. Between them, free copies lie among unrelated pictures
# So far from any of those limits, it makes no difference which picture is laid on which.
PLAIN_PROOF, PLAINLY_RECUT = 1.5, 0.8  # of evidence
UNLIKE, PLAIN_COPY = 0.33, 0.6  # of drawing
CLEAN, ASTRAY = 0.9, 0.42  # with such a drawing, one real block's drift and crossing reach 0.38
INKING = 0.08  # the crossing under which more or less ink explains all. Real copies have 0.13 or more
# With this much solid ink the cuts say little, and impressions of one block have agreed as little in outline.
CLOGGED, CLOGGED_OUTLINE = 0.36, 0.65


class Verdict(StrEnum):
    """What oakgall concludes about a pair. `same block` means one block, or a metal cast of it."""

    SAME = "same block"
    COPY = "copy"
    DIFFERENT = "different"
    CANNOT_TELL = "cannot tell"


@dataclass(frozen=True, slots=True)
class Agreement:
    """How well two registered pictures coincide."""

    outline: float = 0.0  # correlation of the coarse shapes as they lie
    design: float = 0.0  # the same, allowing for a copyist's liberties; 0 where that is not needed
    cuts: float = 0.0  # agreement of the fine cuts, where 1 is the most that two blocks have reached
    crosswise: float = 1.0  # the same for the upright lines or the level ones, whichever agree less
    drift: float = 1.0  # how far the cuts lie beside one another, from 0 to 1
    crossing: float = 1.0  # how much of the difference more or less ink cannot explain, from 0
    resolution: int = 0  # the size in pixels at which the coarser picture shows what both cover
    mirrored: bool = False
    solid: float = 0.0  # the share of the heavier impression in which the ink has run together
    lettered: bool = False  # both are initials; only noted where the verdict could turn on it
    paged: bool = False  # one looks like a page of text; likewise
    legible: bool = True  # neither picture is blank, or too small to show a design
    weakest_piece: float = 1.0  # how well the worst strip or corner agrees, against the rest
    covers_smaller: float = 1.0  # the share of its detail that was compared, in the picture that shows less
    covers_larger: float = 1.0  # and in the other
    drawing: float = 0.0  # the share of the detail inside that is in its place; 0 unless the shapes agree
    grain: float = 0.0  # the agreement of the finest detail, from 0 to 1
    bitonal: bool = False  # both have the pure white paper of a thresholded scan


@dataclass(frozen=True, slots=True)
class Judgement:
    """A verdict on a pair, with its evidence and the version of the method."""

    verdict: Verdict
    score: float  # orders matches, from 0 to 1. It is no probability
    reason: str
    agreement: Agreement = field(repr=False)
    method: str = field(repr=False)
    through: tuple[int, ...] = field(default=(), repr=False)  # impressions that were compared in its place


def judge(agreement: Agreement, *, wholes: bool = False) -> Judgement:
    """With `wholes`, each picture is a whole ornament, so one that lies within the other is only a piece."""
    verdict, reason = _conclude(agreement, wholes)
    evidence = strength(agreement)
    score = (max(agreement.outline, 0) + evidence / (1 + evidence)) / 2 * (1 + agreement.covers_smaller) / 2
    return Judgement(verdict, round(score, 4), reason, agreement, METHOD)


def strength(agreement: Agreement) -> float:
    """Return the evidence for one block, from two measures that fail in different ways."""
    return SCALE * agreement.cuts**CUTS_WEIGHT / (agreement.crossing + LEAST_CROSSING) ** (1 - CUTS_WEIGHT)


def cuts_coincide(agreement: Agreement) -> bool:
    return (
        strength(agreement) >= PROOF
        and agreement.cuts >= MIN_CUTS
        and agreement.drift <= max(MAX_DRIFT, MAX_MISFIT - agreement.crossing)
        and agreement.crosswise >= MIN_CROSSWISE
        and agreement.resolution >= MIN_RESOLUTION
    )


def is_identical(agreement: Agreement) -> bool:
    """Tell one printing seen twice: a scan that was copied, or a symbol that lossy JBIG2 has reused."""
    needed = IDENTICAL_BITONAL if agreement.bitonal and agreement.resolution > LARGE else IDENTICAL
    return cuts_coincide(agreement) and agreement.grain >= needed and not agreement.mirrored


def is_settled(judgement: Judgement) -> bool:
    """Tell whether a verdict is so plain that laying the pair together in another way would not change it."""
    agreement = judgement.agreement
    if judgement.verdict is Verdict.SAME:
        return strength(agreement) >= PLAIN_PROOF
    if judgement.verdict is Verdict.COPY and not agreement.mirrored:
        return agreement.drawing >= PLAIN_COPY and strength(agreement) < PLAINLY_RECUT
    return judgement.verdict is Verdict.DIFFERENT and agreement.drawing < UNLIKE


def turns_on_design(agreement: Agreement) -> bool:
    """Tell whether the verdict is still open once the cuts are measured."""
    is_in_doubt = (
        strength(agreement) >= DOUBT
        and not agreement.mirrored
        and agreement.drift + agreement.crossing < ASTRAY
    )
    return agreement.resolution >= COPY_RESOLUTION and not cuts_coincide(agreement) and not is_in_doubt


def shapes_agree(agreement: Agreement) -> bool:
    return agreement.design >= LIKE_SHAPES


def may_be_a_letter_alone(agreement: Agreement) -> bool:
    """Tell whether two initials would agree as well for nothing but their letter."""
    return agreement.design < INITIAL_DESIGN or agreement.drawing < INITIAL_DRAWING


def designs_agree(agreement: Agreement) -> bool:
    """Any two standing figures have the same shape, so the drawing inside must agree too."""
    return agreement.drawing >= LIKE_A_COPY and not (agreement.lettered and may_be_a_letter_alone(agreement))


def lies_beside(agreement: Agreement) -> bool:
    """Tell whether two impressions are too clean for poor printing to have put their lines so far astray."""
    return agreement.drawing >= CLEAN and agreement.drift + agreement.crossing >= ASTRAY


def sticks_out(agreement: Agreement) -> bool:
    """Tell whether neither picture lies within the other."""
    return (
        agreement.covers_smaller <= COVERED or max(agreement.covers_smaller, agreement.covers_larger) < NESTED
    )


def _conclude(agreement: Agreement, wholes: bool) -> tuple[Verdict, str]:
    if not agreement.legible:
        return Verdict.CANNOT_TELL, "One of the pictures is blank, or has too few pixels to show a design."
    if agreement.paged:
        return Verdict.CANNOT_TELL, "One picture looks like a page of text, and any two pages are alike."
    return _on_coinciding(agreement, wholes) if cuts_coincide(agreement) else _on_the_rest(agreement)


def _on_coinciding(agreement: Agreement, wholes: bool) -> tuple[Verdict, str]:
    if agreement.mirrored:
        return Verdict.COPY, "The design agrees, but as its mirror image."
    within = wholes and agreement.covers_larger <= COVERED
    if agreement.weakest_piece < PIECE_AGREES or sticks_out(agreement) or within:
        return Verdict.CANNOT_TELL, "Only a part agrees, as in pictures assembled from several blocks."
    if is_identical(agreement):
        verdict = Verdict.CANNOT_TELL if wholes else Verdict.SAME
        return verdict, "The very pixels agree. This is one printing seen twice, and no evidence of a second."
    return Verdict.SAME, "The fine cuts coincide."


def _on_the_rest(agreement: Agreement) -> tuple[Verdict, str]:
    if strength(agreement) >= PROOF and agreement.crosswise < MIN_CROSSWISE <= agreement.cuts:
        return Verdict.CANNOT_TELL, "Only the lines that run one way agree, as rows of type or staves would."
    if agreement.resolution < COPY_RESOLUTION:
        if agreement.outline >= SMALL_LOOKALIKE or strength(agreement) >= DOUBT:
            return Verdict.CANNOT_TELL, "The designs agree, but there are too few pixels to judge the cuts."
    elif strength(agreement) >= DOUBT and not (agreement.mirrored or lies_beside(agreement)):
        return Verdict.CANNOT_TELL, "The cuts agree as well as a close copy's or a poor impression's would."
    elif agreement.solid >= CLOGGED and agreement.outline >= CLOGGED_OUTLINE and not agreement.mirrored:
        return Verdict.CANNOT_TELL, "The designs agree, but ink has filled the cuts that would decide."
    elif designs_agree(agreement):
        return _on_one_design(agreement)
    elif agreement.cuts >= 1 and not agreement.mirrored:
        return Verdict.CANNOT_TELL, "Many cuts agree, but the shapes are too poorly printed to confirm it."
    return Verdict.DIFFERENT, "The designs do not agree."


def _on_one_design(agreement: Agreement) -> tuple[Verdict, str]:
    if agreement.covers_larger <= COVERED:
        return Verdict.CANNOT_TELL, "The designs agree, but a part cannot tell a copy from a poor impression."
    if agreement.crossing < INKING and not agreement.mirrored:
        return (
            Verdict.CANNOT_TELL,
            "The designs agree, and differ no more than dirt or inking could make them.",
        )
    if agreement.drawing < SURE_COPY:
        return (
            Verdict.CANNOT_TELL,
            "The cuts do not agree. One may be a free copy of the other, or only like it.",
        )
    return Verdict.COPY, f"The design agrees{', mirrored' * agreement.mirrored}, but the fine cuts do not."
