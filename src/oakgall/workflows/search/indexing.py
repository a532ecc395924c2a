"""Bring a collection's search index up to date with its database."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.index import extend_index, open_index
from oakgall.collection.pictures import matched_after, read_jpeg
from oakgall.ornaments.matching.describe import Description, describe
from oakgall.ornaments.matching.picture import Picture
from oakgall.ornaments.matching.shortlist import Codes
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.workers import Workers

AT_ONCE = 4096  # pictures whose codes are written together, which is 15 MB


def update_index(connection: Connection, folder: Path, workers: Workers, progress: Progress) -> int:
    """Enter every picture that has been matched. Return the id up to which the index lacks none."""
    last = open_index(connection, folder).last
    missing = matched_after(connection, last)
    coded = workers.map_each(_code, stored_jpegs(connection, missing))
    waiting = counted(coded, len(missing), "Indexing", progress)
    while new := dict(islice(waiting, AT_ONCE)):
        extend_index(connection, folder, last, new)
        last = max(new)
    return last


def stored_jpegs(connection: Connection, pictures: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    return ((picture, jpeg) for picture in pictures if (jpeg := read_jpeg(connection, picture)))


def describe_stored(stored: tuple[int, bytes]) -> tuple[Description, Codes]:
    picture, jpeg = stored
    description = describe(Picture.decode(jpeg))
    return description, Codes.of(picture, description)


def _code(stored: tuple[int, bytes]) -> tuple[int, Codes]:
    return stored[0], describe_stored(stored)[1]
