"""What ranking the undecided pairs needs, as bare numbers: there may be thousands of them."""

import json
from sqlite3 import Connection

from oakgall.collection.blocks import said_of_blocks
from oakgall.records.decisions import Action
from oakgall.records.ornaments import Kind, Verdict


def open_verdicts(connection: Connection) -> list[tuple[int, int, int, int]]:
    """Return the pairs whose verdict leaves open whether two blocks are one, and those blocks, best first."""
    return connection.execute(
        """SELECT a, b, one.block, other.block FROM verdicts
        JOIN impressions AS one ON one.id = a JOIN impressions AS other ON other.id = b
        WHERE verdict IN (?, ?) AND one.block != other.block ORDER BY score DESC, a, b""",
        (Verdict.SAME, Verdict.CANNOT_TELL),
    ).fetchall()


def blocks_by_book(connection: Connection) -> dict[str, set[int]]:
    rows = connection.execute(
        """SELECT name, (SELECT json_group_array(block) FROM pages JOIN impressions ON page = pages.id
        WHERE book = books.id) FROM books"""
    )
    return {name: set(json.loads(blocks)) for name, blocks in rows}


def blocks_that_link_nobody(connection: Connection) -> set[int]:
    """Return the fleurons, and the blocks that a person has excluded."""
    rows = connection.execute(
        """SELECT block FROM impressions WHERE page IS NOT NULL
        AND block IN (SELECT block FROM impressions WHERE kind = ?1)
        GROUP BY block HAVING 2 * sum(kind = ?1) > count(*)""",
        (Kind.FLEURON,),
    )
    said = said_of_blocks(connection, [Action.KIND, Action.EXCLUDE])
    corrected = {block for block, given in said.items() if Action.KIND in given}
    named = {
        block
        for block, given in said.items()
        if Action.EXCLUDE in given or given[Action.KIND] == Kind.FLEURON
    }
    return {block for (block,) in rows} - corrected | named
