"""Derive blocks from verdicts and from what people have decided."""

from collections import Counter, defaultdict
from collections.abc import Iterable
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
    barred: Counter["_Group"] = field(default_factory=Counter)


def group_impressions(
    impressions: Iterable[int], pairs: Iterable[JudgedPair], rulings: Iterable[Ruling]
) -> list[list[int]]:
    """Return the impressions of each block, in order. The order of the pairs makes no difference.

    Rulings come first, and of two that contradict one another the later holds. Then `same block`
    verdicts join groups, the strongest first, unless a ruling bars it or the evidence is doubtful.
    """
    group_of = {number: _Group([number]) for number in impressions}
    known = [pair for pair in pairs if pair.a in group_of and pair.b in group_of]
    links = [pair for pair in known if pair.judgement.verdict is Verdict.SAME]
    for pair in known:
        a, b = group_of[pair.a], group_of[pair.b]
        if pair.judgement.verdict is Verdict.SAME:
            a.links[b] = b.links[a] = 1
        elif pair.judgement.verdict is not Verdict.CANNOT_TELL:
            a.denials[b] = b.denials[a] = 1

    for ruling in reversed([one for one in rulings if one.a in group_of and one.b in group_of]):
        a, b = group_of[ruling.a], group_of[ruling.b]
        if a is not b and not ruling.same:
            a.barred[b] = b.barred[a] = 1
        elif a is not b and b not in a.barred:
            _merge(a, b, group_of)

    for link in sorted(links, key=lambda pair: (-strength(pair.judgement.agreement), pair.a, pair.b)):
        a, b = group_of[link.a], group_of[link.b]
        if a is not b and b not in a.barred and _is_enough(link, a, b):
            _merge(a, b, group_of)

    blocks = defaultdict(list)
    for number in sorted(group_of):
        blocks[group_of[number]].append(number)
    return list(blocks.values())


def _is_enough(link: JudgedPair, a: _Group, b: _Group) -> bool:
    """Tell whether the verdicts between two groups, of which this link is one, make them one block."""
    if a.denials[b] >= a.links[b]:
        return False
    attaches_one = min(len(a.members), len(b.members)) == 1
    return attaches_one or a.links[b] > 1 or strength(link.judgement.agreement) >= SURE_STRENGTH


def _merge(a: _Group, b: _Group, group_of: dict[int, _Group]) -> None:
    kept, gone = (a, b) if len(a.members) >= len(b.members) else (b, a)
    kept.members += gone.members
    group_of.update(dict.fromkeys(gone.members, kept))
    for relation in ("links", "denials", "barred"):
        for other, count in getattr(gone, relation).items():
            del getattr(other, relation)[gone]
            if other is not kept:
                getattr(other, relation)[kept] += count
                getattr(kept, relation)[other] += count
