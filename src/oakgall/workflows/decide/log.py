"""List the decisions, and those that contradict one another."""

from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.blocks import present_blocks
from oakgall.collection.database import connect, snapshot
from oakgall.collection.decisions import (
    on_blocks_with_rival_values,
    read_latest,
    read_log,
    standing,
    standing_on,
)
from oakgall.ornaments.rulings import find_contradictions
from oakgall.records.decisions import ON_GROUPING, Contradiction, Decision
from oakgall.workflows.paths import DEFAULT_COLLECTION, Location


def decisions(*, collection: Location = DEFAULT_COLLECTION) -> list[Decision]:
    """Return every decision, by number. Those that were undone are among them, as is each undoing."""
    with connect(Path(collection)) as connection:
        return read_log(connection)


def latest_decisions(folder: Path, count: int, skip: int) -> list[Decision]:
    with connect(folder) as connection:
        return read_latest(connection, count, skip)


def contradictions(
    *, collection: Location = DEFAULT_COLLECTION, involving: Decision | None = None
) -> list[Contradiction]:
    """Return each standing decision that later ones overrule. Undoing either side settles it.

    With `involving`, return only those in which that decision has a part, without reading the whole log.
    """
    with connect(Path(collection)) as connection, snapshot(connection):
        if involving is None:
            said = standing(connection, ON_GROUPING) + on_blocks_with_rival_values(connection)
        else:
            said = _around(connection, involving)
        found = find_contradictions(said, present_blocks(connection, said))
    return [one for one in found if involving is None or involving in (one.overruled, *one.by)]


def _around(connection: Connection, decision: Decision) -> list[Decision]:
    """Return the decisions that this one may contradict, with all that it would take to explain that."""
    if decision.undone:
        return []
    blocks = set(present_blocks(connection, [decision]).values())
    if decision.action not in ON_GROUPING:
        return standing_on(connection, blocks=blocks, actions=[decision.action])
    # A join that does not hold has an end in a second block, and the cause may lie partly there.
    near = standing_on(connection, blocks=blocks, actions=ON_GROUPING)
    further = set(present_blocks(connection, near).values())
    return near if further == blocks else standing_on(connection, blocks=further, actions=ON_GROUPING)
