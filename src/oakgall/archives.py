"""Files within ZIP and CBZ archives, read in place. The path of one goes on from its archive's."""

import errno
import io
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

ARCHIVE_SUFFIXES = (".zip", ".cbz")
MAX_MEMBERS = 100_000
MAX_MEMBER_BYTES = 2_000_000_000  # unpacked, since each is read into memory
MAX_ARCHIVE_BYTES = 200_000_000_000  # unpacked


class _Reopening(io.RawIOBase):
    """Holds no handle between reads: Windows cannot move an open file."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._place = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(0, offset + (0, self._place, self._size)[whence])
        return self._place

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as file:
            file.seek(self._place)
            count = file.readinto(buffer)
        self._place += count
        return count


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVE_SUFFIXES and os.path.isfile(path)  # noqa: PTH113 (never raises)


def archive_of(path: Path) -> Path | None:
    """Return the archive within which a path lies, if any."""
    if not any(suffix in str(path).lower() for suffix in ARCHIVE_SUFFIXES):
        return None
    return next(filter(is_archive, path.parents), None)


def members(archive: Path) -> dict[Path, "ZipInfo"]:
    """Return the files in an archive. Like the rest, it raises an OSError, as a file on a bad disk would."""
    return _opened(archive, _stamp(archive))[1]


def member(path: Path, archive: Path) -> "ZipInfo":
    if path not in (held := members(archive)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    return held[path]


def read_member(path: Path, archive: Path) -> bytes:
    return _unpacked(path, archive, _stamp(archive))


def _stamp(archive: Path) -> tuple[int, int, int]:
    status = archive.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=4)
def _opened(archive: Path, stamp: tuple[int, int, int]) -> tuple["ZipFile", dict[Path, "ZipInfo"]]:
    import zipfile

    try:
        opened = zipfile.ZipFile(_Reopening(archive, stamp[0]))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise _unreadable(archive, "it is no ZIP file, or is cut short. Download it again") from error
    files = [info for info in opened.infolist() if info.filename[-1:] not in "/\\"]
    if len(files) > MAX_MEMBERS or sum(info.file_size for info in files) > MAX_ARCHIVE_BYTES:
        limit = f"{MAX_MEMBERS:,} files and {MAX_ARCHIVE_BYTES // 10**9} GB"
        raise _unreadable(archive, f"it is over the limit of {limit} for an archive. Unpack it")
    held: dict[Path, ZipInfo] = {}
    for info in files:
        # Whatever a name says, its path stays within the archive.
        parts = [part for part in re.split(r"[/\\:]", info.filename) if part.strip(".")] or ["_"]
        if held.setdefault(archive.joinpath(*parts), info) is not info:
            raise _unreadable(archive, f"it holds two files called {info.filename}. Unpack it")
    return opened, held


@lru_cache(maxsize=1)  # a file is opened several times in the course of its decoding
def _unpacked(path: Path, archive: Path, stamp: tuple[int, int, int]) -> bytes:
    import zipfile

    info = member(path, archive)
    if info.file_size > MAX_MEMBER_BYTES:
        limit = f"{MAX_MEMBER_BYTES // 10**9} GB for a file in an archive"
        raise _unreadable(path, f"it is over the limit of {limit}. Unpack it")
    if info.flag_bits & 1:
        raise _unreadable(path, "it needs a password. Unpack it")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # no other can be held to a size
        raise _unreadable(path, "it is packed by another method than Deflate. Unpack it")
    import zlib

    try:
        with _opened(archive, stamp)[0].open(info) as file:
            return file.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise _unreadable(path, "the archive is damaged there. Download it again") from error


def _unreadable(path: Path, cause: str) -> OSError:
    return OSError(errno.EIO, cause, str(path))
