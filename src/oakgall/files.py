"""Know a file by its content, and write one without harming what is there."""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from oakgall.archives import archive_of, member, read_member
from oakgall.errors import InputError

TEMPORARY_NAME = re.compile(r"[0-9a-f]{32}\.(part|npz)(-wal|-shm|-journal)?")  # with SQLite's own files
ABANDONED_AFTER_S = 3600  # a temporary file so old belongs to a run that was killed


def open_file(path: Path) -> BinaryIO:
    """Open a file to be read, be it on a disk or in an archive."""
    return io.BytesIO(read_member(path, archive)) if (archive := archive_of(path)) else path.open("rb")


def read_file(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read()


def size_of(path: Path) -> int:
    return member(path, archive).file_size if (archive := archive_of(path)) else path.stat().st_size


def is_present(path: Path) -> bool:
    """Say whether there is such a file, on a disk or in an archive. It never raises an error."""
    try:
        return bool(member(path, archive)) if (archive := archive_of(path)) else path.is_file()
    except OSError:
        return False


def status_of(path: Path) -> os.stat_result:
    """Return what the disk knows of a file, or of its archive."""
    return (archive_of(path) or path).stat()


def sha256_of(file: Path) -> str:
    with open_file(file) as content:
        return hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]


def present_digest(file: Path) -> str:
    """Return a file's SHA-256, which is worked out again only if the file has been touched."""
    status = status_of(file)
    return _digest_at(file, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=4096)
def _digest_at(file: Path, *stamp: int) -> str:
    return sha256_of(file)


def file_stamp(path: Path) -> tuple[int, int]:
    try:
        return status_of(path).st_mtime_ns, size_of(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened: {error.strerror}. If it has moved, add it from its new place."
        ) from error


@contextmanager
def temporary_file(folder: Path) -> Iterator[Path]:
    """Give a new name in a folder. Whatever still has it at the end is deleted."""
    path = folder / f"{os.urandom(16).hex()}.part"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the place of `path` only once it is whole."""
    with temporary_file(path.parent) as draft:
        yield draft
        draft.replace(path)
