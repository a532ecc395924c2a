"""A folder of downloads that keeps to a size, by dropping those that were used longest ago."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SLACK = 0.02  # the share of the capacity that a process writes between two looks at the whole folder
ABANDONED = 3600  # seconds, after which a partial file belongs to a run that was killed

_room: Counter[Path] = Counter()  # bytes that this process may write to each folder before it looks again


@dataclass(frozen=True, slots=True)
class Downloads:
    folder: Path
    capacity: int  # bytes

    def find(self, key: str) -> Path | None:
        """Return a download if it is still as it arrived: a damaged JPEG decodes, to another picture."""
        path = self._path(key)
        with suppress(OSError):
            os.utime(path)
        return path if _is_whole(path) else None

    @contextmanager
    def receiving(self, key: str) -> Iterator[Path]:
        """Give a path to download to. The file is kept only if the block ends without an error."""
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{os.urandom(16).hex()}.part"
        try:
            yield partial
            _room[self.folder] -= partial.stat().st_size
            with suppress(PermissionError):  # on Windows, while another worker reads its own copy
                _seal_of(self._path(key)).write_bytes(_digest(partial, self._path(key).name))
                partial.replace(self._path(key))
        finally:
            partial.unlink(missing_ok=True)
        if _room[self.folder] < 0:
            _room[self.folder] = round(self.capacity * SLACK)
            self._prune()

    def _path(self, key: str) -> Path:
        return self.folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]

    def _prune(self) -> None:
        files = []
        for path in self.folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                if not path.suffix or (path.suffix == ".part" and time.time() - status.st_mtime > ABANDONED):
                    files.append((status.st_mtime, status.st_size, path))
        kept = 0
        for _, size, path in sorted(files, reverse=True):
            kept += size
            if kept > self.capacity or path.suffix == ".part":
                with suppress(OSError):
                    _seal_of(path).unlink(missing_ok=True)
                    path.unlink()


def damaged_downloads(folder: Path) -> Iterator[Path]:
    """Yield the downloads in the folders within this one that are no longer as they arrived."""
    return (path for path in folder.glob("*/*") if not path.suffix and not _is_whole(path))


def _is_whole(path: Path) -> bool:
    with suppress(OSError):
        return _seal_of(path).read_bytes() == _digest(path, path.name)
    return False


def _seal_of(path: Path) -> Path:
    return path.with_suffix(".sha256")


def _digest(path: Path, name: str) -> bytes:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n".encode()
