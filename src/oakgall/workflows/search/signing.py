"""Bring a collection's lettrine signatures up to date with its database."""

from functools import partial
from pathlib import Path
from sqlite3 import Connection

from oakgall.collection.pictures import matched_after
from oakgall.collection.signatures import Signatures, load_signatures, save_signatures
from oakgall.ornaments.lettrine.signature import sign
from oakgall.ornaments.matching.picture import Picture
from oakgall.records.arrays import Floats
from oakgall.records.lettrine import Method
from oakgall.workflows.progress import Progress, counted
from oakgall.workflows.search.indexing import stored_jpegs
from oakgall.workflows.workers import Workers


def current_signatures(
    connection: Connection, folder: Path, method: Method, workers: Workers, progress: Progress
) -> Signatures:
    """Return the signature of every picture that has been matched."""
    signatures = load_signatures(connection, folder, method)
    if missing := matched_after(connection, signatures.last):
        signing = workers.map(partial(_sign_stored, method), stored_jpegs(connection, missing))
        signed = dict(counted(signing, len(missing), "Signing", progress))
        signatures = signatures.extended(list(signed), list(signed.values()))
        save_signatures(connection, folder, method, signatures)
    return signatures


def sign_jpeg(jpeg: bytes, method: Method) -> Floats:
    return sign(Picture.decode(jpeg).grey, method)


def _sign_stored(method: Method, stored: tuple[int, bytes]) -> tuple[int, Floats]:
    return stored[0], sign_jpeg(stored[1], method)
