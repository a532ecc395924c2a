"""The register: a second copy of every number that has been given out, and of what it names.

It is a small database under backup/, with the rows that neither the scans nor the decisions can give back.
Triggers note each row that changes, so saving costs no more as the collection grows.
"""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from oakgall.errors import CollectionError
from oakgall.files import atomic_write
from oakgall.paths import REGISTER_FILE

if TYPE_CHECKING:
    from oakgall.collection.database import Collection

# Each comes before those that name it.
REGISTERED = (
    "books",
    "pages",
    "fingerprints",
    "impressions",
    "kept_captures",
    "drawn_regions",
    "uploads_folder",
)


def save_register(collection: "Collection", *, whole: bool = False) -> None:
    """Copy the rows that have changed. A register that is missing or damaged is written afresh."""
    path = collection.folder / REGISTER_FILE
    if not whole and path.exists() and not collection.execute("SELECT 1 FROM unsaved_rows").fetchone():
        return
    try:
        with collection.transaction():  # which lets one writer at a time at the register too
            if whole or not _save_changes(collection, path):
                path.parent.mkdir(exist_ok=True)
                with atomic_write(path) as draft, closing(sqlite3.connect(draft)) as register, register:
                    for table in REGISTERED:
                        columns = ", ".join(columns_of(collection.connection, table)[1:])
                        register.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")
                        _put(collection, register, table, collection.execute(f"SELECT * FROM {table}"))
            collection.execute("DELETE FROM unsaved_rows")
    except OSError as error:
        raise CollectionError(
            f"Your work is recorded, but its backup, {path}, cannot be written: {error.strerror}. "
            "Put that right, and the next change brings it up to date."
        ) from error


def is_behind_register(collection: "Collection") -> bool:
    """Tell whether numbers have been given out that this database, being new or an old copy, lacks."""
    path = collection.folder / REGISTER_FILE
    if path.is_file():
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as register:
            highest = [
                f"SELECT coalesce(max(id), 0) FROM {table}"
                for table in ("pages", "impressions", "kept_captures")
            ]
            return any(
                register.execute(ask).fetchone()[0] > collection.execute(ask).fetchone()[0] for ask in highest
            )
    return False


def restore_rows(collection: "Collection") -> set[str]:
    """Enter the rows that only the register has. Return the tables that could be read whole in it."""
    path, whole = collection.folder / REGISTER_FILE, set()
    was_empty = not collection.execute("SELECT 1 FROM books UNION ALL SELECT 1 FROM kept_captures").fetchone()
    for table in REGISTERED if path.is_file() else ():
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as register:
            columns = [
                name
                for name in columns_of(register, table)
                if name in columns_of(collection.connection, table)
            ]
            names, values = ", ".join(columns), ", ".join("?" * len(columns))
            # The register's paths go with the register's place for uploads.
            conflict = "REPLACE" if table == "uploads_folder" and was_empty else "IGNORE"
            for row in register.execute(f"SELECT {names} FROM {table}"):
                with suppress(sqlite3.IntegrityError):
                    collection.execute(f"INSERT OR {conflict} INTO {table} ({names}) VALUES ({values})", row)
            whole.add(table)
    return whole


def _save_changes(collection: "Collection", path: Path) -> bool:
    """Tell whether the register took them."""
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path)) as register, register:
            for table in REGISTERED:
                changed = collection.execute("SELECT DISTINCT id FROM unsaved_rows WHERE name = ?", (table,))
                among = (
                    "WHERE id IN (SELECT value FROM json_each(?))",
                    (json.dumps([row[0] for row in changed]),),
                )
                register.execute(f"DELETE FROM {table} {among[0]}", among[1])
                _put(
                    collection,
                    register,
                    table,
                    collection.execute(f"SELECT * FROM {table} {among[0]}", among[1]),
                )
    except sqlite3.DatabaseError:
        return False
    return True


def _put(
    collection: "Collection", register: sqlite3.Connection, table: str, rows: Iterable[sqlite3.Row]
) -> None:
    columns = columns_of(collection.connection, table)
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    register.executemany(insert, map(tuple, rows))


def columns_of(connection: sqlite3.Connection, table: str) -> list[str]:
    return [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
