"""List the decisions, and find those that contradict one another."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.decisions import (
    ON_GROUPING,
    Action,
    Decision,
    on_blocks_with_rival_values,
    present_blocks,
    read_latest,
    read_log,
    standing,
    standing_on,
)
from oakgall.collection.grouping import Ruling, ruling_of
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.reports.tables import Table

_SINGLE_VALUED = (Action.NAME, Action.LETTER, Action.KIND)


@dataclass(frozen=True, slots=True)
class Contradiction:
    """A decision that does not hold, because later ones say otherwise."""

    overruled: Decision
    by: tuple[Decision, ...]

    def __str__(self) -> str:
        return f"{self.overruled} is overruled by {' with '.join(map(str, self.by))}"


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

    def joining(self, impression: int, others: Sequence[int]) -> set[int]:
        """Return the decisions that join an impression to any of these others."""
        chains = self.chains_from(impression)
        return {decision for other in others for decision in chains.get(other, ())}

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


def decisions(*, collection: Location = DEFAULT_COLLECTION) -> list[Decision]:
    """Return every decision, by number. Those that were undone are among them, as is each undoing."""
    with Collection(collection).open() as opened:
        return read_log(opened)


def latest_decisions(folder: Path, count: int, skip: int) -> list[Decision]:
    with Collection(folder).open() as collection:
        return read_latest(collection, count, skip)


def contradictions(
    *, collection: Location = DEFAULT_COLLECTION, involving: Decision | None = None
) -> list[Contradiction]:
    """Return each standing decision that later ones overrule. Undoing either side settles it.

    With `involving`, return only those in which that decision has a part, without reading the whole log.
    """
    with Collection(collection).reading() as opened:
        if involving is None:
            said = standing(opened, ON_GROUPING) + on_blocks_with_rival_values(opened)
        else:
            said = _around(opened, involving)
        found = find_contradictions(said, present_blocks(opened, said))
    return [
        contradiction
        for contradiction in found
        if involving is None or involving in (contradiction.overruled, *contradiction.by)
    ]


def decisions_table(log: Iterable[Decision], clashes: Iterable[Contradiction] | None = None) -> Table:
    """Return the decisions, less those that only undo others. Without `clashes`, none is said to stand."""
    overruled = {
        clash.overruled.number: f"overruled by {' with '.join(str(later.number) for later in clash.by)}"
        for clash in clashes or ()
    }
    otherwise = "not undone" if clashes is None else "stands"

    def row(said: Decision) -> tuple[object, ...]:
        state = "undone" if said.undone else overruled.get(said.number, otherwise)
        return said.number, said.made_at, said.author, said.action, said.about, said.value, state

    rows = [row(decision) for decision in log if decision.action is not Action.UNDO]
    return Table(("decision", "time", "author", "action", "about", "value", "state"), rows)


def _around(collection: Collection, decision: Decision) -> list[Decision]:
    """Return the decisions that this one may contradict, with all that it would take to explain that."""
    if decision.undone:
        return []
    blocks = set(present_blocks(collection, [decision]).values())
    if decision.action not in ON_GROUPING:
        return standing_on(collection, blocks=blocks, actions=[decision.action])
    # A join that does not hold has an end in a second block, and the cause may lie partly there.
    near = standing_on(collection, blocks=blocks, actions=ON_GROUPING)
    further = set(present_blocks(collection, near).values())
    return near if further == blocks else standing_on(collection, blocks=further, actions=ON_GROUPING)


def find_contradictions(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> list[Contradiction]:
    """Return what is overruled among standing decisions, given earliest first, and by what.

    `block_of` has the present block of every impression that they name and that has not been withdrawn.
    """
    return [*reversed(list(_on_grouping(decisions, block_of))), *_on_values(decisions, block_of)]


def _on_grouping(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    """The blocks show which decisions do not hold. Later ones are the cause, so the latest is taken first."""
    later = _Upheld()
    for place, decision in reversed(list(enumerate(decisions))):
        ruling = ruling_of(decision, block_of)
        together, apart = ruling.together, ruling.apart
        if not together:
            continue
        first, blocks_apart = together[0], {block_of[member] for member in apart}
        causes: set[int] = set()
        for impression in together:
            if block_of[impression] in blocks_apart:
                causes |= later.joining(impression, apart)
        later.take(place, ruling, block_of)  # its own parts may be links in the chains below
        for impression in together:
            if block_of[impression] != block_of[first]:
                causes |= later.parting(first, impression)
        if causes := causes - {place}:
            yield Contradiction(decision, tuple(decisions[cause] for cause in sorted(causes)))


def _on_values(decisions: Sequence[Decision], block_of: Mapping[int, int]) -> Iterator[Contradiction]:
    """Someone who gives a block a new name corrects it. Two people, or two blocks since joined, disagree."""
    said: dict[tuple[int, Action], dict[tuple[str, int], Decision]] = defaultdict(dict)
    for decision in decisions:
        if decision.action in _SINGLE_VALUED and (about := decision.subjects[0].impression or 0) in block_of:
            said[block_of[about], decision.action][decision.author, about] = decision
    for voices in said.values():
        latest = max(voices.values(), key=lambda voice: (voice.made_at, voice.number))
        yield from (
            Contradiction(voice, (latest,)) for voice in voices.values() if voice.value != latest.value
        )
