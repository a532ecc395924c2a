"""Know a file by its content, and write one without harming what is there."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from oakgall.errors import InputError

TEMPORARY_NAME = re.compile(r"[0-9a-f]{32}\.(part|npz)(-wal|-shm|-journal)?")  # with SQLite's own files
ABANDONED_AFTER_S = 3600  # a temporary file so old belongs to a run that was killed


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def present_digest(file: Path) -> str:
    """Return a file's SHA-256, which is worked out again only if the file has been touched."""
    status = file.stat()
    return _digest_at(file, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=4096)
def _digest_at(file: Path, *stamp: int) -> str:
    return sha256_of(file)


def file_stamp(path: Path) -> tuple[int, int]:
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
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
