"""Verify the stored pictures that a shortlist puts forward, for as long as that can change anything."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from oakgall.vision.matching.descriptors import Features, extract_features
from oakgall.vision.matching.inverted_file import ProbeBudget
from oakgall.vision.matching.overlay import agreeing_part
from oakgall.vision.matching.picture import Part, Picture
from oakgall.vision.matching.shortlist import QUICK, THOROUGH, Candidate, place_on
from oakgall.vision.matching.verdict import (
    COVERED,
    SURE_STRENGTH,
    Agreement,
    Judgement,
    Verdict,
    is_settled,
    strength,
)
from oakgall.vision.matching.verify import verify_hit

MIN_SHORTLIST = 20
# So many `different` in a row end the search, or that part of it where the codes promise nothing.
MAX_MISSES, MAX_FAINT_MISSES = 10, 5
# So many impressions speak for their whole block: its others are then the same too, or are left out.
CONFIRMATIONS = 2

ENOUGH_LINKS = 4  # one link groups a picture, and more let it join groups safely
MAX_GROUPING_MISSES = 3

PLACED_AFRESH = 8  # in a second look, so many of the first hits have every code compared with the query's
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


@dataclass(slots=True)
class Tally:
    """What has been found so far along a shortlist. A miss is a verdict of `different`."""

    confirming: dict[int, list[JudgedHit]] = field(default_factory=lambda: defaultdict(list))  # by block
    unlike: Counter[int] = field(default_factory=Counter)  # by block: its plain misses, less its other hits
    misses: int = 0
    misses_in_a_row: int = 0
    is_sure: bool = False  # of some block
    missed_since_sure: bool = False

    def count(self, block: int, judgement: Judgement) -> None:
        is_miss = judgement.verdict is Verdict.DIFFERENT
        self.misses += is_miss
        self.misses_in_a_row = self.misses_in_a_row + 1 if is_miss else 0
        self.unlike[block] += 1 if is_miss and is_settled(judgement) else -1
        self.missed_since_sure |= is_miss and self.is_sure
        self.is_sure |= judgement.verdict is Verdict.SAME and strength(judgement.agreement) >= SURE_STRENGTH


def may_be_listed(hit: Hit, tally: Tally) -> bool:
    """A search goes on for as long as it may find something to show."""
    promising = hit.candidate is not None and hit.candidate.is_promising
    limit = MAX_MISSES if promising else MAX_FAINT_MISSES
    return tally.misses_in_a_row < limit and tally.unlike[hit.block] < CONFIRMATIONS


def may_change_a_block(hit: Hit, tally: Tally) -> bool:
    """Grouping stops as soon as further verdicts would leave the blocks as they are."""
    links = sum(map(len, tally.confirming.values()))
    return links < ENOUGH_LINKS and tally.misses < MAX_GROUPING_MISSES and not tally.missed_since_sure


def look_twice(
    query: Picture,
    described: Features,
    hits_by: Callable[[ProbeBudget], Iterable[Hit]],
    jpeg_of: Callable[[int], bytes],
    *,
    wholes: bool = False,
) -> list[JudgedHit]:
    """Judge the hits of a quick look in the index, and of a thorough one if none is the query's block."""
    first = judge_hits(query, hits_by(QUICK), jpeg_of, wholes=wholes)
    if is_found(first):
        return first
    return look_again(query, described, first, hits_by(THOROUGH), jpeg_of, wholes=wholes)


def is_found(judged: Iterable[JudgedHit]) -> bool:
    return any(hit.judgement.verdict is Verdict.SAME for hit in judged)


def look_again(
    query: Picture,
    described: Features,
    first: list[JudgedHit],
    hits: Iterable[Hit],
    jpeg_of: Callable[[int], bytes],
    *,
    wholes: bool = False,
) -> list[JudgedHit]:
    """Add to a first look's judgements each of these hits that proves not to be `different`."""
    if not query.is_legible:
        return first
    judged = {hit.impression: hit for hit in first}
    for place, hit in enumerate(hits):
        if (known := judged.get(hit.impression)) and known.judgement.verdict is not Verdict.DIFFERENT:
            continue
        stored = Picture.decode(jpeg_of(hit.impression))
        if place < PLACED_AFRESH:
            hit = replace(hit, candidate=place_on(described, extract_features(stored)))
        if (again := _examine(query, hit, stored, wholes)).judgement.verdict is not Verdict.DIFFERENT:
            judged[hit.impression] = again
    return _best_first(judged.values())


def judge_hits(
    query: Picture,
    hits: Iterable[Hit],
    jpeg_of: Callable[[int], bytes],
    is_worth_verifying: Callable[[Hit, Tally], bool] = may_be_listed,
    *,
    wholes: bool = False,
) -> list[JudgedHit]:
    """Return the impressions with their judgements against a query's picture, best first."""
    results, tally = [], Tally()
    for hit in hits:
        if len(confirming := tally.confirming[hit.block]) >= CONFIRMATIONS:
            judged = _inferred(hit, confirming)
        elif not is_worth_verifying(hit, tally):
            continue
        elif hit.candidate is None:
            judged = JudgedHit(hit.impression, UNEXAMINED)
        elif (judged := _examine(query, hit, Picture.decode(jpeg_of(hit.impression)), wholes)).proves_all:
            confirming.append(judged)
        if hit.similarity is None:
            tally.count(hit.block, judged.judgement)
        else:
            judged = replace(judged, judgement=replace(judged.judgement, score=round(hit.similarity, 4)))
        results.append(judged)
    return _best_first(results)


def _best_first(judged: Iterable[JudgedHit]) -> list[JudgedHit]:
    return sorted(judged, key=lambda hit: -hit.judgement.score)


def _examine(query: Picture, hit: Hit, stored: Picture, wholes: bool) -> JudgedHit:
    assert hit.candidate is not None
    found = verify_hit(query, stored, hit.candidate, wholes=wholes)
    return JudgedHit(
        hit.impression, found.judgement, agreeing_part(found, query), agreeing_part(found, stored)
    )


def _inferred(hit: Hit, confirming: list[JudgedHit]) -> JudgedHit:
    weakest = min((hit.judgement for hit in confirming), key=lambda judgement: judgement.score)
    through = tuple(hit.impression for hit in confirming)
    numbers = " and ".join(map(str, through))
    reason = f"Not compared itself, but grouped with nos. {numbers}. Their cuts coincide with the query's."
    return JudgedHit(hit.impression, replace(weakest, reason=reason, through=through))
