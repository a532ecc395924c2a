"""Keep each impression's block in step with the verdicts and decisions.

A block has the number of its first impression. So no number is used twice, a merge keeps the oldest,
a split leaves it with the lowest-numbered impression, and any number that was ever a block's leads,
through that impression, to the block as it is now. A withdrawn impression stays in the block of another, its
heir, and so a block keeps its number when the impression that gave it is withdrawn.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from sqlite3 import Connection

from oakgall.collection.decisions import standing_on
from oakgall.collection.verdicts import verdicts_on_block
from oakgall.ornaments.blocks import group_impressions
from oakgall.ornaments.rulings import ruling_of
from oakgall.records.decisions import ON_A_BLOCK, ON_GROUPING, Action, Decision
from oakgall.records.ornaments import JudgedPair, Verdict


def resolve_block(connection: Connection, number: int) -> int | None:
    """Return the present number of the block that was cited by this one, or None if there never was one."""
    row = connection.execute("SELECT block FROM impressions WHERE id = ?", (number,)).fetchone()
    return row[0] if row else None


def said_of_blocks(
    connection: Connection, actions: Iterable[Action] = ON_A_BLOCK, blocks: list[int] | None = None
) -> dict[int, dict[Action, str]]:
    """Return the latest name, letter and so on that each block, or each of these, has been given."""
    # The plus keeps SQLite from starting at the decisions, of which there may be thousands.
    only = "action" if blocks is None else "block IN (SELECT value FROM json_each(:blocks)) AND +action"
    rows = connection.execute(
        f"""SELECT block, action, value FROM standing_decisions AS given
        JOIN subjects ON decision = given.id JOIN impressions ON impressions.id = impression
        WHERE {only} IN (SELECT value FROM json_each(:actions)) ORDER BY made_at, given.id""",
        {"actions": json.dumps(list(actions)), "blocks": json.dumps(blocks)},
    )
    said: dict[int, dict[Action, str]] = defaultdict(dict)
    for block, action, value in rows:
        said[block][Action(action)] = value
    return dict(said)


def present_blocks(connection: Connection, decisions: Iterable[Decision]) -> dict[int, int]:
    """Return the block of each impression that these decisions name, unless it has been withdrawn."""
    named = {subject.impression for one in decisions for subject in one.subjects}
    rows = connection.execute(
        "SELECT id, block FROM impressions WHERE id IN (SELECT value FROM json_each(?)) AND page IS NOT NULL",
        (json.dumps(list(named)),),
    )
    return dict(rows.fetchall())


def regroup(connection: Connection, changed: Iterable[int]) -> None:
    """Derive the blocks afresh, as far as a change to these impressions or blocks can reach."""
    reach = _reach(connection, changed)
    present = reach.blocks.keys() - reach.heirs.keys()
    said = sorted(reach.decisions.values(), key=lambda one: (one.made_at, one.number))
    rulings = [ruling_of(one, present) for one in said]
    groups = group_impressions(present, reach.pairs.values(), rulings)
    heirs = _settle_heirs(connection, reach, present)
    after = _numbered(groups, heirs)
    moves = [(block, number) for number, block in after.items() if block != reach.blocks[number]]
    connection.executemany("UPDATE impressions SET block = ? WHERE id = ?", moves)


@dataclass(frozen=True, slots=True)
class _Reach:
    """The blocks that verdicts and decisions tie to a change, as they stand before it."""

    blocks: dict[int, int] = field(default_factory=dict)  # by impression
    heirs: dict[int, int | None] = field(default_factory=dict)  # by withdrawn impression
    pairs: dict[tuple[int, int], JudgedPair] = field(default_factory=dict)
    decisions: dict[int, Decision] = field(default_factory=dict)  # by number


def _reach(connection: Connection, changed: Iterable[int]) -> _Reach:
    reach, waiting = _Reach(), list(changed)
    while waiting:
        if (start := waiting.pop()) in reach.blocks:
            continue
        block = resolve_block(connection, start) or start
        members = connection.execute("SELECT id, page, heir FROM impressions WHERE block = ?", (block,))
        for number, page, heir in members:
            reach.blocks[number] = block
            if page is None:
                reach.heirs[number] = heir
        for pair in verdicts_on_block(connection, block):
            reach.pairs[pair.a, pair.b] = pair
            if pair.judgement.verdict is Verdict.SAME:
                waiting += (pair.a, pair.b)
        for decision in standing_on(connection, blocks=[block], actions=ON_GROUPING):
            reach.decisions[decision.number] = decision
            waiting += (one.impression for one in decision.subjects if one.impression)
    return reach


def _settle_heirs(connection: Connection, reach: _Reach, present: set[int]) -> dict[int, int]:
    """Return each withdrawn impression's heir. One that has none gets the first that is left of its block."""
    first_left = {reach.blocks[one]: one for one in sorted(present, reverse=True)}
    heirs = {}
    for number, heir in reach.heirs.items():
        if heir is not None and heir in present:
            heirs[number] = heir
        elif first := first_left.get(reach.blocks[number]):
            heirs[number] = first
            connection.execute("UPDATE impressions SET heir = ? WHERE id = ?", (first, number))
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
