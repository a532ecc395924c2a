"""Captures that a user has brought into a collection, and the regions drawn on them."""

from dataclasses import astuple, dataclass, replace
from itertools import count
from pathlib import PurePath
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.ink_results import from_json, to_json
from oakgall.errors import Failure, UsageError
from oakgall.geometry import Box
from oakgall.sources.captures import Capture
from oakgall.vision.stack import Placement

_CAPTURES = "SELECT id, capture, outline FROM kept_captures"


@dataclass(frozen=True, slots=True)
class ShownBand:
    """One picture to step through: a registered band, or false colour."""

    name: str
    exposure: int | None  # which of the capture's bands; None for false colour
    placement: Placement | None = None
    made_of: tuple[str, ...] = ()  # the planes that are false colour's red, green and blue


@dataclass(frozen=True, slots=True)
class CaptureOutline:
    """What was learnt by reading a capture."""

    width: int
    height: int
    shown: tuple[ShownBand, ...]
    failures: tuple[Failure, ...]

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def has_infrared(self) -> bool:
        """Whether there is infrared, and visible light to set it against."""
        return any(band.made_of for band in self.shown)


@dataclass(frozen=True, slots=True)
class DrawnRegion:
    id: int
    name: str
    box: Box


@dataclass(frozen=True, slots=True)
class KeptCapture:
    number: int
    capture: Capture
    outline: CaptureOutline
    regions: tuple[DrawnRegion, ...]


def keep_capture(collection: Collection, capture: Capture, outline: CaptureOutline, jpeg: bytes) -> int:
    """Return the capture's number. The same files, brought again, keep their name and their regions."""
    kept = read_kept_captures(collection)
    of_its_size = (leaf for leaf in kept if leaf.outline.box == outline.box)
    same = next((leaf for leaf in of_its_size if _is_same(collection, leaf, capture, jpeg)), None)
    if same:
        was = same.capture
        capture = replace(
            capture, name=was.name, book=capture.book or was.book, page=capture.page or was.page
        )
    else:
        taken = {leaf.capture.name for leaf in kept}
        names = (capture.name if n == 1 else f"{capture.name} ({n})" for n in count(1))
        capture = replace(capture, name=next(name for name in names if name not in taken))
    (number,) = collection.execute(
        """INSERT INTO kept_captures VALUES (?5, ?1, ?2, ?3, ?4)
        ON CONFLICT (id) DO UPDATE SET capture = ?2, outline = ?3, jpeg = ?4 RETURNING id""",
        (capture.name, to_json(capture), to_json(outline), jpeg, same and same.number),
    ).fetchone()
    return int(number)


def _is_same(collection: Collection, kept: KeptCapture, capture: Capture, jpeg: bytes) -> bool:
    """Files are the same by their paths or, once they have moved, by their names and how they look."""
    old, new = _images(kept.capture), _images(capture)
    if old == new:
        return True
    old_names, new_names = ([(path.name, frame) for path, frame in images] for images in (old, new))
    return old_names == new_names and read_capture_picture(collection, kept.number) == jpeg


def _images(capture: Capture) -> list[tuple[PurePath, int]]:
    """The first comes first, since the regions are in its pixels."""
    first = capture.grid or capture.bands[0]
    rest = sorted((band.source, band.frame or 0) for band in (*capture.bands, *capture.left_out))
    return [(PurePath(source), frame) for source, frame in ((first.source, first.frame or 0), *rest)]


def read_kept_captures(collection: Collection) -> list[KeptCapture]:
    return [_kept(collection, row) for row in collection.execute(f"{_CAPTURES} ORDER BY id").fetchall()]


def read_kept_capture(collection: Collection, number: int) -> KeptCapture:
    row = collection.execute(f"{_CAPTURES} WHERE id = ?", (number,)).fetchone()
    if row is None:
        raise UsageError(f"There is no capture {number}. It may have been removed.")
    return _kept(collection, row)


def _kept(collection: Collection, row: Row) -> KeptCapture:
    query = "SELECT id, name, x, y, width, height FROM drawn_regions WHERE capture = ? ORDER BY id"
    drawn = collection.execute(query, (row["id"],))
    regions = tuple(DrawnRegion(region, name, Box(*box)) for region, name, *box in drawn)
    capture, outline = from_json(row["capture"], Capture), from_json(row["outline"], CaptureOutline)
    return KeptCapture(row["id"], capture, outline, regions)


def read_capture_picture(collection: Collection, number: int) -> bytes:
    read_kept_capture(collection, number)
    return bytes(collection.execute("SELECT jpeg FROM kept_captures WHERE id = ?", (number,)).fetchone()[0])


def delete_capture(collection: Collection, number: int) -> None:
    collection.execute("DELETE FROM kept_captures WHERE id = ?", (number,))


def put_region(collection: Collection, capture: int, region: int | None, name: str, box: Box) -> DrawnRegion:
    """Store a new region, or the new name and box of one."""
    (region,) = collection.execute(
        "INSERT OR REPLACE INTO drawn_regions VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (region, capture, name, *astuple(box)),
    ).fetchone()
    return DrawnRegion(region, name, box)


def delete_region(collection: Collection, capture: int, region: int) -> None:
    collection.execute("DELETE FROM drawn_regions WHERE capture = ? AND id = ?", (capture, region))
