"""What decisions say about which impressions go together, and where they contradict one another."""

from collections import defaultdict, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from oakgall.records.decisions import ON_GROUPING, Action, Contradiction, Decision
from oakgall.records.ornaments import Ruling

_SINGLE_VALUED = (Action.NAME, Action.LETTER, Action.KIND)


def ruling_of(decision: Decision, present: Container[int]) -> Ruling:
    """Return the impressions that a decision makes one block, and those that it keeps out of that block.

    Only those that are `present` count, so what was said of the others outlasts a withdrawn one.
    """
    named = [one for one in decision.subjects if decision.action in ON_GROUPING]
    together = [one.impression for one in named if one.impression and not one.apart]
    apart = [one.impression for one in named if one.impression and one.apart]
    return Ruling([one for one in together if one in present], [one for one in apart if one in present])


def find_contradictions(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> list[Contradiction]:
    """Return what is overruled among standing decisions, given earliest first, and by what.

    `block_of` has the present block of every impression that they name and that has not been withdrawn.
    """
    return [*reversed(list(_on_grouping(decisions, block_of))), *_on_values(decisions, block_of)]


@dataclass(frozen=True, slots=True)
class _Upheld:
    """As much of some decisions as the blocks obey. Each is known by its place in the order of time."""

    joins: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    separations: list[tuple[int, Ruling]] = field(default_factory=list)

    def take(self, decision: int, ruling: Ruling, block_of: Mapping[int, int]) -> None:
        if ruling.apart:
            self.separations.append((decision, ruling))
        first, *others = ruling.together
        for other in others:
            if block_of[other] == block_of[first]:
                self.joins[first].append((other, decision))
                self.joins[other].append((first, decision))

    def chains_from(self, start: int) -> dict[int, frozenset[int]]:
        """Return each impression that is joined to this one, with the fewest decisions that join them."""
        chains = {start: frozenset[int]()}
        waiting = deque([start])
        while waiting:
            here = waiting.popleft()
            for there, decision in self.joins.get(here, ()):
                if there not in chains:
                    chains[there] = chains[here] | {decision}
                    waiting.append(there)
        return chains

    def joining(self, one: int, others: Sequence[int]) -> set[int]:
        """Return the decisions that join an impression to any of these others."""
        chains = self.chains_from(one)
        return {decision for other in others for decision in chains.get(other, ())}

    def parting(self, a: int, b: int) -> set[int]:
        """Return a decision that keeps two impressions apart, with those that lead from them to its sides."""
        from_a, from_b = self.chains_from(a), self.chains_from(b)
        for decision, ruling in self.separations:
            for near, far in ((ruling.together, ruling.apart), (ruling.apart, ruling.together)):
                to_near = [from_a[one] for one in near if one in from_a]
                to_far = [from_b[one] for one in far if one in from_b]
                if to_near and to_far:
                    return {decision, *min(to_near, key=len), *min(to_far, key=len)}
        return set()


def _on_grouping(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    """The blocks show which decisions do not hold. Later ones are the cause, so the latest is taken first."""
    later = _Upheld()
    for place, decision in reversed(list(enumerate(decisions))):
        ruling = ruling_of(decision, block_of)
        together, apart = ruling.together, ruling.apart
        if not together:
            continue
        first, blocks_apart = together[0], {block_of[one] for one in apart}
        causes: set[int] = set()
        for one in together:
            if block_of[one] in blocks_apart:
                causes |= later.joining(one, apart)
        later.take(place, ruling, block_of)  # its own parts may be links in the chains below
        for one in together:
            if block_of[one] != block_of[first]:
                causes |= later.parting(first, one)
        if causes := causes - {place}:
            yield Contradiction(decision, tuple(decisions[cause] for cause in sorted(causes)))


def _on_values(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    """Someone who gives a block a new name corrects it. Two people, or two blocks since joined, disagree."""
    said: dict[tuple[int, Action], dict[tuple[str, int], Decision]] = defaultdict(dict)
    for one in decisions:
        if one.action in _SINGLE_VALUED and (about := one.subjects[0].impression or 0) in block_of:
            said[block_of[about], one.action][one.author, about] = one
    for voices in said.values():
        latest = max(voices.values(), key=lambda one: (one.made_at, one.number))
        yield from (Contradiction(one, (latest,)) for one in voices.values() if one.value != latest.value)
