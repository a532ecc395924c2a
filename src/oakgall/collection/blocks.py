"""Keep each impression's block in step with the verdicts and decisions.

A block has the number of its first impression. So no number is used twice, a merge keeps the oldest,
a split leaves it with the lowest-numbered impression, and any number that was ever a block's leads,
through that impression, to the block as it is now.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Connection

from oakgall.collection.decisions import standing_on
from oakgall.collection.verdicts import telling_verdicts
from oakgall.ornaments.blocks import group_impressions
from oakgall.ornaments.rulings import rulings_of
from oakgall.records.decisions import ON_A_BLOCK, Action
from oakgall.records.ornaments import JudgedPair, Ruling, Verdict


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


def regroup(connection: Connection, changed: Iterable[int]) -> None:
    """Derive the blocks afresh, as far as a change to these impressions or blocks can reach."""
    before: dict[int, int] = {}
    withdrawn: set[int] = set()
    pairs: dict[tuple[int, int], JudgedPair] = {}
    waiting = list(changed)
    while waiting:
        if (start := waiting.pop()) in before:
            continue
        block = resolve_block(connection, start) or start
        members = dict(
            connection.execute("SELECT id, page FROM impressions WHERE block = ?", (block,)).fetchall()
        )
        before |= dict.fromkeys(members, block)
        withdrawn |= {number for number, page in members.items() if page is None}
        judged = telling_verdicts(connection, block)
        pairs |= {(pair.a, pair.b): pair for pair in judged}
        links = [pair for pair in judged if pair.judgement.verdict is Verdict.SAME]
        ties: list[JudgedPair | Ruling] = [*links, *_rulings_on(connection, members)]
        waiting += [end for tie in ties for end in (tie.a, tie.b) if end not in before]
    groups = group_impressions(before.keys() - withdrawn, pairs.values(), _rulings_on(connection, before))
    after = _numbered(groups, before, withdrawn)
    moves = [(block, number) for number, block in after.items() if block != before[number]]
    connection.executemany("UPDATE impressions SET block = ? WHERE id = ?", moves)


def _numbered(groups: list[list[int]], before: dict[int, int], withdrawn: set[int]) -> dict[int, int]:
    """Return each impression's block. A withdrawn one stays with the first that is left of its block.

    That is how a block keeps its number when the impression that gave it is withdrawn.
    """
    heirs: dict[int, list[int]] = {}
    for _, index, block in sorted((one, i, before[one]) for i, group in enumerate(groups) for one in group):
        heirs.setdefault(block, groups[index])
    for number in withdrawn:
        heirs.get(before[number], []).append(number)
    lowest = [min(group) for group in groups]
    return {number: first for group, first in zip(groups, lowest, strict=True) for number in group}


def _rulings_on(connection: Connection, impressions: Iterable[int]) -> list[Ruling]:
    return [ruling for one in standing_on(connection, impressions=impressions) for ruling in rulings_of(one)]
