"""Open a collection's database, and change it in transactions."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from oakgall.collection.migrations import migrate
from oakgall.collection.uploads import follow_uploads, have_uploads_moved
from oakgall.errors import CollectionError, UsageError
from oakgall.records.books import COLLECTION_FILE
from oakgall.records.checks import BACKUP_FILE

PATIENCE = 60  # seconds to wait for another program's transaction, each of which is short
NO_ROOM = 1_000_000  # bytes free, under which a disk is full whatever SQLite calls the failure


def exists(folder: Path) -> bool:
    return (folder / COLLECTION_FILE).is_file()


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the collection in this folder, brought up to the current format."""
    if not create and not exists(folder) and (folder / BACKUP_FILE).is_file():
        raise CollectionError(
            f"The database in {folder} is gone, but its decisions are safe. Add the books again, in the "
            "same order, and run `oakgall check` to restore them."
        )
    if not create and not exists(folder):
        raise UsageError(
            f"There is no collection in {folder}. Make one with `oakgall add`, or name another with -c."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / COLLECTION_FILE, PATIENCE, isolation_level=None)) as connection:
            migrate(connection, folder / COLLECTION_FILE)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            # With a write-ahead log this stays sound through a power cut, and waits for the disk far less.
            connection.execute("PRAGMA synchronous = NORMAL")
            if have_uploads_moved(connection, folder):
                with transaction(connection):
                    follow_uploads(connection, folder)
            yield connection
    except OverflowError as error:
        raise UsageError("That number is far larger than any in the collection.") from error
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        raise CollectionError(_explained(error, folder)) from error


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Keep all of the changes made inside, or none."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


@contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """Read one state of the collection, whatever is added to it meanwhile."""
    connection.execute("BEGIN")
    with connection:
        yield


def is_damage(error: BaseException | None) -> bool:
    """Tell a file that is damaged from one that is busy, or on a full disk."""
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "unsupported file format" in str(error)


def _explained(error: sqlite3.DatabaseError, folder: Path) -> str:
    """SQLite says "full" only of a plain write. A quota, or no room for its log, gives vaguer errors."""
    if is_damage(error):
        return f"The database in {folder} is damaged ({error}). Run `oakgall check --rebuild` to save it."
    name = getattr(error, "sqlite_errorname", "")
    if not name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
        return f"The collection in {folder} cannot be used: {error}."
    advice = "What is done is kept: make room, and run the command again to carry on."
    if name == "SQLITE_FULL" or (folder.exists() and shutil.disk_usage(folder).free < NO_ROOM):
        return f"The disk that holds {folder} is full. {advice}"
    if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
        return (
            f"The disk that holds {folder} takes no more: it is over a quota or a limit, or failing. {advice}"
        )
    return (
        f"The collection in {folder} cannot be used: {error}. Check its disk, and your right to write there."
    )
