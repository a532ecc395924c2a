"""Know a file by its content, and write one without harming what is there."""

import hashlib
from pathlib import Path

from oakgall.errors import InputError


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def file_stamp(path: Path) -> tuple[int, int]:
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened: {error.strerror}. If it has moved, add it from its new place."
        ) from error
