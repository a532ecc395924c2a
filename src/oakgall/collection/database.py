"""Open a collection's database, and change it in transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from oakgall.collection.migrations import migrate
from oakgall.errors import CollectionError, UsageError
from oakgall.records.books import COLLECTION_FILE

PATIENCE = 60  # seconds to wait for another program's transaction, each of which is short


def exists(folder: Path) -> bool:
    return (folder / COLLECTION_FILE).is_file()


@contextmanager
def connect(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the collection in this folder, brought up to the current format."""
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
            yield connection
    except OverflowError as error:
        raise UsageError("That number is far larger than any in the collection.") from error
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        raise CollectionError(f"The collection in {folder} cannot be used: {error}.") from error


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
