"""What people have said of blocks: names, letters, notes, kinds and exclusions.

Each is borne by one impression, and so follows it through joins. When two described blocks become one, both
names stay in force until someone gives another. A split can leave a name with the rest of the block.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BLOCK, Action, standing_on
from oakgall.collection.verdicts import nearest_matches

BETWEEN = {Action.NAME: " / ", Action.LETTER: " / ", Action.NOTE: "\n\n"}  # two values that are both in force


@dataclass(frozen=True, slots=True)
class Description:
    """A standing decision on a block."""

    key: str
    made_at: str
    author: str
    action: Action
    value: str
    replaces: tuple[str, ...]
    bearer: int
    block: int


def said_of_blocks(
    collection: Collection, actions: Iterable[Action] = ON_A_BLOCK, blocks: list[int] | None = None
) -> dict[int, dict[Action, str]]:
    """Return the name, letter and so on of each block that has any, or of each of these."""
    values: dict[tuple[int, Action], list[str]] = defaultdict(list)
    for description in in_force(read_descriptions(collection, actions, blocks)):
        values[description.block, description.action].append(description.value)
    said: dict[int, dict[Action, str]] = defaultdict(dict)
    for (block, action), own in values.items():
        said[block][action] = (
            BETWEEN[action].join(dict.fromkeys(filter(None, own))) if action in BETWEEN else own[-1]
        )
    return dict(said)


def in_force(descriptions: Sequence[Description]) -> list[Description]:
    """Return those that no later one replaces."""
    replaced = replacements(descriptions)
    return [description for description in descriptions if description.key not in replaced]


def replacements(descriptions: Sequence[Description]) -> dict[str, Description]:
    """Return what replaces each one that is replaced: a later word on its bearer, or one that knew of it."""
    replaced = {}
    later: dict[object, Description] = {}
    for description in reversed(descriptions):
        bearing = description.action, description.bearer
        if successor := later.get(bearing) or later.get((description.block, description.key)):
            replaced[description.key] = successor
        for claim in (bearing, *((description.block, key) for key in description.replaces)):
            later.setdefault(claim, description)
    return replaced


def read_descriptions(
    collection: Collection, actions: Iterable[Action] = ON_A_BLOCK, blocks: list[int] | None = None
) -> list[Description]:
    """Return the standing decisions on all blocks or on these, the earliest first."""
    left = _left_by_splits(collection)
    # The plus keeps SQLite from starting at the decisions, of which there may be thousands.
    only = "action" if blocks is None else "block IN (SELECT value FROM json_each(:blocks)) AND +action"
    select = """SELECT made_at, given.id, key, author, action, value, concerns, impression, block
        FROM standing_decisions AS given
        JOIN subjects ON decision = given.id JOIN impressions ON impressions.id = impression"""
    wanted = "IN (SELECT value FROM json_each(:actions))"
    rows = collection.execute(
        f"""{select} WHERE {only} {wanted}
        UNION {select} WHERE key IN (SELECT value FROM json_each(:left)) AND +action {wanted}
        ORDER BY 1, 2""",
        {"actions": json.dumps(list(actions)), "blocks": json.dumps(blocks), "left": json.dumps(list(left))},
    )
    found = [
        Description(
            key,
            made_at,
            author,
            Action(action),
            value,
            tuple(concerns.split()),
            *left.get(key, (bearer, block)),
        )
        for made_at, _, key, author, action, value, concerns, bearer, block in rows
    ]
    asked = None if blocks is None else set(blocks)
    return [description for description in found if asked is None or description.block in asked]


def left_with_the_rest(
    collection: Collection, block: int, taken: set[int], rest: set[int]
) -> tuple[int, list[str]]:
    """Return the impression that is to bear what was said of a block when some are split off, and those keys.

    What was said of a block of its own, before the rest was joined to it by hand, goes with that block.
    """
    ties = nearest_matches(collection, taken)
    joined_at = min(
        (
            join.made_at
            for join in standing_on(collection, blocks=[block], actions=[Action.JOIN])
            if any(subject.impression in rest for subject in join.named)
        ),
        default="",
    )
    bearer, left = min(rest), []
    for description in read_descriptions(collection, blocks=[block]):
        select = "SELECT coalesce(heir, id) FROM impressions WHERE id = ?"
        (borne_by,) = collection.execute(select, (description.bearer,)).fetchone()
        if borne_by in taken and (borne_by in ties or description.made_at > joined_at):
            bearer = ties.get(borne_by, bearer)
            left.append(description.key)
    return bearer, left


def _left_by_splits(collection: Collection) -> dict[str, tuple[int, int]]:
    """Return the new bearer, and its block, of each decision that a split has left with the rest."""
    rows = collection.execute(
        """SELECT concerns, impressions.id, block FROM decisions AS split INDEXED BY splits_that_leave_names
        JOIN impressions ON impressions.id = (
            SELECT impression FROM subjects WHERE decision = split.id AND apart ORDER BY id LIMIT 1
        ) WHERE action = 'split' AND concerns != ''
        AND EXISTS (SELECT 1 FROM standing_decisions WHERE id = split.id) ORDER BY made_at, split.id"""
    )
    return {key: (bearer, block) for concerns, bearer, block in rows for key in concerns.split()}
