"""Keep each impression's block in step with the verdicts and decisions.

A block has the number of its first impression. So no number is used twice, a merge keeps the oldest,
a split leaves it with the lowest-numbered impression, and any number that was ever a block's leads,
through that impression, to the block as it is now.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from sqlite3 import Connection

from oakgall.collection.decisions import rulings_on
from oakgall.collection.verdicts import verdicts_on
from oakgall.ornaments.blocks import group_impressions
from oakgall.records.ornaments import Block, Impression, JudgedPair, Ruling, Verdict


def blocks_of(impressions: Iterable[Impression]) -> list[Block]:
    """Return the blocks of these impressions. A block's kind is that of most of them."""
    members = defaultdict(list)
    for impression in impressions:
        members[impression.block].append(impression)
    return [
        Block(number, Counter(one.kind for one in prints).most_common(1)[0][0], tuple(prints))
        for number, prints in sorted(members.items())
    ]


def resolve_block(connection: Connection, number: int) -> int | None:
    """Return the present number of the block that was cited by this one, or None if there never was one."""
    row = connection.execute("SELECT block FROM impressions WHERE id = ?", (number,)).fetchone()
    return row[0] if row else None


def regroup(connection: Connection, changed: Iterable[int]) -> None:
    """Derive the blocks afresh, as far as a change to these impressions or blocks can reach."""
    before: dict[int, int] = {}
    withdrawn: set[int] = set()
    pairs: set[JudgedPair] = set()
    rulings: dict[int, Ruling] = {}
    waiting = list(changed)
    while waiting:
        if (start := waiting.pop()) in before:
            continue
        block = resolve_block(connection, start)
        for number, page in connection.execute("SELECT id, page FROM impressions WHERE block = ?", (block,)):
            before[number] = block or number
            if page is None:
                withdrawn.add(number)
            judged, ruled = verdicts_on(connection, number), rulings_on(connection, number)
            pairs.update(judged)
            rulings.update(ruled)
            waiting += [one.a + one.b - number for one in judged if one.judgement.verdict is Verdict.SAME]
            waiting += [one.a + one.b - number for one in ruled.values()]
    groups = group_impressions(before.keys() - withdrawn, pairs, [rulings[key] for key in sorted(rulings)])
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
