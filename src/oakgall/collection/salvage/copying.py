"""Fill an empty database from a damaged one, under the same numbers, and tie up the loose ends."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import PurePath
from sqlite3 import Connection

from oakgall.collection.books import create_book, drop_empty_books
from oakgall.collection.decisions import append_decision, find_decision
from oakgall.collection.salvage.reading import Rows
from oakgall.collection.soundness import garbled, tables_of
from oakgall.records.decisions import Action, Decision, Subject

LOG = ("decisions", "subjects")


def copy_tables(damaged: Connection, fresh: Connection) -> set[str]:
    """Copy all but the decisions. Return the tables of which rows were lost."""
    tables = [name for name in tables_of(fresh) if name not in LOG]
    lost = {table for table in tables if not _copy(damaged, fresh, table)}
    with suppress(sqlite3.DatabaseError):
        for table, highest in damaged.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
            _never_again(fresh, table, highest)
    return lost


def read_damaged_log(damaged: Connection, fresh: Connection) -> Iterator[Decision]:
    """Yield the decisions that can be read. Some may lack subjects."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.row_factory = sqlite3.Row
        schema = "SELECT sql FROM sqlite_master WHERE type != 'trigger' AND name NOT LIKE 'sqlite%'"
        for (statement,) in fresh.execute(schema):
            scratch.execute(statement)
        for table in LOG:
            _copy(damaged, scratch, table)
        for (number,) in scratch.execute("SELECT id FROM decisions ORDER BY id").fetchall():
            with suppress(ValueError, TypeError, KeyError):
                if decision := find_decision(scratch, number):
                    yield decision


def tie_up(fresh: Connection, lost: set[str]) -> None:
    """Leave no row that names a lost one, and put what has to be worked out again in line for that."""
    unnamed = """SELECT book, source FROM pages WHERE book NOT IN (SELECT id FROM books)
        UNION SELECT volume, source FROM pages WHERE volume NOT IN (SELECT id FROM books)"""
    for book, source in dict(fresh.execute(unnamed).fetchall()).items():
        stand_in = create_book(fresh, PurePath(source).parent.name, str(PurePath(source).parent))
        fresh.execute("UPDATE OR IGNORE books SET id = ? WHERE id = ?", (book, stand_in))
    fresh.execute("UPDATE impressions SET page = NULL WHERE page NOT IN (SELECT id FROM pages)")
    if "impressions" in lost:
        fresh.execute("UPDATE pages SET analysed_by = NULL")  # nobody knows which of them they were on
    for table, column in (("pictures", "impression"), ("verdicts", "a"), ("verdicts", "b")):
        fresh.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT id FROM impressions WHERE page)")
    if lost & {"verdicts", "unmatched_pictures"}:
        fresh.execute("DELETE FROM verdicts")
        fresh.execute("INSERT OR IGNORE INTO unmatched_pictures SELECT id FROM pictures")
    while orphans := fresh.execute("PRAGMA foreign_key_check").fetchall():
        for table, row, *_ in orphans:
            fresh.execute(f"DELETE FROM {table} WHERE rowid = ?", (row,))
    drop_empty_books(fresh)


def enter_log(fresh: Connection, log: Iterable[Decision], lost: set[str]) -> None:
    """Enter, under their own numbers, the decisions whose pages and impressions are all still here."""
    # With no number left to go by, starting from 1 lets the same `add` give the same numbers again.
    is_numbered = fresh.execute("SELECT 1 FROM sqlite_sequence WHERE name = 'impressions'").fetchone()
    for one in log:
        if is_numbered:
            _never_again(fresh, "decisions", one.number)
            _never_again(
                fresh, "impressions", max((each.impression or 0 for each in one.subjects), default=0)
            )
        fits = all(_is_here(fresh, subject) for subject in one.subjects)
        if fits and (one.action is not Action.UNDO or find_decision(fresh, one.value)):
            with suppress(sqlite3.IntegrityError):  # the number is that of an earlier database
                append_decision(fresh, one)
    if is_numbered and "impressions" in lost:
        # Their numbers may have been cited, and now resolve to "withdrawn".
        fresh.execute(
            """WITH RECURSIVE given (id) AS (
                SELECT 1 UNION ALL SELECT given.id + 1 FROM given
                WHERE given.id < (SELECT seq FROM sqlite_sequence WHERE name = 'impressions')
            ) INSERT OR IGNORE INTO impressions (id, x, y, width, height, kind, block)
            SELECT id, 0, 0, 0, 0, '', id FROM given"""
        )


def _is_here(fresh: Connection, subject: Subject) -> bool:
    page = "SELECT 1 FROM pages WHERE id = ? AND digest IN (?, '')"
    impression = "SELECT 1 FROM impressions WHERE id = ? AND (page IS NULL OR page = ?)"
    return bool(
        (subject.page is None or fresh.execute(page, (subject.page, subject.place.digest)).fetchone())
        and (
            not subject.impression or fresh.execute(impression, (subject.impression, subject.page)).fetchone()
        )
    )


def _never_again(fresh: Connection, table: str, number: int) -> None:
    raised = fresh.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (number, table))
    if not raised.rowcount:
        fresh.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, number))


def _copy(damaged: Connection, fresh: Connection, table: str) -> bool:
    columns = [row[1] for row in fresh.execute(f"PRAGMA table_info({table})")]
    (definition,) = fresh.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    rows = Rows(damaged, table, columns, columns[0] if "WITHOUT ROWID" in definition else "rowid")
    fresh.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    dropped = fresh.execute(f"DELETE FROM {table} WHERE {garbled(fresh, table)}").rowcount
    return rows.is_whole and not dropped
