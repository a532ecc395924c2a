"""Bring a collection's search index up to date with its database."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.index import SearchIndex, load_index, save_index
from oakgall.collection.pictures import matched_after, read_jpeg
from oakgall.ornaments.matching.describe import Description, describe
from oakgall.ornaments.matching.picture import Picture
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.workers import Workers


def current_index(connection: Connection, folder: Path, workers: Workers, progress: Progress) -> SearchIndex:
    """Return the index of every picture that has been matched."""
    index = load_index(connection, folder)
    if missing := matched_after(connection, index.last):
        described = counted(describe_stored(connection, missing, workers), len(missing), "Indexing", progress)
        for picture, description in zip(missing, described, strict=True):
            index.add(picture, description)
        save_index(connection, folder, index)
    return index


def describe_stored(
    connection: Connection, pictures: Sequence[int], workers: Workers
) -> Iterator[Description]:
    return workers.map(describe_jpeg, (read_jpeg(connection, picture) for picture in pictures))


def describe_jpeg(jpeg: bytes) -> Description:
    return describe(Picture.decode(jpeg))
