"""Derive blocks from verdicts and decisions, and keep each impression's block in step with them.

A block has the number of its first impression. So no number is used twice, a merge keeps the oldest,
a split leaves it with the lowest-numbered impression, and any number that was ever a block's leads,
through that impression, to the block as it is now. A withdrawn impression stays in the block of another, its
heir, and so a block keeps its number when the impression that gave it is withdrawn.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_GROUPING, Decision, standing_on
from oakgall.collection.verdicts import JudgedPair, verdicts_on_block
from oakgall.vision.matching.verdict import SURE_STRENGTH, Verdict, strength


@dataclass(frozen=True, slots=True)
class Ruling:
    """A person's word on which impressions came from one block, and which did not come from that one."""

    together: Sequence[int]
    apart: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class _Reach:
    """The blocks that verdicts and decisions tie to a change, as they stand before it."""

    blocks: dict[int, int] = field(default_factory=dict)  # by impression
    heirs: dict[int, int | None] = field(default_factory=dict)  # by withdrawn impression
    pairs: dict[tuple[int, int], JudgedPair] = field(default_factory=dict)
    decisions: dict[int, Decision] = field(default_factory=dict)  # by number


@dataclass(slots=True, eq=False)
class _Group:
    """Impressions that are taken for one block so far, and how they stand to other groups."""

    members: list[int]
    links: Counter["_Group"] = field(default_factory=Counter)
    denials: Counter["_Group"] = field(default_factory=Counter)
    doubts: Counter["_Group"] = field(default_factory=Counter)
    sides: set[tuple[int, bool]] = field(default_factory=set)  # of the rulings that keep groups apart


def resolve_block(collection: Collection, number: int) -> int | None:
    """Return the present number of the block that was cited by this one, or None if there never was one."""
    row = collection.execute("SELECT block FROM impressions WHERE id = ?", (number,)).fetchone()
    return row[0] if row else None


def regroup(collection: Collection, changed: Iterable[int]) -> None:
    """Derive the blocks afresh, as far as a change to these impressions or blocks can reach."""
    reach = _reach(collection, changed)
    present = reach.blocks.keys() - reach.heirs.keys()
    said = sorted(reach.decisions.values(), key=lambda decision: (decision.made_at, decision.number))
    rulings = [ruling_of(decision, present) for decision in said]
    groups = group_impressions(present, reach.pairs.values(), rulings)
    heirs = _settle_heirs(collection, reach, present)
    after = _numbered(groups, heirs)
    moves = [(block, number) for number, block in after.items() if block != reach.blocks[number]]
    collection.executemany("UPDATE impressions SET block = ? WHERE id = ?", moves)


def _reach(collection: Collection, changed: Iterable[int]) -> _Reach:
    reach, waiting = _Reach(), list(changed)
    while waiting:
        if (start := waiting.pop()) in reach.blocks:
            continue
        block = resolve_block(collection, start) or start
        members = collection.execute("SELECT id, page, heir FROM impressions WHERE block = ?", (block,))
        for number, page, heir in members:
            reach.blocks[number] = block
            if page is None:
                reach.heirs[number] = heir
        for pair in verdicts_on_block(collection, block):
            reach.pairs[pair.a, pair.b] = pair
            if pair.judgement.verdict is Verdict.SAME:
                waiting += (pair.a, pair.b)
        for decision in standing_on(collection, blocks=[block], actions=ON_GROUPING):
            reach.decisions[decision.number] = decision
            waiting += (subject.impression for subject in decision.subjects if subject.impression)
    return reach


def _settle_heirs(collection: Collection, reach: _Reach, present: set[int]) -> dict[int, int]:
    """Return each withdrawn impression's heir. One that has none gets the first that is left of its block."""
    first_left = {reach.blocks[impression]: impression for impression in sorted(present, reverse=True)}
    heirs = {}
    for number, heir in reach.heirs.items():
        if heir is not None and heir in present:
            heirs[number] = heir
        elif first := first_left.get(reach.blocks[number]):
            heirs[number] = first
            collection.execute("UPDATE impressions SET heir = ? WHERE id = ?", (first, number))
    return heirs


def _numbered(groups: list[list[int]], heirs: dict[int, int]) -> dict[int, int]:
    """Return each impression's block. A withdrawn one goes with its heir, and counts towards the number."""
    group_of = {number: group for group in groups for number in group}
    for number, heir in heirs.items():
        group_of[heir].append(number)
    blocks: dict[int, int] = {}
    for group in groups:
        blocks |= dict.fromkeys(group, min(group))
    return blocks


def ruling_of(decision: Decision, present: Container[int]) -> Ruling:
    """Return the impressions that a decision makes one block, and those that it keeps out of that block.

    Only those that are `present` count, so what was said of the others outlasts a withdrawn one.
    """
    named = [subject for subject in decision.subjects if decision.action in ON_GROUPING]
    together = [subject.impression for subject in named if subject.impression and not subject.apart]
    apart = [subject.impression for subject in named if subject.impression and subject.apart]
    return Ruling(
        [member for member in together if member in present],
        [member for member in apart if member in present],
    )


def group_impressions(
    impressions: Iterable[int], pairs: Iterable[JudgedPair], rulings: Sequence[Ruling]
) -> list[list[int]]:
    """Return the impressions of each block, in order. The order of the pairs makes no difference.

    `same block` verdicts join groups, the strongest first, unless the evidence is doubtful. Rulings
    outrank them. They name only these impressions, and of two that contradict one another the later holds.
    """
    numbers = set(impressions)
    known = [pair for pair in pairs if {pair.a, pair.b} <= numbers]
    # Verdicts are weighed before anything is joined by hand. Otherwise those that a person has overruled
    # would go on to count against the links within each of the two blocks.
    links = _trusted_links(_ruled(numbers, rulings, joining=False), known)
    group_of = _ruled(numbers, rulings, joining=True)
    for link in links:
        _merge(group_of[link.a], group_of[link.b], group_of)
    blocks = defaultdict(list)
    for number in sorted(numbers):
        blocks[group_of[number]].append(number)
    return list(blocks.values())


def _ruled(numbers: Iterable[int], rulings: Sequence[Ruling], joining: bool) -> dict[int, _Group]:
    """Return each impression's group by the rulings alone."""
    group_of = {number: _Group([number]) for number in numbers}
    for place, ruling in enumerate(reversed(rulings)):
        for side, members in ((True, ruling.together), (False, ruling.apart)) if ruling.apart else ():
            for member in members:
                group_of[member].sides.add((place, side))
        for other in ruling.together[1:] if joining else ():
            _merge(group_of[ruling.together[0]], group_of[other], group_of)
    return group_of


def _trusted_links(group_of: dict[int, _Group], pairs: list[JudgedPair]) -> list[JudgedPair]:
    """Return the `same block` verdicts that end up within a group, the strongest first."""
    links = []
    for pair in pairs:
        a, b = group_of[pair.a], group_of[pair.b]
        if pair.judgement.verdict is Verdict.SAME:
            a.links[b] = b.links[a] = 1
            links.append(pair)
        elif pair.judgement.verdict is Verdict.CANNOT_TELL:
            a.doubts[b] = b.doubts[a] = 1
        else:
            a.denials[b] = b.denials[a] = 1
    links.sort(key=lambda pair: (-strength(pair.judgement.agreement), pair.a, pair.b))
    for link in links:
        if _is_enough(link, group_of[link.a], group_of[link.b]):
            _merge(group_of[link.a], group_of[link.b], group_of)
    return [link for link in links if group_of[link.a] is group_of[link.b]]


def _is_enough(link: JudgedPair, a: _Group, b: _Group) -> bool:
    """Tell whether the verdicts between two groups, of which this link is one, make them one block."""
    if a.denials[b] >= a.links[b]:
        return False
    attaches_one = min(len(a.members), len(b.members)) == 1
    # Among the many pairs of a block and its close copy, a few pass for the same by chance.
    is_the_rule = a.links[b] > max(1, a.doubts[b])
    return attaches_one or is_the_rule or strength(link.judgement.agreement) >= SURE_STRENGTH


def _merge(a: _Group, b: _Group, group_of: dict[int, _Group]) -> None:
    """Make two groups one, unless a ruling bars it."""
    if a is b or _are_barred(a, b):
        return
    kept, gone = (a, b) if len(a.members) >= len(b.members) else (b, a)
    kept.members += gone.members
    kept.sides |= gone.sides
    group_of.update(dict.fromkeys(gone.members, kept))
    for relation in ("links", "denials", "doubts"):
        for other, count in getattr(gone, relation).items():
            del getattr(other, relation)[gone]
            if other is not kept:
                getattr(other, relation)[kept] += count
                getattr(kept, relation)[other] += count


def _are_barred(a: _Group, b: _Group) -> bool:
    fewer, more = sorted((a.sides, b.sides), key=len)
    return any((ruling, not side) in more for ruling, side in fewer)
