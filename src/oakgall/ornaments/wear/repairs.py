"""Find the marks that disappear, as when a block is mended or a cast stands in for it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations

from oakgall.ornaments.wear.witnesses import Testimony
from oakgall.records.wear import Edition, Repair


def find_repairs(lasting: Sequence[Testimony]) -> list[Repair]:
    """Return the marks that the dates show to have gone, and those that cannot both have stayed."""
    repairs = {one.mark: repair for one in lasting if (repair := _gone_by_date(one))}
    for one, other in permutations([one for one in lasting if one.mark not in repairs], 2):
        if one.crosses(other):
            shown, gone = _first(one.damaged & other.whole), _first(one.whole & other.damaged)
            repairs.setdefault(one.mark, Repair(one.mark, shown.books[0], gone.books[0], other.mark))
    return sorted(repairs.values(), key=lambda repair: repair.mark.number)


def within_one_piece(lasting: Sequence[Testimony], heard: Iterable[Testimony]) -> list[Testimony]:
    """Return what the marks say among editions that shared damage ties to one piece, between two repairs."""
    tied = []
    for tie in lasting:
        among = [one for other in heard if (one := other.among(tie.damaged)).damaged and one.whole]
        if not find_repairs([one for one in among if one.confirmed]):
            tied += among
    return tied


def contest(ours: Testimony, theirs: Testimony, block: int) -> tuple[Testimony, Repair | None]:
    """Return our testimony without the editions that another block's mark puts on the other side.

    One of the two blocks was mended. Unless the dates clear ours, being whole no longer makes those early.
    """
    shown = ours.damaged & theirs.whole
    gone = {one for one in ours.whole & theirs.damaged if not all(map(one.precedes, shown))}
    if not gone:
        return ours, None
    repair = Repair(ours.mark, _first(shown).books[0], _first(gone).books[0], other_block=block)
    return replace(ours, whole=ours.whole - gone), repair


def _gone_by_date(testimony: Testimony) -> Repair | None:
    """One edition out of turn may bear a false date, and is flagged as a conflict. Two are a repair."""
    damaged, whole = (sorted(side, key=_name) for side in (testimony.damaged, testimony.whole))
    first = min(damaged, key=lambda one: (one.years and one.years.latest) or float("inf"))
    last = max(whole, key=lambda one: (one.years and one.years.earliest) or 0)
    too_late, too_early = sum(map(first.precedes, whole)), sum(one.precedes(last) for one in damaged)
    return Repair(testimony.mark, first.books[0], last.books[0]) if min(too_late, too_early) > 1 else None


def _first(editions: Iterable[Edition]) -> Edition:
    return min(editions, key=_name)


def _name(edition: Edition) -> str:
    return edition.books[0].name
