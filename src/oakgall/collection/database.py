"""A collection: its folder, its connection and its locks.

One long job changes a collection at a time, and reading needs no lock. A job that is still reading pages lets
boxes be changed, and matches their pictures with its own. Only while it matches must the pictures stay as
they are. The system lets go of both locks if the program is killed.
"""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from oakgall.collection.migrations import migrate
from oakgall.collection.uploads import follow_uploads, have_uploads_moved
from oakgall.errors import CollectionError, OakgallError, UsageError
from oakgall.paths import BACKUP_FILE, COLLECTION_FILE, Location

BUSY_TIMEOUT_S = 60  # to wait for another program's transaction, each of which is short
PICTURES_LOCK_TIMEOUT_S = 5  # which is enough for another box to be matched
MIN_FREE_BYTES = 1_000_000  # under which a disk is full whatever SQLite calls the failure
JOB_LOCK, PICTURES_LOCK = "job.lock", "pictures.lock"


class Collection:
    """The collection in a folder. Its database can be used inside `open`, `reading` or `changing`."""

    def __init__(self, folder: Location, connection: sqlite3.Connection | None = None) -> None:
        """A `connection` is for a database that stands in for the folder's own, as when it is rebuilt."""
        self.folder = Path(folder)
        self._connection = connection

    @property
    def exists(self) -> bool:
        return (self.folder / COLLECTION_FILE).is_file()

    @property
    def connection(self) -> sqlite3.Connection:
        assert self._connection, "the collection is not open"
        return self._connection

    def execute(self, statement: str, values: Any = ()) -> sqlite3.Cursor:
        return self.connection.execute(statement, values)

    def executemany(self, statement: str, rows: Iterable[Any]) -> sqlite3.Cursor:
        return self.connection.executemany(statement, rows)

    @contextmanager
    def open(self, *, create: bool = False) -> Iterator[Self]:
        """Connect to the database, brought up to the current format."""
        if not (create or self.exists):
            raise self._missing()
        path = self.folder / COLLECTION_FILE
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, BUSY_TIMEOUT_S, isolation_level=None)) as self._connection:
                migrate(self.connection, path)
                self.connection.row_factory = sqlite3.Row
                self.execute("PRAGMA foreign_keys = ON")
                # With a write-ahead log this stays sound through a power cut, and waits far less.
                self.execute("PRAGMA synchronous = NORMAL")
                if have_uploads_moved(self):
                    with self.transaction():
                        follow_uploads(self)
                yield self
        except OverflowError as error:
            raise UsageError("That number is far larger than any in the collection.") from error
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise CollectionError(_explained(error, self.folder)) from error

    @contextmanager
    def reading(self) -> Iterator[Self]:
        """Open it for one snapshot."""
        with self.open(), self.snapshot():
            yield self

    @contextmanager
    def changing(self) -> Iterator[Self]:
        """Open it for one transaction."""
        with self.open(), self.transaction():
            yield self

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the changes made inside, or none."""
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one state of the collection, whatever is added to it meanwhile."""
        self.execute("BEGIN")
        with self.connection:
            yield

    @contextmanager
    def sole_job(self) -> Iterator[Callable[[], object]]:
        """Hold the collection. Call what this gives before matching: it holds the pictures from then on."""
        # The pictures are let go last, so that no box is left to a job that has done its matching.
        with ExitStack() as pictures, ExitStack() as job:
            if not _take(job, self.folder / JOB_LOCK, 0):
                raise CollectionError(
                    f"Another oakgall is adding to {self.folder}. Try again when it has finished."
                )
            yield lambda: _take(pictures, self.folder / PICTURES_LOCK, -1)

    @contextmanager
    def changing_boxes(self) -> Iterator[bool]:
        """Hold the pictures. Tell whether the caller is to match them, since no job is running that will."""
        with ExitStack() as held:
            if not _take(held, self.folder / PICTURES_LOCK, PICTURES_LOCK_TIMEOUT_S):
                raise CollectionError(
                    "New ornaments are being matched. Change the box when that has finished."
                )
            yield _take(held, self.folder / JOB_LOCK, 0)

    def _missing(self) -> OakgallError:
        if (self.folder / BACKUP_FILE).is_file():
            return CollectionError(
                f"The database in {self.folder} is gone, but its decisions are safe. Add the books again, in "
                "the same order, and check the collection to restore them."
            )
        return UsageError(
            f"There is no collection in {self.folder}. Add some books to make one, or name another folder."
        )


def is_damage(error: BaseException | None) -> bool:
    """Tell a file that is damaged from one that is busy, or on a full disk."""
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "unsupported file format" in str(error)


def _explained(error: sqlite3.DatabaseError, folder: Path) -> str:
    """SQLite says "full" only of a plain write. A quota, or no room for its log, gives vaguer errors."""
    if is_damage(error):
        return f"The database in {folder} is damaged ({error}). To save it, check and rebuild it."
    name = getattr(error, "sqlite_errorname", "")
    if not name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
        return f"The collection in {folder} cannot be used: {error}."
    advice = "What is done is kept: make room, and try again to carry on."
    if name == "SQLITE_FULL" or (folder.exists() and shutil.disk_usage(folder).free < MIN_FREE_BYTES):
        return f"The disk that holds {folder} is full. {advice}"
    if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
        return (
            f"The disk that holds {folder} takes no more: it is over a quota or a limit, or failing. {advice}"
        )
    return (
        f"The collection in {folder} cannot be used: {error}. Check its disk, and your right to write there."
    )


def _take(held: ExitStack, path: Path, timeout: float) -> bool:
    from filelock import FileLock, Timeout  # slow to import, and readers take no lock

    try:
        held.enter_context(FileLock(path, timeout=timeout))
    except Timeout:
        return False
    return True
