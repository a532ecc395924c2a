"""Bring a collection's lettrine signatures up to date with its database."""

from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.pictures import matched_after, read_jpeg
from oakgall.collection.signatures import Signatures, load_signatures, save_signatures
from oakgall.ornaments.lettrine.signature import sign
from oakgall.ornaments.matching.picture import Picture
from oakgall.records.arrays import Floats
from oakgall.records.lettrine import Method
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.workers import Workers


def current_signatures(
    connection: Connection, folder: Path, method: Method, workers: Workers, progress: Progress
) -> Signatures:
    """Return the signature of every picture that has been matched."""
    signatures = load_signatures(connection, folder, method)
    if missing := matched_after(connection, signatures.last):
        jpegs = (read_jpeg(connection, picture) for picture in missing)
        signed = workers.map(partial(sign_jpeg, method=method), jpegs)
        signatures = signatures.extended(missing, list(counted(signed, len(missing), "Signing", progress)))
        save_signatures(connection, folder, method, signatures)
    return signatures


def sign_jpeg(jpeg: bytes, method: Method) -> Floats:
    return sign(Picture.decode(jpeg).grey, method)
