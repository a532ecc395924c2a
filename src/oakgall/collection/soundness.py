"""The questions that a check asks of the database."""

import hashlib
import sqlite3
from collections import deque
from collections.abc import Iterator

from oakgall.collection import Collection
from oakgall.collection.database import is_damage
from oakgall.collection.grouping import regroup

_JSON = {
    "books": ("other", "listed"),
    "pages": ("canvas", "marks"),
    "verdicts": ("agreement",),
    "subjects": ("place",),
}
_WORDS = ("action", "analysed_by", "digest", "kind", "method", "verdict")  # oakgall's own, in ASCII
BLOCKS_AT_ONCE = 500  # derived in one transaction, so that people can go on deciding


def first_fault(collection: Collection) -> str:
    """Return the first thing that is wrong with the database's own structure, or nothing."""
    try:
        if (state := collection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            return state.splitlines()[-1]
        for table in tables_of(collection):
            if _has_garbled_row(collection, table):
                return f"a row of {table} is garbled"
        orphan = collection.execute("PRAGMA foreign_key_check").fetchone()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)
    return f"a row of {orphan[0]} names one that {orphan[2]} lacks" if orphan else ""


def tables_of(collection: Collection) -> list[str]:
    select = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in collection.execute(select)]


def garbled(collection: Collection, table: str) -> str:
    """Return the condition for a row that oakgall did not write so. SQLite does not look within a row."""
    signs = ["FALSE"]
    for _, column, declared, *_ in collection.execute(f"PRAGMA table_info({table})"):
        if declared in ("INTEGER", "TEXT"):
            signs.append(f"typeof({column}) NOT IN ('{declared.lower()}', 'null')")
        if column in _JSON.get(table, ()):
            # SQLite does not know Python's NaN and Infinity.
            known = f"replace(replace({column}, 'NaN', '0'), 'Infinity', '0')"
            signs.append(f"{column} IS NOT NULL AND NOT json_valid({known})")
        elif column in _WORDS and declared == "TEXT":
            signs.append(f"instr(CAST({column} AS BLOB), x'00') OR {column} GLOB '*[^ -~]*'")
    return " OR ".join(signs)


def _has_garbled_row(collection: Collection, table: str) -> bool:
    texts = [row[1] for row in collection.execute(f"PRAGMA table_info({table})") if row[2] == "TEXT"]
    try:
        deque(collection.execute(f"SELECT {', '.join(['1', *texts])} FROM {table}"), maxlen=0)
    except sqlite3.OperationalError as error:
        if "decode to UTF-8" not in str(error):
            raise
        return True
    return bool(collection.execute(f"SELECT 1 FROM {table} WHERE {garbled(collection, table)}").fetchone())


def count_pictures(collection: Collection) -> int:
    return collection.execute("SELECT count(*) FROM pictures").fetchone()[0]


def verify_pictures(collection: Collection) -> Iterator[tuple[int, bool]]:
    """Yield each picture's impression, and whether the picture is still what its digest says."""
    select = "SELECT impression, CAST(digest AS BLOB), CAST(jpeg AS BLOB) FROM pictures"
    for impression, digest, jpeg in collection.execute(select):
        yield impression, hashlib.sha256(jpeg).hexdigest().encode() == digest


def impressions_without_pictures(collection: Collection) -> list[int]:
    select = (
        "SELECT id FROM impressions WHERE page IS NOT NULL AND id NOT IN (SELECT impression FROM pictures)"
    )
    return [number for (number,) in collection.execute(select)]


def unread_pages(collection: Collection) -> list[tuple[str, int]]:
    """Return each book that has pages which an `add` has yet to read, or failed to read again."""
    return collection.execute(
        """SELECT name, count(*) FROM pages JOIN books ON books.id = book
        WHERE coalesce(analysed_by, '') = '' GROUP BY book"""
    ).fetchall()


def derive_blocks_afresh(collection: Collection) -> list[int]:
    """Give every impression the block that verdicts and decisions give it. Return those that had another."""
    # A trigger of this connection's own sees none of the changes that people make meanwhile.
    collection.connection.executescript(
        """CREATE TEMP TABLE regrouped (id INTEGER PRIMARY KEY);
        CREATE TEMP TRIGGER noting AFTER UPDATE OF block ON main.impressions WHEN old.block IS NOT new.block
        BEGIN INSERT OR IGNORE INTO regrouped VALUES (new.id); END;"""
    )
    collection.execute("UPDATE impressions SET block = id WHERE block IS NULL")
    firsts = [first for (first,) in collection.execute("SELECT min(id) FROM impressions GROUP BY block")]
    for start in range(0, len(firsts), BLOCKS_AT_ONCE):
        with collection.transaction():
            regroup(collection, firsts[start : start + BLOCKS_AT_ONCE])
    changed = [number for (number,) in collection.execute("SELECT id FROM regrouped")]
    collection.connection.executescript("DROP TRIGGER noting; DROP TABLE regrouped;")
    return changed
