"""From the measured agreement of two pictures to a verdict."""

from oakgall.records.ornaments import Agreement, Judgement, Verdict

METHOD = "cuts-1"

SAME_CUTS = 1.3
DOUBTFUL_CUTS = 1.1
SAME_DESIGN = 0.5
COPY_DESIGN = 0.35
COPY_RESOLUTION = 120


def judge(agreement: Agreement) -> Judgement:
    verdict, reason = _conclude(agreement)
    score = 0.5 * max(agreement.design, 0) + 0.5 * agreement.cuts / (1 + abs(agreement.cuts))
    return Judgement(verdict, round(score, 4), reason, agreement, METHOD)


def _conclude(agreement: Agreement) -> tuple[Verdict, str]:
    if agreement.cuts > SAME_CUTS and agreement.design > SAME_DESIGN:
        if agreement.mirrored:
            return Verdict.COPY, "The design agrees, but as its mirror image."
        return Verdict.SAME, "The fine cuts coincide."
    if agreement.cuts > DOUBTFUL_CUTS:
        return Verdict.CANNOT_TELL, "The cuts agree better than a copy's do, but not well enough for proof."
    if agreement.design > COPY_DESIGN and agreement.resolution >= COPY_RESOLUTION:
        return Verdict.COPY, "The design agrees, but the fine cuts do not."
    return Verdict.DIFFERENT, "The designs do not agree."
