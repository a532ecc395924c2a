"""Bring a collection's search index and lettrine signatures up to date with its database."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from oakgall.collection import Collection
from oakgall.collection.index import extend_index, open_index
from oakgall.collection.pictures import matched_after, read_jpeg
from oakgall.collection.signatures import Signatures, load_signatures, save_signatures
from oakgall.parallel import Workers
from oakgall.progress import Progress, counted
from oakgall.vision.arrays import Floats
from oakgall.vision.lettrine import Method
from oakgall.vision.lettrine.signature import sign
from oakgall.vision.matching.descriptors import Features, extract_features
from oakgall.vision.matching.picture import Picture
from oakgall.vision.matching.shortlist import Codes

AT_ONCE = 4096  # pictures whose codes are written together, which is 15 MB


def update_index(collection: Collection, workers: Workers, progress: Progress) -> int:
    """Enter every picture that has been matched. Return the id up to which the index lacks none."""
    last = open_index(collection).last
    missing = matched_after(collection, last)
    coded = workers.map_each(_code, stored_jpegs(collection, missing))
    waiting = counted(coded, len(missing), "Indexing", progress)
    while new := dict(islice(waiting, AT_ONCE)):
        extend_index(collection, last, new)
        last = max(new)
    return last


def stored_jpegs(collection: Collection, pictures: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    return ((picture, jpeg) for picture in pictures if (jpeg := read_jpeg(collection, picture)))


def features_of_stored(stored: tuple[int, bytes]) -> tuple[Features, Codes]:
    picture, jpeg = stored
    features = extract_features(Picture.decode(jpeg))
    return features, Codes.of(picture, features)


def _code(stored: tuple[int, bytes]) -> tuple[int, Codes]:
    return stored[0], features_of_stored(stored)[1]


def current_signatures(
    collection: Collection, method: Method, workers: Workers, progress: Progress
) -> Signatures:
    """Return the signature of every picture that has been matched."""
    signatures = load_signatures(collection, method)
    if missing := matched_after(collection, signatures.last):
        signing = workers.map(partial(_sign_stored, method), stored_jpegs(collection, missing))
        signed = dict(counted(signing, len(missing), "Signing", progress))
        signatures = signatures.extended(list(signed), list(signed.values()))
        save_signatures(collection, method, signatures)
    return signatures


def sign_jpeg(jpeg: bytes, method: Method) -> Floats:
    return sign(Picture.decode(jpeg).grey, method)


def _sign_stored(method: Method, stored: tuple[int, bytes]) -> tuple[int, Floats]:
    return stored[0], sign_jpeg(stored[1], method)
