"""Verify the stored pictures that a shortlist puts forward, for as long as that can change anything."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from oakgall.vision.matching.descriptors import Features, extract_features
from oakgall.vision.matching.inverted_file import ProbeBudget
from oakgall.vision.matching.overlay import agreeing_part
from oakgall.vision.matching.picture import Part, Picture
from oakgall.vision.matching.shortlist import QUICK, THOROUGH, Candidate, place_on
from oakgall.vision.matching.verdict import COVERED, Agreement, Judgement, Verdict
from oakgall.vision.matching.verify import verify

MIN_SHORTLIST = 20
# So many `different` in a row end the search, or that part of it where the codes promise nothing.
MAX_MISSES, MAX_FAINT_MISSES = 10, 5
# So many impressions speak for their whole block: its others are then the same too, or are left out.
CONFIRMATIONS = 2
PLACED_AFRESH = 8  # in a second look, so many of the first leads have every code compared with the query's
UNLIKE = 0.4  # of design: well short of any copy's
UNEXAMINED = Judgement(
    Verdict.CANNOT_TELL,
    0,
    "Only the signatures were compared. Compare the pair for a verdict.",
    Agreement(),
    "",
)


@dataclass(frozen=True, slots=True)
class Hit:
    impression: int
    block: int
    candidate: Candidate | None  # how it may lie on the query, if the search index has found that
    similarity: float | None = None  # of the signatures, where they order the results


@dataclass(frozen=True, slots=True)
class JudgedHit:
    impression: int
    judgement: Judgement
    query_part: Part | None = None  # what agrees of the query, unless that is all of it or none
    part: Part | None = None  # and of the stored picture

    @property
    def proves_all(self) -> bool:
        """Tell whether both pictures are one block throughout. The letter in a factotum would not be."""
        agreement = self.judgement.agreement
        return self.judgement.verdict is Verdict.SAME and agreement.covers_larger > COVERED


def look_twice(
    query: Picture,
    described: Features,
    leads_by: Callable[[ProbeBudget], Iterable[Hit]],
    jpeg_of: Callable[[int], bytes],
) -> list[JudgedHit]:
    """Judge the leads of a quick look in the index, and of a thorough one if none is the query's block."""
    first = judge_hits(query, leads_by(QUICK), jpeg_of)
    return first if is_found(first) else look_again(query, described, first, leads_by(THOROUGH), jpeg_of)


def is_found(judged: Iterable[JudgedHit]) -> bool:
    return any(one.judgement.verdict is Verdict.SAME for one in judged)


def look_again(
    query: Picture,
    described: Features,
    first: list[JudgedHit],
    leads: Iterable[Hit],
    jpeg_of: Callable[[int], bytes],
) -> list[JudgedHit]:
    """Add to a first look's judgements each of these leads that proves not to be `different`."""
    if not query.is_legible:
        return first
    judged = {one.impression: one for one in first}
    for place, lead in enumerate(leads):
        if (known := judged.get(lead.impression)) and known.judgement.verdict is not Verdict.DIFFERENT:
            continue
        stored = Picture.decode(jpeg_of(lead.impression))
        if place < PLACED_AFRESH:
            lead = replace(lead, candidate=place_on(described, extract_features(stored)))
        if (one := _examine(query, lead, stored)).judgement.verdict is not Verdict.DIFFERENT:
            judged[lead.impression] = one
    return _best_first(judged.values())


def judge_hits(query: Picture, leads: Iterable[Hit], jpeg_of: Callable[[int], bytes]) -> list[JudgedHit]:
    """Return the impressions with their judgements against a query's picture, best first."""
    judged = []
    witnesses: dict[int, list[JudgedHit]] = defaultdict(list)
    unlike: Counter[int] = Counter()
    strangers = 0
    for lead in leads:
        promising = lead.candidate is not None and lead.candidate.is_promising
        patient = (
            strangers < (MAX_MISSES if promising else MAX_FAINT_MISSES) and unlike[lead.block] < CONFIRMATIONS
        )
        if len(witnesses[lead.block]) >= CONFIRMATIONS:
            one = _inferred(lead, witnesses[lead.block])
        elif not patient:
            continue
        elif lead.candidate is None:
            one = JudgedHit(lead.impression, UNEXAMINED)
        elif (one := _examine(query, lead, Picture.decode(jpeg_of(lead.impression)))).proves_all:
            witnesses[lead.block].append(one)
        if lead.similarity is None:
            different = one.judgement.verdict is Verdict.DIFFERENT
            strangers = strangers + 1 if different else 0
            unlike[lead.block] += 1 if different and one.judgement.agreement.design < UNLIKE else -1
        else:
            one = replace(one, judgement=replace(one.judgement, score=round(lead.similarity, 4)))
        judged.append(one)
    return _best_first(judged)


def _best_first(judged: Iterable[JudgedHit]) -> list[JudgedHit]:
    return sorted(judged, key=lambda one: -one.judgement.score)


def _examine(query: Picture, lead: Hit, stored: Picture) -> JudgedHit:
    assert lead.candidate is not None
    found = verify(query, stored, lead.candidate)
    return JudgedHit(
        lead.impression, found.judgement, agreeing_part(found, query), agreeing_part(found, stored)
    )


def _inferred(lead: Hit, witnesses: list[JudgedHit]) -> JudgedHit:
    weakest = min((one.judgement for one in witnesses), key=lambda judgement: judgement.score)
    numbers = " and ".join(str(one.impression) for one in witnesses)
    reason = f"The fine cuts coincide with those of nos. {numbers}, from the same block as this one."
    return JudgedHit(lead.impression, replace(weakest, reason=reason))
