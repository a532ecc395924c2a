"""Know a file by its content, and tell whether another machine has the same one under its path."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from oakgall.collection.pages import PageEntry
from oakgall.errors import UnseenError

# Bytes. A larger file is held to its size alone, or every worker would read a whole PDF for one page.
HASHED_AGAIN = 32_000_000


@dataclass(frozen=True, slots=True)
class SentPage:
    """A page for a cluster's worker, with the size that its file has on the machine that sent it."""

    entry: PageEntry
    size: int | None

    @classmethod
    def of(cls, entry: PageEntry) -> "SentPage":
        with suppress(OSError):
            return cls(entry, Path(entry.source).stat().st_size)
        return cls(entry, None)

    def check_copy(self) -> None:
        path = Path(self.entry.source)
        try:
            with path.open("rb"):
                status = path.stat()
            same = status.st_size == self.size and (
                status.st_size > HASHED_AGAIN or _known_digest(path, status.st_mtime_ns) == self.entry.digest
            )
        except OSError as error:
            raise UnseenError(f"{path} cannot be opened: {error.strerror}.") from error
        if not same:
            raise UnseenError(f"{path} is not the file that was added under that name.")


def digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@lru_cache(maxsize=4)
def _known_digest(file: Path, modified: int) -> str:
    return digest_of(file)
