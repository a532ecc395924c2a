"""Keep ink results, and read them back whole, with each capture at its book and page."""

import hashlib
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Row
from typing import ClassVar, Protocol, TypeVar

import numpy as np
from cattrs.preconf.json import make_converter

from oakgall.collection import Collection
from oakgall.errors import UsageError
from oakgall.files import is_present, present_digest
from oakgall.sources.captures import Band, CapturePicture
from oakgall.sources.captures.memory import IN_MEMORY

Record = TypeVar("Record")

KEY_LENGTH = 20  # hexadecimal digits, short enough for an address
_converter = make_converter()
_STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')


@dataclass(frozen=True, slots=True)
class AskedLeaf:
    """A kept capture that was asked about, and what of it the answer rests on."""

    number: int
    basis: tuple[str, ...]


class KeptResult(Protocol):
    """What the collection needs of an ink result, which is a dataclass."""

    KIND: ClassVar[str]

    @property
    def captures(self) -> tuple[CapturePicture, ...]: ...

    def question(self) -> list[object]: ...


Kept = TypeVar("Kept", bound=KeptResult)


def keep_result(
    collection: Collection, result: KeptResult, digests: Mapping[str, str], leaves: Mapping[str, AskedLeaf]
) -> str:
    """Store a result in place of any earlier answer to the same question. Call it in a transaction.

    `digests` has the SHA-256 of each band's source. Return the result's key.
    """
    question = _question(result, digests)
    delete_result(collection, question)
    number = collection.execute(
        "INSERT INTO ink_results (kind, question, record, made_at) VALUES (?, ?, ?, ?)",
        (
            result.KIND,
            question,
            to_json(_with_captures(result, ())),
            datetime.now(UTC).isoformat(timespec="seconds"),
        ),
    ).lastrowid
    for picture in result.captures:
        asked = leaves.get(picture.name)
        leaf = (
            asked.number
            if asked
            else _leaf_showing(collection, picture.name, digests[picture.bands[0].source])
        )
        capture = collection.execute(
            "INSERT INTO ink_captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                number,
                picture.name,
                picture.width,
                picture.height,
                picture.book,
                picture.page,
                picture.jpeg,
                leaf,
                to_json(asked.basis if asked else ()),
            ),
        ).lastrowid
        collection.executemany(
            "INSERT INTO ink_bands VALUES (NULL, ?, ?, ?, ?)",
            [(capture, digests[band.source], band.frame or 0, to_json(band)) for band in picture.bands],
        )
    return question


def _leaf_showing(collection: Collection, name: str, digest: str) -> int | None:
    select = "SELECT id FROM kept_captures WHERE ? IN (name, first_name) AND digest = ? ORDER BY removed"
    row = collection.execute(select, (name, digest)).fetchone()
    return row[0] if row else None


def digest_of_source(source: str) -> str:
    """Return nothing for a file that cannot be read."""
    from oakgall.sources.captures.choices import names_canvases

    if source.startswith(IN_MEMORY) or names_canvases(source):  # its checksum or address says what it is
        return hashlib.sha256(source.encode()).hexdigest()
    file = Path(source)
    if not is_present(file):
        return ""
    try:
        return present_digest(file)
    except PermissionError:
        return ""


def delete_result(collection: Collection, key: str) -> None:
    collection.execute("DELETE FROM ink_results WHERE question = ?", (key,))


def _question(result: KeptResult, digests: Mapping[str, str]) -> str:
    """Digest what was asked. Bands count by their content, so moving the files changes nothing."""
    bands = sorted(
        (
            picture.name,
            digests[band.source],
            str(band.light),
            band.frame or 0,
            band.linear,
            bool(band.white or band.dark),
        )
        for picture in result.captures
        for band in picture.bands
    )
    asked = [result.KIND, bands, *result.question()]
    return hashlib.sha256(_converter.dumps(asked, default=np.generic.item).encode()).hexdigest()[:KEY_LENGTH]


def to_json(value: object) -> str:
    """JSON has no infinity, which ends an open range of wavelengths. Too large a number reads as it."""
    text = _converter.dumps(value, default=np.generic.item)
    return _STRING_OR_INFINITY.sub(lambda found: found[1] or "9e999", text) if "Infinity" in text else text


def from_json(stored: str, kind: type[Record]) -> Record:
    return _converter.loads(stored, kind)


def read_result(collection: Collection, key: str, kinds: Iterable[type[Kept]]) -> Kept:
    row = collection.execute("SELECT * FROM ink_results WHERE question = ?", (key,)).fetchone()
    if row is None:
        raise UsageError("There is no such ink result. It may have been removed.")
    kind = next(kind for kind in kinds if row["kind"] == kind.KIND)
    return _with_captures(from_json(row["record"], kind), _captures(collection, row["id"]))


def read_results(collection: Collection, kind: type[Kept], without: Container[str] = ()) -> list[Kept]:
    """Return every result of one kind that is kept, oldest first, but for those with these keys."""
    query = "SELECT id, question, record FROM ink_results WHERE kind = ? ORDER BY id"
    return [
        _with_captures(from_json(record, kind), _captures(collection, number))
        for number, key, record in collection.execute(query, (kind.KIND,)).fetchall()
        if key not in without
    ]


def _with_captures(result: Kept, captures: tuple[CapturePicture, ...]) -> Kept:
    return replace(result, captures=captures)  # type: ignore[type-var]  # no protocol can say "dataclass"


def _captures(collection: Collection, result: int) -> tuple[CapturePicture, ...]:
    pictures = []
    for row in collection.execute(
        "SELECT * FROM ink_captures WHERE result = ? ORDER BY id", (result,)
    ).fetchall():
        select = "SELECT band, digest FROM ink_bands WHERE capture = ? ORDER BY id"
        stored = collection.execute(select, (row["id"],)).fetchall()
        bands, digests = (
            tuple(from_json(band, Band) for band, _ in stored),
            tuple(digest for _, digest in stored),
        )
        book, page = _place(collection, row)
        pictures.append(
            CapturePicture(row["name"], row["width"], row["height"], row["jpeg"], bands, book, page, digests)
        )
    return tuple(pictures)


def _place(collection: Collection, capture: Row) -> tuple[str, str]:
    """Return the book and page that were named, or else those whose image is one of the bands."""
    book, page = capture["book"], capture["page"]
    found = collection.execute(
        """SELECT ink_bands.id, books.name, pages.label FROM ink_bands
        JOIN pages USING (digest, frame) JOIN books ON books.id = pages.book
        WHERE capture = ? AND ? IN ('', books.name) ORDER BY ink_bands.id""",
        (capture["id"], book),
    ).fetchall()
    # An image that is in two books, or twice in one, does not say which is meant.
    if page or len({name for _, name, _ in found}) != 1:
        return book, page
    labels = {label for band, _, label in found if band == found[0][0]}
    return found[0][1], labels.pop() if len(labels) == 1 else ""
