"""Read the rows of a damaged database, going round the parts that are lost."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import is_damage

PAGE_COUNT = slice(28, 32)  # of the header. Where it is 0, SQLite goes by the file's size
LAST_KEY = 2**62


@contextmanager
def open_damaged(path: Path, empty: Path) -> Iterator[Connection]:
    """Open a file that may be changed. If its first page is lost, that of an empty collection stands in.

    That page only says where the schema is, which is the same in every collection of one format.
    """
    if not _has_schema(path):
        with closing(sqlite3.connect(empty)) as connection:
            (page_size,) = connection.execute("PRAGMA page_size").fetchone()
        first = bytearray(empty.read_bytes()[:page_size])
        first[PAGE_COUNT] = bytes(4)
        with path.open("r+b") as file:
            file.write(first)
    with closing(_tolerant(path)) as connection:
        yield connection


class Rows:
    """The rows of a table that can be read. Afterwards `is_whole` tells whether those were all."""

    def __init__(self, connection: Connection, table: str, columns: list[str], key: str) -> None:
        self._connection, self._table, self._key = connection, table, key
        self._columns = ", ".join(columns)
        self.is_whole = True

    def __iter__(self) -> Iterator[tuple[object, ...]]:
        select = f"SELECT {self._key}, {self._columns} FROM {self._table} NOT INDEXED WHERE {self._key}"
        self.is_whole = self._is_there(select)
        start, stride = 0 if self.is_whole else LAST_KEY, 1
        while start < LAST_KEY:
            try:
                for key, *row in self._connection.execute(f"{select} >= ? ORDER BY 1", (start,)):
                    if isinstance(key, int) and key >= start:
                        start, stride = key, 1
                        yield tuple(row)
                return
            except (sqlite3.DatabaseError, MemoryError) as error:
                _raise_unless_damage(error)
                self.is_whole = False
            # Python reads a row ahead, so the last before the damage has to be asked for by itself.
            for key in range(start, start + 2):
                with suppress(sqlite3.DatabaseError, MemoryError):
                    yield from (row[1:] for row in self._connection.execute(f"{select} = ? LIMIT 1", (key,)))
            start, stride = start + 1 + stride // 256, stride + 1 + stride // 256  # one by one, then in leaps

    def _is_there(self, select: str) -> bool:
        try:
            self._connection.execute(f"{select} = 0 LIMIT 0")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            _raise_unless_damage(error)
            return False
        return True


def _raise_unless_damage(error: Exception) -> None:
    """Damage has many names, but a busy file or a full disk is no reason to do without rows."""
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_LOCKED")):
        raise error


def _tolerant(path: Path) -> Connection:
    connection = sqlite3.connect(path, isolation_level=None)
    with suppress(sqlite3.DatabaseError):
        connection.execute("PRAGMA writable_schema = ON")  # which lets a file be shorter than it says
    return connection


def _has_schema(path: Path) -> bool:
    with closing(_tolerant(path)) as connection:
        try:
            return bool(connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            return False
