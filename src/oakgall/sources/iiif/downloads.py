"""A folder of downloads that keeps to a size, by dropping those that were used longest ago."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

SLACK = 0.02  # the share of the capacity that a process writes between two looks at the whole folder
ABANDONED = 3600  # seconds, after which a partial file belongs to a run that was killed

_room: Counter[Path] = Counter()  # bytes that this process may write to each folder before it looks again


@dataclass(frozen=True, slots=True)
class Downloads:
    folder: Path
    capacity: int  # bytes

    def find(self, key: str) -> Path | None:
        path = self._path(key)
        with suppress(OSError):
            os.utime(path)
        return path if path.exists() else None

    @contextmanager
    def receiving(self, key: str) -> Iterator[Path]:
        """Give a path to download to. The file is kept only if the block ends without an error."""
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{uuid4().hex}.part"
        try:
            yield partial
            _room[self.folder] -= partial.stat().st_size
            with suppress(PermissionError):  # on Windows, while another worker reads its own copy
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
                if path.suffix != ".part" or time.time() - status.st_mtime > ABANDONED:
                    files.append((status.st_mtime, status.st_size, path))
        kept = 0
        for _, size, path in sorted(files, reverse=True):
            kept += size
            if kept > self.capacity or path.suffix == ".part":
                with suppress(OSError):
                    path.unlink()
