"""Paths as people type them and as disks store them.

macOS stores an accent apart from its letter, and a keyboard types the two as one. It finds a file
by either spelling, but a copy of that file on Windows or Linux is found only by its own.
"""

import os
import unicodedata
from pathlib import Path


def absolute(path: Path | str) -> Path:
    """Return a path from the root, in which a link keeps its own name."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def as_typed(name: str) -> str:
    """Return the spelling in which names are compared."""
    return unicodedata.normalize("NFC", name)


def as_stored(folder: Path, name: str) -> Path:
    """Return the file that a table in this folder names, in whichever spelling the disk has it."""
    path = folder
    for part in Path(name.replace("\\", "/")).parts:  # as typed on Windows
        from_mac = path / unicodedata.normalize("NFD", part)
        path = from_mac if os.path.lexists(from_mac) and not os.path.lexists(path / part) else path / part
    return absolute(path)
