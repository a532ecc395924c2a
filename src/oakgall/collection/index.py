"""The search index: a cache of the pictures' codes, in a few files that follow on from one another.

New codes make a new file, and files of like size are merged. So adding costs little however large the index
is, and readers need no lock. The database must not be in a snapshot here: the index could be ahead of it.
"""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from oakgall.collection.pictures import digest_of, gone_pictures
from oakgall.collection.segments import Segment, open_segment, write_segment
from oakgall.errors import CollectionError
from oakgall.ornaments.matching.projection import learned
from oakgall.ornaments.matching.shortlist import CodeIndex, Codes

INDEX = Path("cache", "index")  # within a collection
LOCK = "writing.lock"
GROWTH = 3  # each file has more than this many times the pictures of the next


def open_index(connection: Connection, folder: Path, *, at_least: int = 0) -> CodeIndex:
    """Return the index as far as it is sound. It must reach the picture whose id is `at_least`."""
    chain = _chain(connection, folder / INDEX)
    _check_reach(chain, at_least, folder)
    return CodeIndex(tuple(chain.values()), _last(chain), np.array(gone_pictures(connection), np.int64))


def extend_index(connection: Connection, folder: Path, after: int, new: dict[int, Codes]) -> None:
    """Enter the codes of the pictures that follow the id `after`, unless another program has done so."""
    from filelock import FileLock  # slow to import, and most searches write nothing

    (files := folder / INDEX).mkdir(parents=True, exist_ok=True)
    with FileLock(files / LOCK):
        chain = _chain(connection, files)
        _check_reach(chain, after, folder)
        if wanted := [codes for picture, codes in new.items() if picture > _last(chain)]:
            parts = [Codes.joined(wanted)]
            while chain and next(reversed(chain)).outlines <= GROWTH * _outlines_in(parts):
                parts.insert(0, chain.popitem()[1])
            written = write_segment(files, _last(chain), max(new), _stamp(connection, max(new)), parts)
            del parts  # Windows removes no file that is mapped
            _remove_all_but(files, {LOCK, written.name, *(segment.name for segment in chain)})


def drop_damaged(connection: Connection, folder: Path) -> None:
    """Read the whole index, and remove the files that fail their checksums."""
    files = folder / INDEX
    for segment in list(_chain(connection, files)):
        if open_segment(files, segment, thorough=True) is None:
            (files / segment.name).unlink()


def _chain(connection: Connection, files: Path) -> dict[Segment, Codes]:
    while True:
        listed = _listed(files)
        chain = dict(_sound(connection, files, listed))
        if listed == _listed(files):  # else a merge has come between
            return chain


def _listed(files: Path) -> set[Segment]:
    return {segment for path in files.glob("*.codes") if (segment := Segment.named(path.name))}


def _sound(connection: Connection, files: Path, listed: set[Segment]) -> Iterator[tuple[Segment, Codes]]:
    last = 0
    for segment in sorted(listed, key=lambda one: (one.after, -one.last)):
        fits = segment.after == last and segment.stamp == _stamp(connection, segment.last)
        if fits and (codes := open_segment(files, segment, thorough=False)):
            last = segment.last
            yield segment, codes


def _stamp(connection: Connection, picture: int) -> int:
    """Return what ties a file to its method and this database, and not to another put in its place."""
    return zlib.crc32(f"{learned().version} {digest_of(connection, picture)}".encode())


def _outlines_in(parts: list[Codes]) -> int:
    return sum(len(part.outlines) for part in parts)


def _last(chain: dict[Segment, Codes]) -> int:
    return next(reversed(chain)).last if chain else 0


def _check_reach(chain: dict[Segment, Codes], picture: int, folder: Path) -> None:
    if _last(chain) < picture:
        raise CollectionError(f"{folder / INDEX} was changed while it was in use. Run the command again.")


def _remove_all_but(files: Path, kept: set[str]) -> None:
    for path in files.iterdir():
        if path.name not in kept:
            with suppress(OSError):  # a reader on Windows has it open, and the next writer will remove it
                path.unlink()
