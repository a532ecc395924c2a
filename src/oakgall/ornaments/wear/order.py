"""From a block's marks to the order of its editions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product

from oakgall.ornaments.wear.agreement import agreeing_blocks, between
from oakgall.ornaments.wear.study import Study, contested
from oakgall.records.wear import Edition, Mark, State, Step, Wear

METHOD = "wear-1"

Pair = tuple[Edition, Edition]  # earlier, later


@dataclass(frozen=True, slots=True)
class _Grounds:
    marks: frozenset[Mark]
    agreeing: frozenset[int] = frozenset()


def order_editions(study: Study, companions: Sequence[Study]) -> Wear:
    """Return the order. Other blocks of the same books can contradict a mark, or bear out a doubtful one."""
    study = contested(study, companions)
    borne_out = _borne_out(study, companions)
    states = _states(study, borne_out)
    grounds = {}
    for (i, before), (j, after) in permutations(enumerate(states), 2):
        pair = before.editions[0], after.editions[0]
        if lasting := between(study.lasting, *pair):
            grounds[i, j] = _Grounds(frozenset(one.mark for one in lasting))
        elif pair in borne_out:
            grounds[i, j] = borne_out[pair]
    grounds = _closed(grounds, len(states))
    earlier = [sum((i, j) in grounds for i in range(len(states))) for j in range(len(states))]
    steps = tuple(
        Step(states[i], states[j], tuple(sorted(why.marks, key=_number)), tuple(sorted(why.agreeing)))
        for (i, j), why in sorted(grounds.items(), key=lambda item: [(earlier[k], k) for k in item[0]])
    )
    return _wear(study, [states[i] for i in sorted(range(len(states)), key=earlier.__getitem__)], steps)


def _borne_out(study: Study, companions: Sequence[Study]) -> dict[Pair, _Grounds]:
    weak = (*study.doubtful, *study.untied)
    # A pair is put only to the blocks that speak of both editions, or the cost would be pairs times blocks.
    speaking: dict[Pair, list[Study]] = defaultdict(list)
    for other in companions:
        if other.lasting or other.doubtful or other.untied:
            known = other.editions.keys()
            for pair in {pair for one in weak for pair in product(one.whole & known, one.damaged & known)}:
                speaking[pair].append(other)
    return {
        pair: _Grounds(frozenset(one.mark for one in between(weak, *pair)), frozenset(blocks))
        for pair, others in speaking.items()
        if not between(study.lasting, *pair) and (blocks := agreeing_blocks(study, *pair, others))
    }


def _states(study: Study, borne_out: dict[Pair, _Grounds]) -> list[State]:
    """Gather the editions of which all the evidence says the same, so that few pairs are left to compare."""
    links = defaultdict(set)
    for (earlier, later), grounds in borne_out.items():
        links[earlier].add((later, grounds, "later"))
        links[later].add((earlier, grounds, "earlier"))
    alike = defaultdict(list)
    for edition in study.editions:
        shows = tuple((edition in one.damaged, edition in one.whole) for one in study.lasting)
        alike[shows, frozenset(links[edition])].append(edition)
    return [
        State(
            tuple(editions),
            tuple(one.id for edition in editions for one in study.editions[edition]),
        )
        for editions in alike.values()
    ]


def _closed(direct: dict[tuple[int, int], _Grounds], count: int) -> dict[tuple[int, int], _Grounds]:
    """Add what follows through a third state. States that come round in a ring are in no order at all."""
    grounds = dict(direct)
    for k in range(count):
        before, after = (
            [i for i in range(count) if (i, k) in grounds],
            [j for j in range(count) if (k, j) in grounds],
        )
        for i, j in product(before, after):
            if (i, j) not in grounds:
                first, second = grounds[i, k], grounds[k, j]
                grounds[i, j] = _Grounds(first.marks | second.marks, first.agreeing | second.agreeing)
    return {(i, j): why for (i, j), why in grounds.items() if (i, i) not in grounds and (j, j) not in grounds}


def _wear(study: Study, states: Sequence[State], steps: tuple[Step, ...]) -> Wear:
    counted = {mark for step in steps for mark in step.marks}
    explained = counted | {repair.mark for repair in study.repairs}
    unread = [one.id for one in study.block.impressions if one.id not in study.pictures]
    return Wear(
        study.block,
        tuple(sorted(counted, key=_number)),
        tuple(states),
        steps,
        study.repairs,
        tuple(mark for mark in study.marks if mark not in explained),
        () if study.obstacle else tuple(unread),
        study.obstacle,
        METHOD,
        study.pictures,
    )


def _number(mark: Mark) -> int:
    return mark.number
