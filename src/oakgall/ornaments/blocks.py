"""Derive blocks from verdicts and from what people have decided."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from oakgall.ornaments.matching.verdict import strength
from oakgall.records.ornaments import JudgedPair, Ruling, Verdict

# A link this strong is far beyond any that two blocks have shown, and needs no second one.
SURE_STRENGTH = 1.8


@dataclass(slots=True, eq=False)
class _Group:
    """Impressions that are taken for one block so far, and how they stand to other groups."""

    members: list[int]
    links: Counter["_Group"] = field(default_factory=Counter)
    denials: Counter["_Group"] = field(default_factory=Counter)
    doubts: Counter["_Group"] = field(default_factory=Counter)
    sides: set[tuple[int, bool]] = field(default_factory=set)  # of the rulings that keep groups apart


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
