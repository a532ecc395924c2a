"""What people have said of a block's marks, in place of what was read there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.blocks import Block
from oakgall.collection.decisions import ON_A_MARK, Action, Decision, standing_on
from oakgall.collection.impressions import Impression
from oakgall.collection.pictures import Jpegs
from oakgall.geometry import Box
from oakgall.vision.damage.marks import Mark, Shape
from oakgall.vision.damage.stack import Laid
from oakgall.vision.matching.picture import Part, Picture, with_margin

SAME_MARK = 0.4  # overlap of two boxes
SLACK = 4  # px of the grid, which are added to each first


@dataclass(frozen=True, slots=True)
class Examined:
    marks: Sequence[Mark]
    laid: Mapping[int, Laid]


def as_decided(collection: Collection, block: Block, found: Examined) -> Examined:
    """A mark keeps its number when it is confirmed, and so do the others when one is rejected."""
    said = standing_on(collection, blocks=[block.number], actions=ON_A_MARK)
    if not said:
        return found
    impressions = {impression.id: impression for impression in block.impressions}
    laid = _with_all_named(collection, said, impressions, found.laid)
    replaced = {key for decision in said for key in decision.concerns}
    marks, last = {mark.number: mark for mark in found.marks}, len(found.marks)
    numbers: dict[str, int] = {}
    for decision in said:
        box = _on_grid(decision, impressions, laid)
        there = max(
            (mark for mark in marks.values() if not mark.decision),
            key=lambda mark: _overlap(mark.box, box),
            default=None,
        )
        if there and _overlap(there.box, box) < SAME_MARK:
            there = None
        earlier = next((numbers[key] for key in decision.concerns if key in numbers), 0)
        number = numbers[decision.key] = earlier or (there.number if there else (last := last + 1))
        shape = next((mark.shape for mark in found.marks if mark.number == number), Shape.LOSS)
        marks.pop(number, None)
        lost, whole = (
            frozenset(
                subject.impression
                for subject in decision.subjects
                if subject.apart == apart and subject.impression in impressions and subject.impression
            )
            for apart in (False, True)
        )
        if decision.action is Action.MARK and decision.key not in replaced and lost and whole:
            marks[number] = Mark(number, shape, box, lost, whole, stark=True, decision=decision.number)
    return Examined([marks[number] for number in sorted(marks)], laid)


def picture_box(impression: Impression) -> Box:
    """Return what an impression's working picture shows of its page."""
    return with_margin(impression.box, impression.page.width, impression.page.height)


def _with_all_named(
    collection: Collection,
    said: Sequence[Decision],
    impressions: Mapping[int, Impression],
    laid: Mapping[int, Laid],
) -> dict[int, Laid]:
    """A person may see the damage in an impression that cannot be registered."""
    laid, jpegs = dict(laid), Jpegs(collection)
    named = {subject.impression for decision in said for subject in decision.subjects}
    for number in impressions:
        if number not in laid and (number in named or not laid):
            picture = Picture.decode(jpegs[number])
            laid[number] = Laid.stretched(picture, next(iter(laid.values())).grey.shape if laid else None)
    return laid


def _on_grid(decision: Decision, impressions: Mapping[int, Impression], laid: Mapping[int, Laid]) -> Box:
    """If the impression on which it was drawn has gone, the mark has the same place in the block's box."""
    subject, box = decision.subjects[0], Box.parse(decision.value)
    place = subject.place
    if (number := subject.impression or 0) in impressions:
        page = impressions[number].page
        box, shown, own = (
            place.carry(box, page.width, page.height),
            picture_box(impressions[number]),
            laid[number],
        )
    else:
        shown, own = with_margin(place.box or box, place.width, place.height), next(iter(laid.values()))
    left, right = ((x - shown.x) / shown.width for x in (box.x, box.right))
    top, bottom = ((y - shown.y) / shown.height for y in (box.y, box.bottom))
    return own.box_of(Part(left, top, right, bottom))


def _overlap(a: Box, b: Box) -> float:
    return a.grown(SLACK, SLACK).overlap(b.grown(SLACK, SLACK))
