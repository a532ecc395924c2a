"""List the decisions, and those that contradict one another."""

from pathlib import Path

from oakgall.collection.database import connect, snapshot
from oakgall.collection.decisions import read_log, standing
from oakgall.ornaments.rulings import find_contradictions
from oakgall.records.decisions import ON_A_BLOCK, ON_GROUPING, Contradiction, Decision
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def decisions(*, collection: Location = DEFAULT_COLLECTION) -> list[Decision]:
    """Return every decision, including those that were undone, by number."""
    with connect(Path(collection)) as connection:
        return read_log(connection)


def contradictions(*, collection: Location = DEFAULT_COLLECTION) -> list[Contradiction]:
    """Return each standing decision that later ones overrule. Undoing either side settles it."""
    with connect(Path(collection)) as connection, snapshot(connection):
        named = """SELECT id, block FROM impressions
            WHERE page IS NOT NULL AND id IN (SELECT impression FROM subjects)"""
        block_of = dict(connection.execute(named).fetchall())
        return find_contradictions(standing(connection, ON_GROUPING + ON_A_BLOCK), block_of)
