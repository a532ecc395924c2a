"""What decisions say about pairs of impressions, and where they contradict one another."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from oakgall.records.decisions import ON_GROUPING, Action, Contradiction, Decision
from oakgall.records.ornaments import Ruling

_SINGLE_VALUED = (Action.NAME, Action.LETTER, Action.KIND)


def rulings_of(decision: Decision) -> list[Ruling]:
    """Return the pairs that a decision rules on: its first side is one block, and not the other side's."""
    if decision.action not in ON_GROUPING:
        return []
    together, apart = (
        [one.impression for one in decision.subjects if one.impression and one.apart == side]
        for side in (False, True)
    )
    joined = [Ruling(together[0], other, same=True) for other in together[1:]]
    return joined + [Ruling(one, other, same=False) for one in together for other in apart]


def find_contradictions(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> list[Contradiction]:
    """Return what is overruled among standing decisions, given earliest first, and by what.

    `block_of` has the present block of every impression that they name and that has not been withdrawn.
    """
    return [*_on_grouping(decisions, block_of), *_on_values(decisions, block_of)]


def _on_grouping(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    ruled = [
        (one, ruling)
        for one in decisions
        for ruling in rulings_of(one)
        if {ruling.a, ruling.b} <= block_of.keys()
    ]
    joins: dict[int, list[tuple[int, Decision]]] = defaultdict(list)
    for decision, ruling in ruled:
        if ruling.same:
            joins[ruling.a].append((ruling.b, decision))
            joins[ruling.b].append((ruling.a, decision))
    # Each ring of joins that a separation cuts across is a contradiction, and its oldest decision gives way.
    found: dict[Decision, tuple[Decision, ...]] = {}
    for decision, ruling in ruled:
        if not ruling.same and (chain := _chain(joins, ruling.a, ruling.b)):
            oldest, *others = sorted({decision, *chain}, key=lambda one: (one.made_at, one.number))
            found.setdefault(oldest, tuple(others))
    return (Contradiction(*item) for item in found.items())


def _chain(joins: Mapping[int, list[tuple[int, Decision]]], start: int, end: int) -> tuple[Decision, ...]:
    """Return the fewest decisions that together join two impressions, or none."""
    reached: dict[int, tuple[Decision, ...]] = {start: ()}
    waiting = deque([start])
    while waiting:
        here = waiting.popleft()
        for there, decision in joins.get(here, ()):
            if there not in reached:
                reached[there] = (*reached[here], decision)
                waiting.append(there)
    return reached.get(end, ())


def _on_values(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    """Someone who gives a block a new name corrects it. Two people, or two blocks since joined, disagree."""
    said: dict[tuple[int, Action], dict[tuple[str, int], Decision]] = defaultdict(dict)
    for one in decisions:
        if one.action in _SINGLE_VALUED and (about := one.subjects[0].impression or 0) in block_of:
            said[block_of[about], one.action][one.author, about] = one
    for voices in said.values():
        latest = max(voices.values(), key=lambda one: (one.made_at, one.number))
        yield from (Contradiction(one, (latest,)) for one in voices.values() if one.value != latest.value)
