"""Make a sound database of what can still be read in a damaged one."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePath
from sqlite3 import Connection

from oakgall.collection import Collection
from oakgall.collection.backup import add_to_backup, read_backup
from oakgall.collection.books import claim_name
from oakgall.collection.database import is_damage
from oakgall.collection.decisions import (
    Action,
    Decision,
    Subject,
    append_decision,
    find_decision,
    has_its_subjects,
)
from oakgall.collection.migrations import migrate
from oakgall.collection.register import columns_of, restore_rows
from oakgall.collection.soundness import garbled, tables_of
from oakgall.collection.subjects import as_it_stands
from oakgall.errors import CollectionError
from oakgall.paths import BACKUP_FILE, COLLECTION_FILE

# -- Put a rebuilt database in the place of a damaged one, which is kept.

_COMPANIONS = ("-wal", "-shm")  # SQLite's own files beside a database


@dataclass(frozen=True, slots=True)
class Rebuilt:
    damaged: Path  # the folder in which the old file is kept
    lost: tuple[str, ...]  # the tables of which not every row could be read


def rebuild_database(folder: Path) -> Rebuilt:
    """No connection may be open. Until the last step, which is one rename, the damaged file stays."""
    path, partial = folder / COLLECTION_FILE, folder / "rebuilding.part"
    if shutil.disk_usage(folder).free < 2 * path.stat().st_size:
        raise CollectionError(f"Rebuilding {path} takes twice its size in free space. Make room on its disk.")
    kept = _keep(path)
    _delete(partial, "", *_COMPANIONS)
    with closing(sqlite3.connect(partial, isolation_level=None)) as connection:
        migrate(connection, partial)
    with (
        open_damaged(path, partial) as damaged,
        closing(sqlite3.connect(partial, isolation_level=None)) as connection,
    ):
        connection.row_factory = sqlite3.Row
        fresh = Collection(folder, connection)
        with fresh.transaction():
            lost = copy_tables(damaged, fresh)
            behind = {name for (name,) in fresh.execute("SELECT DISTINCT name FROM unsaved_rows")}
            lost -= restore_rows(fresh) - behind
            tie_up(fresh, lost)
            enter_log(fresh, _whole_log(damaged, fresh), lost)
    _delete(path, *_COMPANIONS)
    partial.replace(path)
    return Rebuilt(kept, tuple(sorted(lost)))


def _whole_log(damaged: Connection, fresh: Collection) -> list[Decision]:
    """Return the decisions of the database and of the backup. What the backup lacks is put into it first."""
    held = read_backup(fresh.folder).decisions
    ours = {}
    for decision in filter(has_its_subjects, read_damaged_log(damaged, fresh)):
        was = held.get(decision.key, decision)
        # The backup is believed on what was said, and the database on what has since become of its pages.
        if len(decision.subjects) == len(was.subjects):
            said = replace(was, subjects=decision.subjects, number=decision.number, undone=False)
            ours[decision.key] = as_it_stands(fresh, said)
    add_to_backup(fresh.folder, (entry for key, entry in ours.items() if key not in held))
    # Those of this database go first, so that none loses its number to one of an earlier database.
    return [*ours.values(), *(entry for key, entry in held.items() if key not in ours)]


def _keep(path: Path) -> Path:
    places = (path.parent / BACKUP_FILE.parent / f"damaged-{number}" for number in count(1))
    kept = next(place for place in places if not place.exists())
    kept.mkdir(parents=True)
    for file in (path, path.with_name(f"{path.name}-wal")):
        if file.exists():
            shutil.copy2(file, kept)
    return kept


def _delete(database: Path, *endings: str) -> None:
    for ending in endings:
        database.with_name(database.name + ending).unlink(missing_ok=True)


# -- Read the rows of a damaged database, going round the parts that are lost.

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


# -- Fill an empty database from a damaged one, under the same numbers, and tie up the loose ends.

LOG = ("decisions", "subjects")


def copy_tables(damaged: Connection, fresh: Collection) -> set[str]:
    """Copy all but the decisions. Return the tables of which rows were lost."""
    tables = [name for name in tables_of(fresh) if name not in LOG]
    lost = {table for table in tables if table != "unsaved_rows" and not _copy(damaged, fresh, table)}
    fresh.execute("DELETE FROM unsaved_rows")  # which the copying has filled
    _copy(damaged, fresh, "unsaved_rows")
    with suppress(sqlite3.DatabaseError):
        for table, highest in damaged.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            _never_again(fresh, table, highest)
    return lost


def read_damaged_log(damaged: Connection, fresh: Collection) -> Iterator[Decision]:
    """Yield the decisions that can be read. Some may lack subjects."""
    with closing(sqlite3.connect("")) as connection:
        connection.row_factory = sqlite3.Row
        scratch = Collection(fresh.folder, connection)
        schema = "SELECT sql FROM sqlite_master WHERE type != 'trigger' AND name NOT LIKE 'sqlite%'"
        for (statement,) in fresh.execute(schema):
            scratch.execute(statement)
        for table in LOG:
            _copy(damaged, scratch, table)
        for (number,) in scratch.execute("SELECT id FROM decisions ORDER BY id").fetchall():
            with suppress(ValueError, TypeError, KeyError):
                if decision := find_decision(scratch, number):
                    yield decision


def tie_up(fresh: Collection, lost: set[str]) -> None:
    """Leave no row that names a lost one, and put what has to be worked out again in line for that."""
    unnamed = """SELECT book, source FROM pages WHERE book AND book NOT IN (SELECT id FROM books)
        UNION SELECT volume, source FROM pages WHERE volume NOT IN (SELECT id FROM books)"""
    for book, source in dict(fresh.execute(unnamed).fetchall()).items():
        stand_in = claim_name(fresh, PurePath(source).parent.name, str(PurePath(source).parent))
        fresh.execute("UPDATE OR IGNORE books SET id = ? WHERE id = ?", (book, stand_in))
    fresh.execute("UPDATE impressions SET page = NULL WHERE page NOT IN (SELECT id FROM pages)")
    if "impressions" in lost:
        fresh.execute("UPDATE pages SET analysed_by = NULL")  # nobody knows which of them they were on
    for table, column in (("pictures", "impression"), ("verdicts", "a"), ("verdicts", "b")):
        fresh.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT id FROM impressions WHERE page)")
    if lost & {"verdicts", "unmatched_pictures"}:
        fresh.execute("DELETE FROM verdicts")
        fresh.execute("INSERT OR IGNORE INTO unmatched_pictures SELECT id FROM pictures")
    fresh.execute("DELETE FROM page_hashes WHERE page NOT IN (SELECT id FROM pages)")  # it has no rowid
    while orphans := fresh.execute("PRAGMA foreign_key_check").fetchall():
        for table, row, *_ in orphans:
            fresh.execute(f"DELETE FROM {table} WHERE rowid = ?", (row,))


def enter_log(fresh: Collection, log: Iterable[Decision], lost: set[str]) -> None:
    """Enter, under their own numbers, the decisions whose pages and impressions are all still here."""
    # With no number left to go by, starting from 1 lets the same `add` give the same numbers again.
    is_numbered = fresh.execute("SELECT 1 FROM sqlite_sequence WHERE name = 'impressions'").fetchone()
    for decision in log:
        if is_numbered:
            _never_again(fresh, "decisions", decision.number)
            _never_again(
                fresh,
                "impressions",
                max((subject.impression or 0 for subject in decision.subjects), default=0),
            )
        fits = not find_decision(fresh, decision.key) and all(
            _is_here(fresh, subject) for subject in decision.subjects
        )
        if fits and (decision.action is not Action.UNDO or find_decision(fresh, decision.value)):
            with suppress(sqlite3.IntegrityError):  # the number is that of an earlier database
                append_decision(fresh, decision)
    if is_numbered and "impressions" in lost:
        # Their numbers may have been cited, and now resolve to "withdrawn".
        fresh.execute(
            """WITH RECURSIVE given (id) AS (
                SELECT 1 UNION ALL SELECT given.id + 1 FROM given
                WHERE given.id < (SELECT seq FROM sqlite_sequence WHERE name = 'impressions')
            ) INSERT OR IGNORE INTO impressions (id, x, y, width, height, kind, block)
            SELECT id, 0, 0, 0, 0, '', id FROM given"""
        )


def _is_here(fresh: Collection, subject: Subject) -> bool:
    asked = (
        (subject.page, "pages WHERE id = ? AND digest IN (?, '')", subject.place.digest),
        (subject.impression, "impressions WHERE id = ? AND (page IS NULL OR page = ?)", subject.page),
        (subject.book, "books WHERE id = ? AND ?", True),
        (subject.leaf, "kept_captures WHERE id = ? AND ?", True),
    )
    return all(
        number is None or fresh.execute(f"SELECT 1 FROM {rows}", (number, value)).fetchone()
        for number, rows, value in asked
    )


def _never_again(fresh: Collection, table: str, number: int) -> None:
    raised = fresh.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (number, table))
    if not raised.rowcount:
        fresh.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, number))


def _copy(damaged: Connection, fresh: Collection, table: str) -> bool:
    columns = columns_of(fresh.connection, table)
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):  # it may be of an older format, with fewer
        columns = [column for column in columns if column in columns_of(damaged, table)] or columns
    (definition,) = fresh.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    values = ", ".join("?" * len(columns))
    rows = Rows(damaged, table, columns, columns[0] if "WITHOUT ROWID" in definition else "rowid")
    fresh.executemany(f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({values})", rows)
    dropped = fresh.execute(f"DELETE FROM {table} WHERE {garbled(fresh, table)}").rowcount
    return rows.is_whole and not dropped
