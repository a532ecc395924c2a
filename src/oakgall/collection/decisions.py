"""The log of what people have said. Entries are only ever added: taking one back is another entry."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from sqlite3 import Connection, Row

from oakgall.geometry import Box
from oakgall.records.decisions import ON_A_BLOCK, ON_GROUPING, Action, Decision, Place, Subject

_SELECT = """SELECT *, action != 'undo'
    AND NOT EXISTS (SELECT 1 FROM standing_decisions WHERE id = log.id) AS undone FROM decisions AS log"""
_IN_ORDER = "ORDER BY made_at, id"


def append_decision(connection: Connection, decision: Decision) -> Decision:
    """Write a decision in the log, and return it with its number: the next, unless it has one."""
    (number,) = connection.execute(
        """INSERT INTO decisions (id, key, made_at, author, action, value, spelling)
        VALUES (nullif(:number, 0), :key, :made_at, :author, :action, :value, :spelling) RETURNING id""",
        asdict(replace(decision, subjects=())),
    ).fetchone()
    connection.executemany(
        "INSERT INTO subjects (decision, page, impression, apart, place) VALUES (?, ?, ?, ?, ?)",
        [
            (number, one.page, one.impression, one.apart, json.dumps(asdict(one.place)))
            for one in decision.subjects
        ],
    )
    return replace(decision, number=number)


def read_log(connection: Connection, after: int = 0) -> list[Decision]:
    """Return every decision after the one of this number, undone or not, in the order of their numbers."""
    return _read(connection, "WHERE id > ? ORDER BY id", after)


def latest_standing_by(connection: Connection, author: str) -> Decision | None:
    condition = "WHERE author = ? AND action != 'undo' AND NOT undone ORDER BY id DESC LIMIT 1"
    return next(iter(_read(connection, condition, author)), None)


def has_its_subjects(decision: Decision) -> bool:
    """Tell whether a decision that was read from a file is about as many things as its action takes."""
    count = len(decision.subjects)
    if decision.action in ON_GROUPING:
        return count >= 2
    return count == (decision.action not in (Action.PRINTER, Action.UNDO))


def count_standing(connection: Connection) -> int:
    return connection.execute("SELECT count(*) FROM standing_decisions").fetchone()[0]


def last_number(connection: Connection) -> int | None:
    return connection.execute("SELECT max(id) FROM decisions").fetchone()[0]


def read_latest(connection: Connection, count: int, skip: int) -> list[Decision]:
    """Return a page of the log, the latest first and less the entries that only undo others."""
    return _read(connection, "WHERE action != 'undo' ORDER BY id DESC LIMIT ? OFFSET ?", count, skip)


def on_blocks_with_rival_values(connection: Connection) -> list[Decision]:
    """Return the standing decisions on each block of which one thing has been said in two ways."""
    rivals = """SELECT json_group_array(decision) FROM decisions
        JOIN subjects ON decision = decisions.id JOIN impressions ON impressions.id = impression
        WHERE action IN (SELECT value FROM json_each(?))
        GROUP BY block, action HAVING min(value) != max(value)"""
    rows = connection.execute(rivals, (json.dumps(ON_A_BLOCK),))
    numbers = json.dumps([number for (group,) in rows for number in json.loads(group)])
    return _read(
        connection, f"WHERE id IN (SELECT value FROM json_each(?)) AND NOT undone {_IN_ORDER}", numbers
    )


def find_decision(connection: Connection, number_or_key: int | str) -> Decision | None:
    column = "id" if isinstance(number_or_key, int) else "key"
    return next(iter(_read(connection, f"WHERE {column} = ?", number_or_key)), None)


def standing(connection: Connection, actions: Iterable[Action]) -> list[Decision]:
    """Return the decisions of these kinds that have not been undone, the earliest first."""
    condition = "action IN (SELECT value FROM json_each(?))"
    return _read(connection, f"WHERE {condition} AND NOT undone {_IN_ORDER}", json.dumps(list(actions)))


def standing_on(
    connection: Connection,
    *,
    impressions: Iterable[int] = (),
    pages: Iterable[int] = (),
    blocks: Iterable[int] = (),
    actions: Iterable[Action] = Action,
) -> list[Decision]:
    """Return the decisions that have not been undone and are about any of these, the earliest first."""
    about = """SELECT decision FROM subjects WHERE impression IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects WHERE page IN (SELECT value FROM json_each(?))
        UNION SELECT decision FROM subjects JOIN impressions ON impressions.id = impression
        WHERE block IN (SELECT value FROM json_each(?))"""
    wanted = f"id IN ({about}) AND +action IN (SELECT value FROM json_each(?))"
    lists = [json.dumps(list(each)) for each in (impressions, pages, blocks, actions)]
    return _read(connection, f"WHERE {wanted} AND NOT undone {_IN_ORDER}", *lists)


def _read(connection: Connection, condition: str, *values: object) -> list[Decision]:
    return [
        _decision(connection, row) for row in connection.execute(f"{_SELECT} {condition}", values).fetchall()
    ]


def _decision(connection: Connection, row: Row) -> Decision:
    rows = connection.execute("SELECT * FROM subjects WHERE decision = ? ORDER BY id", (row["id"],))
    subjects = tuple(
        Subject(_place(one["place"]), one["page"], one["impression"], bool(one["apart"])) for one in rows
    )
    said = (row["key"], row["made_at"], row["author"], Action(row["action"]))
    return Decision(*said, subjects, row["value"], row["spelling"], row["id"], bool(row["undone"]))


def _place(stored: str) -> Place:
    fields = json.loads(stored)
    return Place(**fields | {"box": fields["box"] and Box(**fields["box"])})
