"""A collection: its folder, its connection and its locks."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from oakgall.collection.migrations import migrate
from oakgall.collection.uploads import follow_uploads, have_uploads_moved
from oakgall.errors import CollectionError, UsageError
from oakgall.paths import BACKUP_FILE, COLLECTION_FILE

# -- Open a collection's database, and change it in transactions.

BUSY_TIMEOUT_S = 60  # seconds to wait for another program's transaction, each of which is short
MIN_FREE_BYTES = 1_000_000  # bytes free, under which a disk is full whatever SQLite calls the failure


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
        with closing(
            sqlite3.connect(folder / COLLECTION_FILE, BUSY_TIMEOUT_S, isolation_level=None)
        ) as connection:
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
    if name == "SQLITE_FULL" or (folder.exists() and shutil.disk_usage(folder).free < MIN_FREE_BYTES):
        return f"The disk that holds {folder} is full. {advice}"
    if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
        return (
            f"The disk that holds {folder} takes no more: it is over a quota or a limit, or failing. {advice}"
        )
    return (
        f"The collection in {folder} cannot be used: {error}. Check its disk, and your right to write there."
    )


# -- One long job changes a collection at a time. Reading needs no lock.
# A job that is still reading pages lets boxes be changed, and matches their pictures with its own. Only
# while it matches must the pictures stay as they are. The system lets go of both locks if the program is
# killed.

JOB_LOCK, PICTURES_LOCK = "job.lock", "pictures.lock"
PICTURES_LOCK_TIMEOUT_S = 5  # seconds, which is enough for another box to be matched


@contextmanager
def sole_job(folder: Path) -> Iterator[Callable[[], object]]:
    """Hold the collection. Call what this gives before matching: it holds the pictures from then on."""
    # The pictures are let go last, so that no box is left to a job that has done its matching.
    with ExitStack() as pictures, ExitStack() as job:
        if not _take(job, folder / JOB_LOCK, 0):
            raise CollectionError(f"Another oakgall is adding to {folder}. Try again when it has finished.")
        yield lambda: _take(pictures, folder / PICTURES_LOCK, -1)


@contextmanager
def changing_boxes(folder: Path) -> Iterator[bool]:
    """Hold the pictures. Tell whether the caller is to match them, since no job is running that will."""
    with ExitStack() as held:
        if not _take(held, folder / PICTURES_LOCK, PICTURES_LOCK_TIMEOUT_S):
            raise CollectionError("New ornaments are being matched. Change the box when that has finished.")
        yield _take(held, folder / JOB_LOCK, 0)


def _take(held: ExitStack, path: Path, patience: float) -> bool:
    try:
        held.enter_context(FileLock(path, timeout=patience))
    except Timeout:
        return False
    return True
