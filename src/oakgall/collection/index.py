"""The search index: the inverted file of the pictures' codes, kept under cache/."""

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

from oakgall.collection import Collection
from oakgall.collection.pictures import digest_of, gone_pictures
from oakgall.errors import CollectionError
from oakgall.files import temporary_file
from oakgall.vision.arrays import Array
from oakgall.vision.matching.inverted_file import KEY, learned, merged
from oakgall.vision.matching.shortlist import KEYPOINT_COLUMNS, OUTLINE_COLUMNS, Codes, InvertedFile

# -- The files of the search index. Each holds the codes of a run of pictures, and is never changed.
# A file is the table of outlines and then that of keypoints, as they lie in memory, so that it is mapped and
# not read. All that is needed to trust it is in its name.

ROWS_AT_ONCE = 2**20  # of a merge, which is 32 MB of keypoints
_NAME = re.compile(r"([0-9a-f]+-){6}[0-9a-f]+\.codes")
# The first touch of each mapped page is most of a look-up in a large index, so a mapping in use is shared.
_mapped: WeakValueDictionary[tuple[Path, int], mmap.mmap] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class IndexFile:
    after: int  # it has the pictures after this id
    last: int  # up to and including this one
    stamp: int  # of the last picture and the method
    outlines: int  # rows
    size: int  # bytes
    written: int  # the file's time of change, in nanoseconds
    checksum: int

    @classmethod
    def named(cls, name: str) -> "IndexFile | None":
        if not _NAME.fullmatch(name):
            return None
        return cls(*(int(field, 16) for field in name.removesuffix(".codes").split("-")))

    @property
    def name(self) -> str:
        return "-".join(f"{field:x}" for field in astuple(self)) + ".codes"


def open_index_file(folder: Path, segment: IndexFile, thorough: bool) -> Codes | None:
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
        outlines, keypoints = np.split(np.frombuffer(content, np.int64), [segment.outlines * OUTLINE_COLUMNS])
        return Codes(keypoints.reshape(-1, KEYPOINT_COLUMNS), outlines.reshape(-1, OUTLINE_COLUMNS))
    return None


def write_index_file(folder: Path, after: int, last: int, stamp: int, parts: Sequence[Codes]) -> IndexFile:
    """Merge the codes into one file, which gets its name only when it is whole."""
    checksum = 0
    with temporary_file(folder) as partial:
        with partial.open("wb") as file:
            for tables in ([part.outlines for part in parts], [part.keypoints for part in parts]):
                for rows in _in_order(tables):
                    checksum = zlib.crc32(rows.data, checksum)
                    file.write(rows.data)
            file.flush()
            os.fsync(file.fileno())
        status, outlines = partial.stat(), sum(len(part.outlines) for part in parts)
        segment = IndexFile(after, last, stamp, outlines, status.st_size, status.st_mtime_ns, checksum)
        partial.replace(folder / segment.name)
    return segment


def _in_order(tables: Sequence[Array]) -> Iterator[Array]:
    """Yield the rows of sorted tables as one sorted table, a stretch at a time."""
    bounds = max(tables, key=len)[ROWS_AT_ONCE::ROWS_AT_ONCE, KEY]
    cuts = [[0, *table[:, KEY].searchsorted(bounds), len(table)] for table in tables]
    for stretches in zip(*map(pairwise, cuts), strict=True):
        yield merged(
            [table[start:end] for table, (start, end) in zip(tables, stretches, strict=True)]
        ).ravel()


# -- The search index: a cache of the pictures' codes, in a few files that follow on from one another.
# New codes make a new file, and files of like size are merged. So adding costs little however large the
# index is, and readers need no lock. The database must not be in a snapshot here: the index could be ahead
# of it.

INDEX = "index"  # within the cache
LOCK = "writing.lock"
GROWTH = 3  # each file has more than this many times the pictures of the next


def open_index(collection: Collection, *, at_least: int = 0) -> InvertedFile:
    """Return the index as far as it is sound. It must reach the picture whose id is `at_least`."""
    chain = _chain(collection)
    _check_reach(chain, at_least, collection.folder)
    return InvertedFile(tuple(chain.values()), _last(chain), np.array(gone_pictures(collection), np.int64))


def extend_index(collection: Collection, after: int, new: dict[int, Codes]) -> None:
    """Enter the codes of the pictures that follow the id `after`, unless another program has done so."""
    from filelock import FileLock  # slow to import, and most searches write nothing

    (files := collection.cache / INDEX).mkdir(parents=True, exist_ok=True)
    with FileLock(files / LOCK):
        chain = _chain(collection)
        _check_reach(chain, after, collection.folder)
        if wanted := [codes for picture, codes in new.items() if picture > _last(chain)]:
            parts = [Codes.joined(wanted)]
            while chain and next(reversed(chain)).outlines <= GROWTH * _outlines_in(parts):
                parts.insert(0, chain.popitem()[1])
            written = write_index_file(files, _last(chain), max(new), _stamp(collection, max(new)), parts)
            del parts  # Windows removes no file that is mapped
            _remove_all_but(files, {LOCK, written.name, *(segment.name for segment in chain)})


def drop_damaged(collection: Collection) -> None:
    """Read the whole index, and remove the files that fail their checksums."""
    files = collection.cache / INDEX
    for segment in list(_chain(collection)):
        if open_index_file(files, segment, thorough=True) is None:
            (files / segment.name).unlink()


def _chain(collection: Collection) -> dict[IndexFile, Codes]:
    folders = [cache / INDEX for cache in collection.caches]
    while True:
        listed = _listed(folders)
        chain = dict(_sound(collection, listed))
        if listed == _listed(folders):  # else a merge has come between
            return chain


def _listed(folders: list[Path]) -> dict[IndexFile, Path]:
    paths = (path for folder in folders for path in folder.glob("*.codes"))
    return {segment: path.parent for path in paths if (segment := IndexFile.named(path.name))}


def _sound(collection: Collection, listed: dict[IndexFile, Path]) -> Iterator[tuple[IndexFile, Codes]]:
    last = 0
    for segment in sorted(listed, key=lambda file: (file.after, -file.last)):
        fits = segment.after == last and segment.stamp == _stamp(collection, segment.last)
        if fits and (codes := open_index_file(listed[segment], segment, thorough=False)):
            last = segment.last
            yield segment, codes


def _stamp(collection: Collection, picture: int) -> int:
    """Return what ties a file to its method and this database, and not to another put in its place."""
    return zlib.crc32(f"{learned().version} {digest_of(collection, picture)}".encode())


def _outlines_in(parts: list[Codes]) -> int:
    return sum(len(part.outlines) for part in parts)


def _last(chain: dict[IndexFile, Codes]) -> int:
    return next(reversed(chain)).last if chain else 0


def _check_reach(chain: dict[IndexFile, Codes], picture: int, folder: Path) -> None:
    if _last(chain) < picture:
        raise CollectionError(f"The search index of {folder} was changed while it was in use. Try again.")


def _remove_all_but(files: Path, kept: set[str]) -> None:
    for path in files.iterdir():
        if path.name not in kept:
            with suppress(OSError):  # a reader on Windows has it open, and the next writer will remove it
                path.unlink()
