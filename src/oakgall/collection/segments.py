"""The files of the search index. Each holds the codes of a run of pictures, and is never changed.

A file is the table of outlines and then that of spots, as they lie in memory, so that it is mapped and not
read. All that is needed to trust it is in its name.
"""

import mmap
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import pairwise
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from oakgall.ornaments.matching.neighbours import KEY, merged
from oakgall.ornaments.matching.shortlist import OUTLINE_COLUMNS, SPOT_COLUMNS, Codes
from oakgall.records.arrays import Array

ROWS_AT_ONCE = 2**20  # of a merge, which is 32 MB of spots
_NAME = re.compile(r"([0-9a-f]+-){6}[0-9a-f]+\.codes")
# The first touch of each mapped page is most of a look-up in a large index, so a mapping in use is shared.
_mapped: WeakValueDictionary[tuple[Path, int], mmap.mmap] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class Segment:
    after: int  # it has the pictures after this id
    last: int  # up to and including this one
    stamp: int  # of the last picture and the method
    outlines: int  # rows
    size: int  # bytes
    written: int  # the file's time of change, in nanoseconds
    checksum: int

    @classmethod
    def named(cls, name: str) -> "Segment | None":
        if not _NAME.fullmatch(name):
            return None
        return cls(*(int(field, 16) for field in name.removesuffix(".codes").split("-")))

    @property
    def name(self) -> str:
        return "-".join(f"{field:x}" for field in astuple(self)) + ".codes"


def open_segment(folder: Path, segment: Segment, thorough: bool) -> Codes | None:
    """Return the codes, unless the file is damaged. One that nothing has written to since is not read."""
    path = folder / segment.name
    with suppress(OSError), path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size != segment.size:
            return None
        content = _mapped.setdefault(
            (path, status.st_ino), mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        )
        if thorough or status.st_mtime_ns != segment.written:
            if zlib.crc32(content) != segment.checksum:
                return None
            with suppress(OSError):  # it has only been copied, and need not be read again
                os.utime(path, ns=(segment.written, segment.written))
        outlines, spots = np.split(np.frombuffer(content, np.int64), [segment.outlines * OUTLINE_COLUMNS])
        return Codes(spots.reshape(-1, SPOT_COLUMNS), outlines.reshape(-1, OUTLINE_COLUMNS))
    return None


def write_segment(folder: Path, after: int, last: int, stamp: int, parts: Sequence[Codes]) -> Segment:
    """Merge the codes into one file, which gets its name only when it is whole."""
    partial, checksum = folder / "next.partial", 0
    try:
        with partial.open("wb") as file:
            for tables in ([part.outlines for part in parts], [part.spots for part in parts]):
                for rows in _in_order(tables):
                    checksum = zlib.crc32(rows.data, checksum)
                    file.write(rows.data)
            file.flush()
            os.fsync(file.fileno())
        status, outlines = partial.stat(), sum(len(part.outlines) for part in parts)
        segment = Segment(after, last, stamp, outlines, status.st_size, status.st_mtime_ns, checksum)
        partial.replace(folder / segment.name)
    finally:
        partial.unlink(missing_ok=True)
    return segment


def _in_order(tables: Sequence[Array]) -> Iterator[Array]:
    """Yield the rows of sorted tables as one sorted table, a stretch at a time."""
    bounds = max(tables, key=len)[ROWS_AT_ONCE::ROWS_AT_ONCE, KEY]
    cuts = [[0, *table[:, KEY].searchsorted(bounds), len(table)] for table in tables]
    for stretches in zip(*map(pairwise, cuts), strict=True):
        yield merged(
            [table[start:end] for table, (start, end) in zip(tables, stretches, strict=True)]
        ).ravel()
