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
    cuts_coincide,
    is_settled,
    strength,
)
from oakgall.vision.matching.verify import verify_hit

MIN_SHORTLIST = 20
# So many `different` in a row end the search, or that part of it where the codes promise nothing.
MAX_MISSES, MAX_FAINT_MISSES = 10, 5
MAX_MISSES_BESIDE = 2  # the same for that part, once the query's own block is sure
# So many impressions speak for their whole block: its others then have their verdict, or are left out. One
# is enough once the query's own block is sure.
CONFIRMATIONS = 2

ENOUGH_LINKS = 4  # one link groups a picture and, unless that is sure, more let it join groups safely
MAX_GROUPING_MISSES = 3

PLACED_AFRESH = 4  # in a second look, so many of the first hits have every code compared with the query's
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

    @property
    def votes(self) -> float:
        return self.candidate.votes if self.candidate else 0

    @property
    def is_promising(self) -> bool:
        return self.candidate is not None and self.candidate.is_promising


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

    @property
    def is_sure(self) -> bool:
        return self.proves_all and strength(self.judgement.agreement) >= SURE_STRENGTH


@dataclass(slots=True)
class Tally:
    """What has been found so far along a shortlist. A miss is a verdict of `different`."""

    # By block: the hits that are the query's block throughout, those that are copies, and those in doubt
    confirming: dict[int, list[JudgedHit]] = field(default_factory=lambda: defaultdict(list))
    copying: dict[int, list[JudgedHit]] = field(default_factory=lambda: defaultdict(list))
    doubtful: dict[int, list[JudgedHit]] = field(default_factory=lambda: defaultdict(list))
    unlike: Counter[int] = field(default_factory=Counter)  # by block: its plain misses, less its other hits
    misses: int = 0
    misses_in_a_row: int = 0
    sure: Hit | None = None  # the first whose link needs no second

    def count(self, hit: Hit, judged: JudgedHit) -> None:
        judgement = judged.judgement
        is_miss = judgement.verdict is Verdict.DIFFERENT
        if judged.proves_all:
            self.confirming[hit.block].append(judged)
        elif judgement.verdict is Verdict.COPY:
            self.copying[hit.block].append(judged)
        elif judgement.verdict is Verdict.CANNOT_TELL and not cuts_coincide(judgement.agreement):
            self.doubtful[hit.block].append(judged)
        if hit.similarity is not None:  # the signatures have chosen the hits, and all are to be listed
            return
        self.misses += is_miss
        self.misses_in_a_row = self.misses_in_a_row + 1 if is_miss else 0
        self.unlike[hit.block] += 1 if is_miss and is_settled(judgement) else -1
        if not self.sure and judged.is_sure:
            self.sure = hit

    @property
    def enough(self) -> int:
        return 1 if self.sure else CONFIRMATIONS

    def speaking_for(self, block: int) -> list[JudgedHit]:
        """Return the hits whose verdict holds for all of a block, if there are such."""
        if confirming := self.confirming[block]:
            is_sure = self.sure is not None and self.sure.block == block
            return confirming if is_sure or len(confirming) >= CONFIRMATIONS else []
        doubts = self.doubtful[block] if len(self.doubtful[block]) >= CONFIRMATIONS else []
        return (self.copying[block] or doubts) if self.sure else []


def may_be_listed(hit: Hit, tally: Tally) -> bool:
    """A search goes on for as long as it may find something to show."""
    limit = MAX_MISSES if hit.is_promising else MAX_MISSES_BESIDE if tally.sure else MAX_FAINT_MISSES
    return tally.misses_in_a_row < limit and tally.unlike[hit.block] < tally.enough


def may_change_a_block(hit: Hit, tally: Tally) -> bool:
    """Grouping stops as soon as further verdicts would leave the blocks as they are."""
    links = sum(map(len, tally.confirming.values()))
    return not tally.sure and links < ENOUGH_LINKS and tally.misses < MAX_GROUPING_MISSES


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
            hit = replace(hit, candidate=place_on(described, stored.known(extract_features)))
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
        if speaking := tally.speaking_for(hit.block):
            judged = _inferred(hit, speaking)
        elif not is_worth_verifying(hit, tally):
            continue
        elif hit.candidate is None:
            judged = JudgedHit(hit.impression, UNEXAMINED)
        else:
            tally.count(hit, judged := _examine(query, hit, Picture.decode(jpeg_of(hit.impression)), wholes))
        if hit.similarity is not None:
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


def _inferred(hit: Hit, speaking: list[JudgedHit]) -> JudgedHit:
    weakest = min((hit.judgement for hit in speaking), key=lambda judgement: judgement.score)
    through = tuple(hit.impression for hit in speaking)
    numbers = f"no{'s' * (len(through) > 1)}. {' and '.join(map(str, through))}"
    reason = f"Not compared itself, but grouped with {numbers}. {weakest.reason}"
    return JudgedHit(hit.impression, replace(weakest, reason=reason, through=through))
