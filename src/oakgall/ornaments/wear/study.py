"""Sift a block's marks into those that last, those that went, and those that need another block."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from oakgall.ornaments.wear.repairs import contest, find_repairs, within_one_piece
from oakgall.ornaments.wear.witnesses import Testimony, hear
from oakgall.records.arrays import Grey
from oakgall.records.ornaments import Block, Impression, Kind
from oakgall.records.wear import Edition, Mark, Repair


@dataclass(frozen=True, slots=True)
class Study:
    """What one block says on its own."""

    block: Block
    editions: Mapping[Edition, Sequence[Impression]]
    lasting: tuple[Testimony, ...]
    doubtful: tuple[Testimony, ...]  # these need a mark on another block to agree
    untied: tuple[Testimony, ...]  # these may compare two casts, and need a lasting mark on another block
    repairs: tuple[Repair, ...]
    marks: tuple[Mark, ...]  # all that were found
    pictures: Mapping[int, Grey]
    obstacle: str


def find_obstacle(block: Block, editions: Mapping[str, Edition]) -> str:
    """Return why no damage could make this block order anything, or nothing if it could."""
    if block.excluded:
        return "it has been excluded as evidence"
    if block.kind is Kind.FLEURON:
        return "it is a fleuron, and those were cast by the hundred"
    if len({one.page for one in block.impressions}) < len(block.impressions):
        return "it stands twice on one page, so there were several casts of it"
    if len({editions[name] for name in block.books}) < 2:
        return "all its impressions are in one edition"
    return ""


def study_block(
    block: Block, marks: Sequence[Mark], pictures: Mapping[int, Grey], editions: Mapping[str, Edition]
) -> Study:
    impressions = {one.id: one for one in block.impressions if one.id in pictures}
    members = defaultdict(list)
    for impression in impressions.values():
        members[editions[impression.page.book]].append(impression)
    heard = [one for mark in marks if (one := hear(mark, impressions, editions)).damaged and one.whole]
    heard = [one for one in heard if one.confirmed or (one.mark.stark and not one.mark.creaselike)]
    confirmed = [one for one in heard if one.confirmed]
    repairs = find_repairs(confirmed)
    # Once a mark has gone, a whole place may be a mended one or a fresh cast, and no longer means early.
    usable = within_one_piece(confirmed, heard) if repairs else _without_strays(heard, confirmed)
    lasting, doubtful = (tuple(one for one in usable if one.confirmed is wanted) for wanted in (True, False))
    untied = tuple(one for one in confirmed if one not in usable)
    obstacle = find_obstacle(block, editions)
    return Study(block, members, lasting, doubtful, untied, tuple(repairs), tuple(marks), pictures, obstacle)


def contested(study: Study, others: Sequence[Study]) -> Study:
    """Return the study without what the lasting marks of other blocks contradict."""
    lasting, repairs = list(study.lasting), {repair.mark: repair for repair in study.repairs}
    for other in others:
        for place, theirs in product(range(len(lasting)), other.lasting):
            lasting[place], repair = contest(lasting[place], theirs, other.block.number)
            if repair:
                repairs.setdefault(repair.mark, repair)
    witnesses = [one for other in others for one in other.lasting]
    doubtful = tuple(one for one in study.doubtful if not any(map(one.crosses, witnesses)))
    return replace(study, lasting=tuple(lasting), doubtful=doubtful, repairs=tuple(repairs.values()))


def _without_strays(heard: Sequence[Testimony], confirmed: Sequence[Testimony]) -> list[Testimony]:
    """Leave out the editions with a stark mark that a later state lacks.

    It may be a flaw of the leaf, or the only sight of another cast. Either way they cannot be called early.
    """
    usable = []
    for one in heard:
        rivals = [other for other in heard if other.crosses(one)]
        if one.confirmed or not any(other.confirmed for other in rivals):
            strays = {edition for other in rivals for edition in other.damaged}
            usable.append(replace(one, whole=one.whole - strays))
    return usable + (within_one_piece(confirmed, heard) if usable != list(heard) else [])
