"""Sift a block's marks into those that last, those that went, and those that need another block."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oakgall.ornaments.wear.repairs import find_repairs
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
    repairs = find_repairs([one for one in heard if one.confirmed])
    mended = {repair.mark for repair in repairs}
    lasting = [one for one in heard if one.confirmed and one.mark not in mended]
    doubtful = [one for one in heard if not one.confirmed and _may_last(one, lasting)]
    obstacle = find_obstacle(block, editions)
    return Study(
        block, members, tuple(lasting), tuple(doubtful), tuple(repairs), tuple(marks), pictures, obstacle
    )


def _may_last(doubtful: Testimony, lasting: Sequence[Testimony]) -> bool:
    """A flaw of one sheet gives itself away by its shape, or by its absence from a state that came after."""
    if doubtful.mark.creaselike:
        return False
    return not any(doubtful.damaged & one.whole and doubtful.whole & one.damaged for one in lasting)
