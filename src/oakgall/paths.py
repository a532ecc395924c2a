"""Paths: the usual ones, and those that people type and disks store.

macOS stores an accent apart from its letter, and a keyboard types the two as one. It finds a file
by either spelling, but a copy of that file on Windows or Linux is found only by its own.
"""

import os
import re
import unicodedata
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from oakgall.errors import UsageError

Location: TypeAlias = str | PathLike[str]

DEFAULT_COLLECTION = Path("oakgall-collection")
DEFAULT_DEMO = Path("oakgall-demo")
DEFAULT_EXPORT = Path("oakgall-export")
DEFAULT_REPORT = Path("oakgall-report.html")

COLLECTION_FILE = "oakgall.sqlite"  # a folder that holds it is a collection, and no book

BACKUP_FILE = Path("backup", "decisions.jsonl")  # within a collection

REGISTER_FILE = Path("backup", "register.sqlite")
CACHE = "cache"
WEB_CACHE = "iiif"  # within the cache

# Some of these cannot be read. They count all the same, so that no page goes missing in silence.
UNREAD_SUFFIX = re.compile(
    r"\.(avif|gif|bmp|dib|djvu?|ps[db]|jxl|jxr|wdp|jb2|jbig2?|jpm|pam|pfm|pcx|tga|exr|fits?|e?ps|svgz?|xcf|sid|ecw"
    r"|pi?ct|wmf|emf|qoi|ras|sgi|x[bp]m|o?xps)",
    re.IGNORECASE,
)
PICTURE_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|png|tiff?|ptif|jp2|j2[kc]|jp[xf]|webp|p[bgpn]m|pdf|hei[cf]"
    rf"|dng|cr[23]|nef|arw|orf|raf|rw2|iiq)|{UNREAD_SUFFIX.pattern}",
    re.IGNORECASE,
)


def refuse_to_overwrite(output: Location, inputs: Iterable[Location]) -> None:
    """Raise an error if writing the output would destroy one of the inputs, under whatever name."""
    if Path(output).exists() and any(
        Path(source).exists() and Path(source).samefile(output) for source in inputs
    ):
        raise UsageError(f"{output} is one of the files being read. Give the result another name.")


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


STOCK_SUFFIX = ".oakgall"
