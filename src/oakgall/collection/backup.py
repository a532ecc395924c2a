"""A second copy of the decisions, outside the database. It is only ever added to.

Its last line says how far it has come, so nothing in the database can be wrong about that, and a fresh
database adds its decisions after those of a lost one.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.database import transaction
from oakgall.collection.decision_lines import DecisionFile, as_line, key_on, read_decision_file
from oakgall.collection.decisions import find_decision, last_number, read_log
from oakgall.collection.subjects import as_it_stands
from oakgall.errors import CollectionError
from oakgall.records.checks import BACKUP_FILE
from oakgall.records.decisions import Decision

TAIL = 4096  # bytes that are searched first for the last line. A decision takes about 500


def back_up_latest(connection: Connection, folder: Path) -> None:
    """Add the decisions that follow the backup's last, at a cost that does not grow with the log."""
    with transaction(connection):  # which lets one writer at a time at the file too
        key = key_on(_last_line(folder / BACKUP_FILE))
        if key and (last := find_decision(connection, key)):
            add_to_backup(
                folder, (as_it_stands(connection, one) for one in read_log(connection, last.number))
            )
        else:
            add_to_backup(folder, _lacking(connection, read_backup(folder)))


def back_up_all(connection: Connection, folder: Path, held: DecisionFile) -> list[Decision]:
    """Add and return what the backup lacks, or holds as it was before a page was replaced or removed."""
    if lacking := _lacking(connection, held):
        with transaction(connection):
            add_to_backup(folder, lacking)
    return lacking


def back_up_changed_pages(connection: Connection, folder: Path) -> None:
    """Call this when pages are replaced or removed: the backup finds a decision's page by its content."""
    if last_number(connection):
        back_up_all(connection, folder, read_backup(folder))


def read_backup(folder: Path) -> DecisionFile:
    path = folder / BACKUP_FILE
    return read_decision_file(path) if path.is_file() else DecisionFile({}, ())


def add_to_backup(folder: Path, decisions: Iterable[Decision]) -> None:
    path = folder / BACKUP_FILE
    if not (lines := b"".join(map(as_line, decisions))):
        return
    try:
        path.parent.mkdir(exist_ok=True)
        is_torn = _last_line(path)[-1:] not in (b"", b"\n")  # by a kill or a full disk
        with path.open("ab") as file:
            file.write(b"\n" + lines if is_torn else lines)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise CollectionError(
            f"Your decisions are recorded, but their backup, {path}, cannot be written: {error.strerror}. "
            "Put that right, and the next decision brings it up to date."
        ) from error


def _lacking(connection: Connection, held: DecisionFile) -> list[Decision]:
    log = (replace(as_it_stands(connection, one), undone=False) for one in read_log(connection))
    return [one for one in log if held.decisions.get(one.key) != one]


def _last_line(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        size, reach = file.seek(0, os.SEEK_END), TAIL
        while True:
            file.seek(max(0, size - reach))
            tail = file.read()
            if (start := tail.rfind(b"\n", 0, -1) + 1) or reach >= size:
                return tail[start:]
            reach *= 8
