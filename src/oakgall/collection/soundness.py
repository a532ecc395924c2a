"""The questions that a check asks of the database."""

import hashlib
import sqlite3
from collections import deque
from collections.abc import Iterator
from sqlite3 import Connection

from oakgall.collection.database import is_damage, transaction
from oakgall.collection.grouping import regroup

_JSON = {
    "books": ("other",),
    "pages": ("canvas", "marks"),
    "verdicts": ("agreement",),
    "subjects": ("place",),
}
_WORDS = ("action", "analysed_by", "digest", "kind", "method", "verdict")  # oakgall's own, in ASCII
BLOCKS_AT_ONCE = 500  # derived in one transaction, so that people can go on deciding


def first_fault(connection: Connection) -> str:
    """Return the first thing that is wrong with the database's own structure, or nothing."""
    try:
        if (state := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            return state.splitlines()[-1]
        for table in tables_of(connection):
            if _has_garbled_row(connection, table):
                return f"a row of {table} is garbled"
        orphan = connection.execute("PRAGMA foreign_key_check").fetchone()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)
    return f"a row of {orphan[0]} names one that {orphan[2]} lacks" if orphan else ""


def tables_of(connection: Connection) -> list[str]:
    select = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in connection.execute(select)]


def garbled(connection: Connection, table: str) -> str:
    """Return the condition for a row that oakgall did not write so. SQLite does not look within a row."""
    signs = ["FALSE"]
    for _, column, declared, *_ in connection.execute(f"PRAGMA table_info({table})"):
        if declared in ("INTEGER", "TEXT"):
            signs.append(f"typeof({column}) NOT IN ('{declared.lower()}', 'null')")
        if column in _JSON.get(table, ()):
            # SQLite does not know Python's NaN and Infinity.
            known = f"replace(replace({column}, 'NaN', '0'), 'Infinity', '0')"
            signs.append(f"{column} IS NOT NULL AND NOT json_valid({known})")
        elif column in _WORDS and declared == "TEXT":
            signs.append(f"instr(CAST({column} AS BLOB), x'00') OR {column} GLOB '*[^ -~]*'")
    return " OR ".join(signs)


def _has_garbled_row(connection: Connection, table: str) -> bool:
    texts = [row[1] for row in connection.execute(f"PRAGMA table_info({table})") if row[2] == "TEXT"]
    try:
        deque(connection.execute(f"SELECT {', '.join(['1', *texts])} FROM {table}"), maxlen=0)
    except sqlite3.OperationalError as error:
        if "decode to UTF-8" not in str(error):
            raise
        return True
    return bool(connection.execute(f"SELECT 1 FROM {table} WHERE {garbled(connection, table)}").fetchone())


def count_pictures(connection: Connection) -> int:
    return connection.execute("SELECT count(*) FROM pictures").fetchone()[0]


def verify_pictures(connection: Connection) -> Iterator[tuple[int, bool]]:
    """Yield each picture's impression, and whether the picture is still what its digest says."""
    select = "SELECT impression, CAST(digest AS BLOB), CAST(jpeg AS BLOB) FROM pictures"
    for impression, digest, jpeg in connection.execute(select):
        yield impression, hashlib.sha256(jpeg).hexdigest().encode() == digest


def impressions_without_pictures(connection: Connection) -> list[int]:
    select = (
        "SELECT id FROM impressions WHERE page IS NOT NULL AND id NOT IN (SELECT impression FROM pictures)"
    )
    return [number for (number,) in connection.execute(select)]


def files_by_book(connection: Connection) -> Iterator[tuple[str, str]]:
    """Yield each book's name with each of its files. Pages on a library's server are not among them."""
    yield from connection.execute(
        "SELECT DISTINCT name, source FROM pages JOIN books ON books.id = book WHERE canvas IS NULL"
    )


def unread_pages(connection: Connection) -> list[tuple[str, int]]:
    """Return each book that has pages which an `add` has yet to read, or failed to read again."""
    return connection.execute(
        """SELECT name, count(*) FROM pages JOIN books ON books.id = book
        WHERE coalesce(analysed_by, '') = '' GROUP BY book"""
    ).fetchall()


def derive_blocks_afresh(connection: Connection) -> list[int]:
    """Give every impression the block that verdicts and decisions give it. Return those that had another."""
    # A trigger of this connection's own sees none of the changes that people make meanwhile.
    connection.executescript(
        """CREATE TEMP TABLE regrouped (id INTEGER PRIMARY KEY);
        CREATE TEMP TRIGGER noting AFTER UPDATE OF block ON main.impressions WHEN old.block IS NOT new.block
        BEGIN INSERT OR IGNORE INTO regrouped VALUES (new.id); END;"""
    )
    connection.execute("UPDATE impressions SET block = id WHERE block IS NULL")
    firsts = [first for (first,) in connection.execute("SELECT min(id) FROM impressions GROUP BY block")]
    for start in range(0, len(firsts), BLOCKS_AT_ONCE):
        with transaction(connection):
            regroup(connection, firsts[start : start + BLOCKS_AT_ONCE])
    changed = [number for (number,) in connection.execute("SELECT id FROM regrouped")]
    connection.executescript("DROP TRIGGER noting; DROP TABLE regrouped;")
    return changed
