import random

import pytest

from oakgall import Action, Contradiction, Decision
from oakgall.collection.decisions import Place, Subject
from oakgall.collection.grouping import group_impressions, ruling_of
from oakgall.curation.decide.contradictions import find_contradictions

PLACE = Place("a", "f1", "", 0, 100, 100)


def decided(*sides):
    """Return a decision for each pair of impressions that go together and impressions that stay apart."""
    log = []
    for number, (together, apart) in enumerate(sides, start=1):
        subjects = tuple(Subject(PLACE, 1, member, member in apart) for member in (*together, *apart))
        action = Action.SPLIT if apart else Action.JOIN
        log.append(Decision(str(number), "", "AB", action, subjects, number=number))
    return log


def blocks_by(log, present):
    groups = group_impressions(present, [], [ruling_of(said, present) for said in log])
    return {number: group[0] for group in groups for number in group}


def holds(decision, block_of):
    ruling = ruling_of(decision, block_of)
    together, apart = ({block_of[member] for member in side} for side in (ruling.together, ruling.apart))
    return len(together) <= 1 and not together & apart


def test_a_join_that_was_made_twice_is_overruled_twice():
    first, second, last = log = decided(([1, 2], []), ([1, 2], []), ([1], [2]))
    assert find_contradictions(log, blocks_by(log, [1, 2])) == [
        Contradiction(first, (last,)),
        Contradiction(second, (last,)),
    ]


@pytest.mark.parametrize("withdrawn", [0, 2])
def test_just_what_does_not_hold_is_reported_with_later_decisions_that_are_cause_enough(withdrawn):
    rng, present = random.Random(withdrawn), range(1 + withdrawn, 8)
    for _ in range(400):
        named = (rng.sample(range(1, 8), rng.choice([2, 2, 2, 5])) for _ in range(6))
        sides = ((some[:cut], some[cut:]) for some in named for cut in [rng.randint(1, len(some))])
        log = decided(*((together if apart else together[:2], apart) for together, apart in sides))
        block_of = blocks_by(log, present)
        found = find_contradictions(log, block_of)
        assert [contradiction.overruled for contradiction in found] == [
            said for said in log if not holds(said, block_of)
        ]
        for clash in found:
            assert clash.overruled.number < clash.by[0].number
            alone = [clash.overruled, *clash.by]
            assert not all(holds(decision, blocks_by(alone, present)) for decision in alone)
