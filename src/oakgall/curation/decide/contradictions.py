"""Find the decisions that contradict one another."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from oakgall.collection import Collection
from oakgall.collection.decisions import (
    ON_GROUPING,
    Action,
    Decision,
    find_decision,
    standing,
    standing_on,
)
from oakgall.collection.descriptions import BETWEEN, Description, in_force, read_descriptions
from oakgall.collection.grouping import NO_STAND_INS, Ruling, present_blocks, ruling_of
from oakgall.paths import DEFAULT_COLLECTION, Location


@dataclass(frozen=True, slots=True)
class Contradiction:
    """A decision that does not hold, because later ones say otherwise, or two that clash."""

    overruled: Decision
    by: tuple[Decision, ...]
    both_hold: bool = False  # two described blocks have become one, which has both names, letters or notes

    @property
    def advice(self) -> str:
        if self.both_hold:
            return f"The block has both until you give it one {self.overruled.action}."
        return "Undo one of them."

    def __str__(self) -> str:
        verb = "clashes with" if self.both_hold else "is overruled by"
        return f"{self.overruled} {verb} {' with '.join(map(str, self.by))}"


@dataclass(frozen=True, slots=True)
class _Upheld:
    """As much of some decisions as the blocks obey. Each is known by its place in the order of time."""

    joins: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    separations: list[tuple[int, Ruling]] = field(default_factory=list)
    reconciled: dict[int, list[tuple[int, frozenset[int]]]] = field(default_factory=lambda: defaultdict(list))

    def take(self, decision: int, ruling: Ruling, block_of: Mapping[int, int]) -> None:
        for member in ruling.reconciled:
            self.reconciled[member].append((decision, ruling.reconciled))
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

    def joining(self, impression: int, others: Sequence[int]) -> set[int]:
        """Return the decisions that join an impression to any of these others."""
        chains = self.chains_from(impression)
        return {decision for other in others for decision in chains.get(other, ())}

    def reconciling(self, impression: int, others: Sequence[int]) -> set[int]:
        """Return the joins of its block to that of any of these others."""
        return {
            decision
            for decision, members in self.reconciled.get(impression, ())
            if not members.isdisjoint(others)
        }

    def parting(self, a: int, b: int) -> set[int]:
        """Return a decision that keeps two impressions apart, with those that lead from them to its sides."""
        from_a, from_b = self.chains_from(a), self.chains_from(b)
        for decision, ruling in self.separations:
            for near, far in ((ruling.together, ruling.apart), (ruling.apart, ruling.together)):
                to_near = [from_a[member] for member in near if member in from_a]
                to_far = [from_b[member] for member in far if member in from_b]
                if to_near and to_far:
                    return {decision, *min(to_near, key=len), *min(to_far, key=len)}
        return set()


def contradictions(
    *, collection: Location = DEFAULT_COLLECTION, involving: Decision | None = None
) -> list[Contradiction]:
    """Return each standing decision that later ones overrule or clash with. Undoing either side settles it.

    With `involving`, return only those in which that decision has a part, without reading the whole log.
    A join has a part in the clashes of its block.
    """
    with Collection(collection).reading() as opened:
        return all_contradictions(opened) if involving is None else _around(opened, involving)


def all_contradictions(collection: Collection) -> list[Contradiction]:
    said = standing(collection, ON_GROUPING)
    descriptions = read_descriptions(collection)
    return [
        *find_contradictions(said, *present_blocks(collection, said)),
        *_on_values(collection, descriptions),
    ]


def _around(collection: Collection, decision: Decision) -> list[Contradiction]:
    if decision.undone:
        return []
    blocks = set(present_blocks(collection, [decision])[0].values())
    on_values = list(_on_values(collection, read_descriptions(collection, blocks=list(blocks))))
    if decision.action not in ON_GROUPING:
        return [found for found in on_values if decision in (found.overruled, *found.by)]
    # A join that does not hold has an end in a second block, and the cause may lie partly there.
    said = standing_on(collection, blocks=blocks, actions=ON_GROUPING)
    if (further := set(present_blocks(collection, said)[0].values())) != blocks:
        said = standing_on(collection, blocks=further, actions=ON_GROUPING)
    on_grouping = find_contradictions(said, *present_blocks(collection, said))
    return [
        *(found for found in on_grouping if decision in (found.overruled, *found.by)),
        *(found for found in on_values if decision.action is Action.JOIN and _is_of_two_blocks(found)),
    ]


def _is_of_two_blocks(found: Contradiction) -> bool:
    return found.overruled.subjects[0].impression != found.by[0].subjects[0].impression


def find_contradictions(
    decisions: Sequence[Decision], block_of: Mapping[int, int], stand_ins: Mapping[int, int] = NO_STAND_INS
) -> list[Contradiction]:
    """Return what is overruled among standing joins and separations, given earliest first, and by what.

    `block_of` has the present block of every impression that they name and that has not been withdrawn.
    """
    return list(_on_grouping(decisions, block_of, stand_ins))[::-1]


def _on_grouping(
    decisions: Sequence[Decision], block_of: Mapping[int, int], stand_ins: Mapping[int, int]
) -> Iterator[Contradiction]:
    """The blocks show which decisions do not hold. Later ones are the cause, so the latest is taken first."""
    later = _Upheld()
    for place, decision in reversed(list(enumerate(decisions))):
        ruling = ruling_of(decision, block_of, stand_ins)
        together, apart = ruling.together, ruling.apart
        if not together:
            continue
        first, blocks_apart = together[0], {block_of[member] for member in apart}
        causes: set[int] = set()
        for impression in together:
            if block_of[impression] in blocks_apart:
                causes |= later.joining(impression, apart) or later.reconciling(impression, apart)
        later.take(place, ruling, block_of)  # its own parts may be links in the chains below
        for impression in together:
            if block_of[impression] != block_of[first]:
                causes |= later.parting(first, impression)
        if causes := causes - {place}:
            yield Contradiction(decision, tuple(decisions[cause] for cause in sorted(causes)))


def _on_values(collection: Collection, descriptions: Sequence[Description]) -> Iterator[Contradiction]:
    """Someone who gives a block a new name corrects it. Two people, or two blocks since joined, disagree."""
    voices: dict[tuple[int, Action], list[Description]] = defaultdict(list)
    for description in descriptions:
        if description.action is not Action.EXCLUDE:
            voices[description.block, description.action].append(description)
    for (_, action), said in voices.items():
        latest, holding = said[-1], in_force(said)
        last_words = {voice.author: voice for voice in said}.values()
        for voice in said:
            both_hold = voice in holding and action in BETWEEN
            is_rival = voice in holding or (voice in last_words and action is not Action.NOTE)
            if is_rival and voice.value != latest.value and (not both_hold or (voice.value and latest.value)):
                overruled, by = (find_decision(collection, one.key) for one in (voice, latest))
                assert overruled
                assert by
                yield Contradiction(overruled, (by,), both_hold)
