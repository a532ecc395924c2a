"""List the decisions, and those that contradict one another."""

from pathlib import Path

from oakgall.collection.database import connect, snapshot
from oakgall.collection.decisions import on_blocks_with_rival_values, read_latest, read_log, standing
from oakgall.ornaments.rulings import find_contradictions
from oakgall.records.decisions import ON_GROUPING, Contradiction, Decision
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def decisions(*, collection: Location = DEFAULT_COLLECTION) -> list[Decision]:
    """Return every decision, including those that were undone, by number."""
    with connect(Path(collection)) as connection:
        return read_log(connection)


def latest_decisions(folder: Path, count: int, skip: int) -> list[Decision]:
    with connect(folder) as connection:
        return read_latest(connection, count, skip)


def contradictions(*, collection: Location = DEFAULT_COLLECTION) -> list[Contradiction]:
    """Return each standing decision that later ones overrule. Undoing either side settles it."""
    with connect(Path(collection)) as connection, snapshot(connection):
        named = """SELECT id, block FROM impressions
            WHERE page IS NOT NULL AND id IN (SELECT impression FROM subjects)"""
        block_of = dict(connection.execute(named).fetchall())
        return find_contradictions(
            standing(connection, ON_GROUPING) + on_blocks_with_rival_values(connection), block_of
        )
