"""The probability that each shop printed a book. docs/attribution.md shows its calibration."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from oakgall.sources.imprints import Years

LIKELY = 0.9

HALF_A_CLUE = 2  # editions: a block that is seen in so many is worth half as much as one seen in very many
HALVING = 25  # years between a witness and the book, at which the witness counts half
UNDATED_WITNESS = 0.5
PASSED_ON = 0.25  # of a witness's vote, which goes wherever its printer's other blocks are found
OUT_OF_WORK = 1.0  # years outside a shop's dated books, in which its chance falls by a factor of e
UNDATED_SHOP = 0.1
# What speaks for a shop that is not in the collection, in clues: for a dated book, and for an undated one.
UNKNOWN_DATED, UNKNOWN_UNDATED = 0.06, 0.35
UNKNOWN_BLOCK = 0.2  # adds to its odds, for each initial, headpiece or tailpiece of no known shop's
# However many the clues, the whole stock may have gone to such a shop.
SOLD_DATED, SOLD_UNDATED = 0.01, 0.05


@dataclass(frozen=True, slots=True)
class Vote:
    """An edition that has a block of the book."""

    printer: str
    years: Years | None
    is_doubtful: bool = False  # it speaks as much for an unknown shop as for its own


Clue = Sequence[Vote]  # for one block, or for several that go together


def worth_of(clue: Clue, years: Years | None) -> list[float]:
    """Return each vote's share of a clue, which is worth less than 1 in all."""
    weights = [
        1
        if years is None
        else 1 / (1 + years.gap_to(vote.years) / HALVING)
        if vote.years
        else UNDATED_WITNESS
        for vote in clue
    ]
    return [weight / (sum(weights) + HALF_A_CLUE) for weight in weights]


def probabilities(
    clues: Sequence[Clue],
    strangers: int,
    years: Years | None,
    careers: Mapping[str, Years | None],
    other_users: Callable[[str], Mapping[str, float]],
) -> dict[str, float]:
    """Return each shop's probability. What is left is for a shop that is not in the collection.

    `other_users` gives the share of each shop in the other signed uses of one shop's blocks.
    """
    evidence: dict[str, float] = defaultdict(float)
    unknown = UNKNOWN_DATED if years else UNKNOWN_UNDATED
    for clue in clues:
        for vote, worth in zip(clue, worth_of(clue, years), strict=True):
            evidence[vote.printer] += (1 - PASSED_ON) * worth
            for shop, share in other_users(vote.printer).items():
                evidence[shop] += PASSED_ON * worth * share
            unknown += worth * vote.is_doubtful
    # Squared, because a book has one printer: a few borrowed blocks do not make the lender a little likely.
    odds = {shop: worth**2 * at_work(careers[shop], years) for shop, worth in evidence.items()}
    elsewhere = (
        unknown**2
        + UNKNOWN_BLOCK * strangers
        + (SOLD_DATED if years else SOLD_UNDATED) * sum(evidence.values()) ** 2
    )
    return {shop: own / (sum(odds.values()) + elsewhere) for shop, own in odds.items()}


def at_work(career: Years | None, years: Years | None) -> float:
    if years is None:
        return 1
    return math.exp(-years.gap_to(career) / OUT_OF_WORK) if career else UNDATED_SHOP
