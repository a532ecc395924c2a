"""What has been seen on the pages of books that are not yet entered. A stopped `add` carries on from here."""

from collections.abc import Mapping

from oakgall.collection import Collection
from oakgall.collection.impressions import Crop, PageAnalysis
from oakgall.geometry import Box
from oakgall.vision.detection import Kind


def note_unfinished(collection: Collection, names: Mapping[str, str]) -> None:
    """Note the books that are about to be read, by their origins."""
    collection.executemany("REPLACE INTO unfinished_books VALUES (?, ?)", names.items())


def note_finished(collection: Collection, origin: str) -> None:
    collection.execute("DELETE FROM unfinished_books WHERE origin = ?", (origin,))


def unfinished_books(collection: Collection) -> list[str]:
    return [name for (name,) in collection.execute("SELECT name FROM unfinished_books ORDER BY name")]


def forget_readings(collection: Collection) -> None:
    for table in ("unfinished_books", "readings"):
        collection.execute(f"DELETE FROM {table}")


def keep_reading(collection: Collection, key: str, analysis: PageAnalysis) -> None:
    (reading,) = collection.execute(
        "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
        (key, analysis.width, analysis.height, analysis.method, analysis.fingerprint, analysis.picture),
    ).fetchone()
    crops = [(reading, str(crop.box), crop.kind, crop.picture) for crop in analysis.crops]
    collection.executemany("INSERT INTO reading_crops VALUES (?, ?, ?, ?)", crops)


def fingerprint_read(collection: Collection, key: str) -> bytes | None:
    row = collection.execute("SELECT fingerprint FROM readings WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def find_reading(collection: Collection, key: str) -> PageAnalysis | None:
    if (row := collection.execute("SELECT * FROM readings WHERE key = ?", (key,)).fetchone()) is None:
        return None
    rows = collection.execute("SELECT * FROM reading_crops WHERE reading = ? ORDER BY rowid", (row["id"],))
    crops = tuple(Crop(Box.parse(crop["box"]), Kind(crop["kind"]), crop["jpeg"]) for crop in rows)
    return PageAnalysis(row["width"], row["height"], crops, row["method"], row["fingerprint"], row["picture"])


def take_reading(collection: Collection, key: str) -> PageAnalysis | None:
    """Return a reading and delete it, so that its pictures take its room in the file."""
    reading = find_reading(collection, key)
    collection.execute("DELETE FROM readings WHERE key = ?", (key,))
    return reading
