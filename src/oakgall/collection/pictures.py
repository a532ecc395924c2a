"""The working pictures, which let a collection search and show impressions with the scans offline."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.verdicts import drop_verdicts
from oakgall.errors import CollectionError


@dataclass(frozen=True, slots=True)
class StoredPicture:
    id: int
    impression: int
    block: int
    is_duplicate: bool  # an earlier picture is identical: one scan, twice, and so no evidence of anything


class MissingPictureError(CollectionError, KeyError):
    """As when a database was restored with some of its scans out of reach."""

    def __str__(self) -> str:
        return f"No picture is kept of no. {self.args[0]}. Check the collection, with its scans in reach."


class Jpegs(Mapping[int, bytes]):
    """The pictures by impression number, each read when it is asked for."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __getitem__(self, impression: int) -> bytes:
        row = self._collection.execute(
            "SELECT jpeg FROM pictures WHERE impression = ?", (impression,)
        ).fetchone()
        if row is None:
            raise MissingPictureError(impression)
        return row[0]

    def __iter__(self) -> Iterator[int]:
        return (row[0] for row in self._collection.execute("SELECT impression FROM pictures ORDER BY 1"))

    def __len__(self) -> int:
        return self._collection.execute("SELECT count(*) FROM pictures").fetchone()[0]


def store_picture(collection: Collection, impression: int, jpeg: bytes) -> None:
    """Give an impression its picture, to be matched. What was concluded from an earlier one goes."""
    if Jpegs(collection).get(impression) == jpeg:
        return
    drop_picture(collection, impression)
    _enqueue(collection, impression, jpeg)


def drop_picture(collection: Collection, impression: int) -> None:
    """Remove an impression's picture and its verdicts.

    A duplicate of it now has to be matched itself, and so has a picture that had no other way into its block.
    """
    alike = collection.execute(
        """DELETE FROM pictures WHERE digest = (SELECT digest FROM pictures WHERE impression = ?)
        RETURNING id, impression, jpeg""",
        (impression,),
    ).fetchall()
    for _, twin, jpeg in sorted(map(tuple, alike)):
        if twin != impression:
            _enqueue(collection, twin, jpeg)
    for stranded in drop_verdicts(collection, impression):
        collection.execute(
            "INSERT OR IGNORE INTO unmatched_pictures SELECT id FROM pictures WHERE impression = ?",
            (stranded,),
        )


def find_picture(collection: Collection, picture: int) -> StoredPicture | None:
    """Return the picture with this id, unless it has been replaced or withdrawn."""
    row = collection.execute(
        """SELECT impression, block,
            EXISTS (SELECT 1 FROM pictures AS twin WHERE twin.digest = pictures.digest AND twin.id < ?1)
        FROM pictures JOIN impressions ON impressions.id = impression WHERE pictures.id = ?1""",
        (picture,),
    ).fetchone()
    return StoredPicture(picture, row[0], row[1], bool(row[2])) if row else None


def matched_after(collection: Collection, picture: int) -> list[int]:
    """Return the pictures from after this one to the newest that has been matched."""
    newest = "SELECT id FROM pictures WHERE id NOT IN unmatched_pictures ORDER BY id DESC LIMIT 1"
    rows = collection.execute(
        f"SELECT id FROM pictures WHERE id > ? AND id <= ({newest}) ORDER BY id", (picture,)
    )
    return [row[0] for row in rows]


def gone_pictures(collection: Collection) -> list[int]:
    return [row[0] for row in collection.execute("SELECT id FROM gone_pictures ORDER BY id")]


def digest_of(collection: Collection, picture: int) -> str | None:
    """Return the digest of the picture that has or had this id."""
    row = collection.execute(
        "SELECT digest FROM pictures WHERE id = ?1 UNION ALL SELECT digest FROM gone_pictures WHERE id = ?1",
        (picture,),
    ).fetchone()
    return row[0] if row else None


def read_jpeg(collection: Collection, picture: int) -> bytes:
    """Return the picture with this id, or nothing if it has just been replaced or withdrawn."""
    row = collection.execute("SELECT jpeg FROM pictures WHERE id = ?", (picture,)).fetchone()
    return row[0] if row else b""


def unmatched_pictures(collection: Collection) -> list[int]:
    return [row[0] for row in collection.execute("SELECT id FROM unmatched_pictures ORDER BY id")]


def mark_matched(collection: Collection, picture: int) -> None:
    collection.execute("DELETE FROM unmatched_pictures WHERE id = ?", (picture,))


def _enqueue(collection: Collection, impression: int, jpeg: bytes) -> None:
    collection.execute(
        "INSERT INTO pictures (impression, digest, jpeg) VALUES (?, ?, ?)",
        (impression, hashlib.sha256(jpeg).hexdigest(), jpeg),
    )
    collection.execute("INSERT INTO unmatched_pictures VALUES (last_insert_rowid())")
