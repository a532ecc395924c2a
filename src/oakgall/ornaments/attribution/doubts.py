"""The ways in which several shared blocks can still name the wrong printer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oakgall.ornaments.attribution.shops import Shop, gap_between
from oakgall.ornaments.attribution.stretches import SEVERAL, count_independent
from oakgall.ornaments.attribution.weighing import GRACE, ruled_out
from oakgall.ornaments.sharing import edition_of
from oakgall.records.attribution import SharedBlock
from oakgall.records.imprints import Years

MANY = 2 * SEVERAL  # independent blocks: more than a loan and a cast or two explain
_WELL_KNOWN = 4  # signed editions, in which a shop's own blocks can be expected to recur
_RECURRING = 2  # blocks that must do so; and so few editions, of thrice as many, may all be shared work


@dataclass(frozen=True, slots=True)
class Case:
    """All that bears on whether one shop printed the book, or its part of a shared one."""

    shop: Shop
    years: Years | None  # the book's
    shared: Sequence[SharedBlock]
    strangers: int  # the initials, headpieces and tailpieces that are not known from this shop
    rivals: Mapping[str, int]  # other shops' independent blocks among them
    kin: Sequence[Shop]  # those that have several blocks of its stock in other years

    @property
    def firm(self) -> list[SharedBlock]:
        return [one for one in self.shared if not one.caveats]

    @property
    def independent(self) -> int:
        return count_independent(one.block for one in self.firm)


def doubt(case: Case) -> str:
    """Return why the shop is only a lead, or nothing if it is likely."""
    return _too_few(case) or _changed_hands(case) or _borrowed(case) or _not_recurring(case)


def _too_few(case: Case) -> str:
    if case.independent >= SEVERAL:
        return ""
    caveats = list(dict.fromkeys(caveat for one in case.shared for caveat in one.caveats))
    if len(case.firm) > case.independent:
        caveats.append("blocks that always stand on the same pages count as one")
    if case.firm:
        caveats.append(f"it takes {SEVERAL} independent blocks, since one or two may be borrowed or cast")
    return "; ".join(caveats)


def _changed_hands(case: Case) -> str:
    for kin in case.kin:
        if not ruled_out(kin, case.shop, case.years):
            return f"the stock was also {kin.name}'s, and the book's date does not tell the two apart"
    outside = gap_between(case.years, case.shop.career) or 0
    # A new owner soon shows blocks of his own.
    if outside > GRACE or (outside and case.strangers):
        return "the book is dated outside the shop's signed books, and stocks were sold and inherited"
    return ""


def _borrowed(case: Case) -> str:
    for name, count in case.rivals.items():
        if 2 * count > case.independent:
            return f"they are mixed with blocks of {name}, so one shop may have borrowed from the other"
    if case.strangers >= case.independent and case.independent < MANY:
        return "as many of the book's ornaments are not known from this shop, so these may be borrowed"
    return ""


def _not_recurring(case: Case) -> str:
    """A signed book may itself have been shared, and a part of it printed by a shop that is not named."""
    signed = [
        {edition_of(one.imprint.book) for one in shared.witnesses if not one.imprint.printer.inferred}
        for shared in case.firm
    ]
    recur = sum(len(editions) > 1 for editions in signed) >= _RECURRING
    confined = len(set().union(*signed)) <= min(_RECURRING, case.shop.editions / 3)
    if case.shop.editions >= _WELL_KNOWN and (confined or not recur):
        return "they hardly recur in the shop's editions, and those that have them may be shared work"
    return ""
