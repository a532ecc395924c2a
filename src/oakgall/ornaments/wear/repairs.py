"""Find the marks that disappear, as when a block is mended or a cast stands in for it."""

from collections.abc import Sequence
from itertools import permutations

from oakgall.ornaments.wear.witnesses import Testimony
from oakgall.records.wear import Edition, Repair


def find_repairs(lasting: Sequence[Testimony]) -> list[Repair]:
    """Return the marks that the dates show to have gone, and those that cannot both have stayed."""
    repairs = {one.mark: repair for one in lasting if (repair := _gone_by_date(one))}
    for one, other in permutations([one for one in lasting if one.mark not in repairs], 2):
        shown, gone = one.damaged & other.whole, one.whole & other.damaged
        if shown and gone:
            books = (min(side, key=_name).books[0] for side in (shown, gone))
            repairs.setdefault(one.mark, Repair(one.mark, next(books), next(books), other.mark))
    return sorted(repairs.values(), key=lambda repair: repair.mark.number)


def _gone_by_date(testimony: Testimony) -> Repair | None:
    """One edition out of turn may bear a false date, and is flagged as a conflict. Two are a repair."""
    damaged, whole = (sorted(side, key=_name) for side in (testimony.damaged, testimony.whole))
    first = min(damaged, key=lambda one: (one.years and one.years.latest) or float("inf"))
    last = max(whole, key=lambda one: (one.years and one.years.earliest) or 0)
    too_late, too_early = sum(map(first.precedes, whole)), sum(one.precedes(last) for one in damaged)
    return Repair(testimony.mark, first.books[0], last.books[0]) if min(too_late, too_early) > 1 else None


def _name(edition: Edition) -> str:
    return edition.books[0].name
