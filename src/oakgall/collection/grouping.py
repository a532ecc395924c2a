"""Derive blocks from verdicts and decisions, and keep each impression's block in step with them.

A block has the number of its first impression. So no number is used twice, a merge keeps the oldest,
a split leaves it with the lowest-numbered impression, and any number that was ever a block's leads,
through that impression, to the block as it is now. A withdrawn impression stays in the block of another, its
heir, and so a block keeps its number when the impression that gave it is withdrawn.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import MappingProxyType

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_GROUPING, Action, Decision, Subject, standing_on
from oakgall.collection.verdicts import JudgedPair, verdicts_on_block
from oakgall.vision.matching.verdict import SURE_STRENGTH, Verdict, is_identical, strength

NO_STAND_INS: Mapping[int, int] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Ruling:
    """A person's word on which impressions came from one block, and which did not come from that one."""

    together: Sequence[int]
    apart: Sequence[int] = ()

    reconciled: frozenset[int] = frozenset()  # for a join: no earlier ruling keeps any two of these apart


@dataclass(frozen=True, slots=True)
class _Reach:
    """The blocks that verdicts and decisions tie to a change, as they stand before it."""

    blocks: dict[int, int] = field(default_factory=dict)  # by impression
    heirs: dict[int, int | None] = field(default_factory=dict)  # by withdrawn impression

    stand_ins: dict[int, int] = field(default_factory=dict)  # likewise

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
    # A withdrawn impression that nothing matched still links whatever was joined to it.
    rulings = [
        ruling_of(decision, reach.blocks if decision.action is Action.JOIN else present, reach.stand_ins)
        for decision in said
    ]
    linking = {number for ruling in rulings for number in ruling.together}
    grouped = group_impressions(present | linking, reach.pairs.values(), rulings)
    groups = [members for group in grouped if (members := [number for number in group if number in present])]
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
        select = "SELECT id, page, heir, stand_in FROM impressions WHERE block = ?"
        for number, page, heir, stand_in in collection.execute(select, (block,)):
            reach.blocks[number] = block
            if page is None:
                reach.heirs[number] = heir
            if stand_in:
                reach.stand_ins[number] = stand_in
                waiting.append(stand_in)
        select = "SELECT id FROM impressions WHERE stand_in IN (SELECT id FROM impressions WHERE block = ?)"
        waiting += (number for (number,) in collection.execute(select, (block,)))
        for pair in verdicts_on_block(collection, block):
            reach.pairs[pair.a, pair.b] = pair
            if pair.judgement.verdict is Verdict.SAME or is_identical(pair.judgement.agreement):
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


def ruling_of(
    decision: Decision, present: Container[int], stand_ins: Mapping[int, int] = NO_STAND_INS
) -> Ruling:
    """Return the impressions that a decision makes one block, and those that it keeps out of that block.

    Only those that are `present` count, so what was said of the others outlasts a withdrawn one. A join
    passes from a withdrawn impression to its stand-in.
    """

    def numbers(subjects: Iterable[Subject], passing: Mapping[int, int] = NO_STAND_INS) -> list[int]:
        named = (
            passing.get(subject.impression, subject.impression) for subject in subjects if subject.impression
        )
        return [number for number in named if number in present]

    if decision.action is Action.JOIN:
        return Ruling(
            numbers(decision.named, stand_ins), (), frozenset(numbers(decision.subjects, stand_ins))
        )
    named = decision.subjects if decision.action in ON_GROUPING else ()
    together, apart = (
        numbers(subject for subject in named if subject.apart is side) for side in (False, True)
    )
    return Ruling(together, apart)


def present_blocks(
    collection: Collection, decisions: Iterable[Decision]
) -> tuple[dict[int, int], dict[int, int]]:
    """Return the blocks of the impressions that decisions name or pass to, and the stand-ins."""
    named = json.dumps(list({subject.impression for decision in decisions for subject in decision.subjects}))
    among = "id IN (SELECT value FROM json_each(?))"
    select = f"SELECT id, stand_in FROM impressions WHERE {among} AND stand_in"
    stand_ins = dict(collection.execute(select, (named,)).fetchall())
    select = f"SELECT id, block FROM impressions WHERE ({among} OR {among}) AND page IS NOT NULL"
    return dict(
        collection.execute(select, (named, json.dumps(list(stand_ins.values())))).fetchall()
    ), stand_ins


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
    if any(ruling.apart for ruling in rulings):
        _rejoin_the_rest(known, group_of)
    blocks = defaultdict(list)
    for number in sorted(numbers):
        blocks[group_of[number]].append(number)
    return list(blocks.values())


def _rejoin_the_rest(pairs: list[JudgedPair], group_of: dict[int, _Group]) -> None:
    """Keep together what was surely linked only through impressions that a person has split off.

    A picture is verified against one of its block, not all, so any of them may be such a link.
    """
    surely = _ruled(group_of, (), joining=False)
    for link in _trusted_links(_ruled(group_of, (), joining=False), pairs):
        if strength(link.judgement.agreement) >= SURE_STRENGTH:
            _merge(surely[link.a], surely[link.b], surely)
    firsts: dict[_Group, list[int]] = defaultdict(list)  # of each side that the rulings leave
    for number in sorted(group_of):
        for first in firsts[surely[number]]:
            _merge(group_of[first], group_of[number], group_of)
        if all(group_of[first] is not group_of[number] for first in firsts[surely[number]]):
            firsts[surely[number]].append(number)


def _ruled(numbers: Iterable[int], rulings: Sequence[Ruling], joining: bool) -> dict[int, _Group]:
    """Return each impression's group by the rulings alone, the latest first."""
    group_of = {number: _Group([number]) for number in numbers}
    joins: dict[int, list[frozenset[int]]] = defaultdict(list)  # what the later ones reconcile, by impression
    places = count()
    for ruling in reversed(rulings):
        for place, sides in zip(places, _still_apart(ruling, joins), strict=False):
            for side, members in zip((True, False), sides, strict=True):
                for member in members:
                    group_of[member].sides.add((place, side))
        if joining:
            for other in ruling.together[1:]:
                _merge(group_of[ruling.together[0]], group_of[other], group_of)
            for member in ruling.reconciled:
                joins[member].append(ruling.reconciled)
    return group_of


def _still_apart(
    ruling: Ruling, joins: Mapping[int, list[frozenset[int]]]
) -> list[tuple[set[int], set[int]]]:
    """Return the pairs of sides that a ruling keeps apart, less those that later joins have reconciled."""
    barred = [(set(ruling.together), set(ruling.apart))] if ruling.apart else []
    for reconciled in (
        {join for member in ruling.together for join in joins.get(member, ())} if barred else ()
    ):
        parts = (
            part
            for near, far in barred
            for part in ((near - reconciled, far), (near & reconciled, far - reconciled))
        )
        barred = [(near, far) for near, far in parts if near and far]
    return barred


def _trusted_links(group_of: dict[int, _Group], pairs: list[JudgedPair]) -> list[JudgedPair]:
    """Return the `same block` verdicts that end up within a group, the strongest first."""
    links = []
    # What only repeats the pixels of an earlier impression may stand where another block was printed.
    repeated = {max(pair.a, pair.b) for pair in pairs if is_identical(pair.judgement.agreement)}
    for pair in (pair for pair in pairs if repeated.isdisjoint((pair.a, pair.b))):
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
        for other, number in getattr(gone, relation).items():
            del getattr(other, relation)[gone]
            if other is not kept:
                getattr(other, relation)[kept] += number
                getattr(kept, relation)[other] += number


def _are_barred(a: _Group, b: _Group) -> bool:
    fewer, more = sorted((a.sides, b.sides), key=len)
    return any((ruling, not side) in more for ruling, side in fewer)
