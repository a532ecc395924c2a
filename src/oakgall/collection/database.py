"""A collection: its folder, its connection and its locks.

One long job changes a collection at a time, and reading needs no lock. A job that is still reading pages lets
boxes be changed, and matches their pictures with its own. Only while it matches must the pictures stay as
they are. The system lets go of both locks if the program is killed.
"""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from oakgall.collection.machines import sole_machine
from oakgall.collection.migrations import is_current, migrate
from oakgall.collection.register import save_register
from oakgall.collection.uploads import follow_uploads, have_uploads_moved
from oakgall.errors import CollectionError, OakgallError, UsageError, not_unicode
from oakgall.files import atomic_write, file_stamp, temporary_file
from oakgall.paths import BACKUP_FILE, CACHE, COLLECTION_FILE, REGISTER_FILE, Location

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

    @cached_property
    def is_read_only(self) -> bool:
        """Only trying tells, on Windows and on shares."""
        if not self.exists:
            return False
        try:
            with temporary_file(self.folder) as probe:
                probe.touch()
        except OSError:
            return True
        return not os.access(self.folder / COLLECTION_FILE, os.W_OK)

    @property
    def cache(self) -> Path:
        """Where caches are written: for a read-only collection, in the user's own cache."""
        if not self.is_read_only:
            return self.folder / CACHE
        from platformdirs import user_cache_path

        name = hashlib.sha256(os.fsencode(self.folder.resolve())).hexdigest()[:16]
        return user_cache_path("oakgall", appauthor=False) / "read-only" / name

    @property
    def caches(self) -> list[Path]:
        """Where they are read."""
        return list(dict.fromkeys([self.cache, self.folder / CACHE]))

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
        try:
            with self._open_read_only() if self.is_read_only else self._open_to_write():
                yield self
        except OverflowError as error:
            raise UsageError("That number is far larger than any in the collection.") from error
        except UnicodeEncodeError as error:
            raise not_unicode(error.object) from error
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
        self.check_writable()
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
        self.check_writable()
        # The pictures are let go last, so that no box is left to a job that has done its matching.
        with sole_machine(self.folder), ExitStack() as pictures, ExitStack() as job:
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

    @contextmanager
    def _open_to_write(self) -> Iterator[None]:
        path = self.folder / COLLECTION_FILE
        self.folder.mkdir(parents=True, exist_ok=True)
        with sole_machine(self.folder), self._connected(path):
            was_migrated = migrate(self.connection, path)
            self.execute("PRAGMA foreign_keys = ON")
            # With a write-ahead log this stays sound through a power cut, and waits far less.
            self.execute("PRAGMA synchronous = NORMAL")
            self._follow_uploads()
            if was_migrated:
                save_register(self)
            yield

    @contextmanager
    def _open_read_only(self) -> Iterator[None]:
        """Read it in place or, if it must first be brought up to date, in a copy."""
        path = (self.folder / COLLECTION_FILE).resolve()
        stamp, is_at_rest = file_stamp(path), not path.with_name(f"{path.name}-wal").exists()
        copy = self.cache / "{}-{}.sqlite".format(*stamp)
        # SQLite can make no log beside it, and needs none to read what nobody has open.
        with self._connected(_uri(path, "immutable=1" if is_at_rest else "mode=ro")):
            if is_current(self.connection, path) and not have_uploads_moved(self):
                yield
                if is_at_rest and file_stamp(path) != stamp:
                    raise CollectionError(
                        f"The collection in {self.folder} changed while it was read. Try again."
                    )
                return
            if not copy.exists():
                self._copy_up_to_date(copy)
        with self._connected(_uri(copy, "immutable=1")):
            yield

    def _copy_up_to_date(self, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        for earlier in copy.parent.glob("*.sqlite"):
            with suppress(OSError):
                earlier.unlink()
        with atomic_write(copy) as draft, (other := Collection(self.folder))._connected(draft):
            self.connection.backup(other.connection)
            migrate(other.connection, draft, keep_old=False)
            other._follow_uploads()

    @contextmanager
    def _connected(self, place: Path | str) -> Iterator[None]:
        connection = sqlite3.connect(place, BUSY_TIMEOUT_S, isolation_level=None, uri=isinstance(place, str))
        with closing(connection) as self._connection:
            connection.row_factory = sqlite3.Row
            yield

    def _follow_uploads(self) -> None:
        if have_uploads_moved(self):
            with self.transaction():
                follow_uploads(self)

    def check_writable(self) -> None:
        if self.is_read_only:
            raise CollectionError(
                f"The collection in {self.folder} is read-only. To change it, work on a copy."
            )

    def _missing(self) -> OakgallError:
        if (self.folder / REGISTER_FILE).is_file():
            return CollectionError(
                f"The database in {self.folder} is gone, but its numbers and decisions are safe. Check the "
                "collection to restore it."
            )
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


def _uri(path: Path, option: str) -> str:
    """`Path.as_uri` would make the server of a Windows share the address's host, which SQLite refuses."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(text)}?{option}"


def _take(held: ExitStack, path: Path, timeout: float) -> bool:
    from filelock import FileLock, Timeout  # slow to import, and readers take no lock

    try:
        held.enter_context(FileLock(path, timeout=timeout))
    except Timeout:
        return False
    return True
