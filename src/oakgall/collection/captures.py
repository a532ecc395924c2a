"""Captures that a user has brought into a collection, and the regions drawn on them."""

from dataclasses import dataclass, replace
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.decisions import carry_subjects
from oakgall.collection.ink_results import digest_of_source, from_json, to_json
from oakgall.collection.regions import free_name, settle_leaf
from oakgall.errors import Failure, UsageError
from oakgall.geometry import UNMOVED, Affine, Box
from oakgall.sources.captures import Capture
from oakgall.vision.fingerprint import SAME_COPY, Fingerprint, register_pages, take_fingerprint
from oakgall.vision.stack import Placement

THE_LEAF = "the leaf"  # the name of the region that says where the leaf lies, and is no sample of ink
_CAPTURES = "SELECT id, name, capture, outline, digest FROM kept_captures"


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
    clearest: int = 1  # which of `shown` has the clearest writing, from 1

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
    digest: str = ""  # of its first image. It is empty from format 1, until the leaf is brought again


def keep_capture(collection: Collection, capture: Capture, outline: CaptureOutline, jpeg: bytes) -> int:
    """Return the leaf's number. One that was here before, removed or not, keeps its name and its regions."""
    digest, fingerprint = digest_of_leaf(capture), fingerprint_of_picture(jpeg)
    leaves = [
        _kept(collection, row) for row in collection.execute(f"{_CAPTURES} ORDER BY removed, id").fetchall()
    ]
    alike = [leaf for leaf in leaves if _lights(leaf.capture) == _lights(capture)]
    same = next((leaf for leaf in alike if leaf.digest == digest), None)
    for leaf in alike if same is None else ():
        if placement := _photographed_again(collection, leaf, capture, Fingerprint(fingerprint)):
            carry_subjects(collection, placement, leaf=leaf.number)
            same = leaf
            break
    if same:
        capture = replace(
            capture, book=capture.book or same.capture.book, page=capture.page or same.capture.page
        )
    name = free_name(capture.name, {leaf.capture.name for leaf in leaves})
    (number,) = collection.execute(
        """INSERT INTO kept_captures (id, name, first_name, capture, outline, jpeg, digest, fingerprint)
        VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE
        SET (capture, outline, jpeg, digest, fingerprint, removed) = (?3, ?4, ?5, ?6, ?7, 0) RETURNING id""",
        (same and same.number, name, to_json(capture), to_json(outline), jpeg, digest, fingerprint),
    ).fetchone()
    settle_leaf(collection, number)
    return int(number)


def digest_of_leaf(capture: Capture) -> str:
    """The first image says which leaf it is, since the regions are in its pixels."""
    first = capture.grid or capture.bands[0]
    return digest_of_source(first.source) + (f"#{first.frame}" if first.frame else "")


def fingerprint_of_picture(jpeg: bytes) -> bytes:
    return take_fingerprint(Fingerprint(jpeg).grey)


def _lights(capture: Capture) -> list[str]:
    return sorted(str(band.light) for band in (*capture.bands, *capture.left_out))


def _photographed_again(
    collection: Collection, leaf: KeptCapture, capture: Capture, now: Fingerprint
) -> Affine | None:
    """Return how a leaf lies on a new image of it. If its own is still there, that is a second leaf."""
    old, new = (one.grid or one.bands[0] for one in (leaf.capture, capture))
    is_elsewhere = (old.source, old.frame) != (new.source, new.frame)
    if is_elsewhere and digest_of_source(old.source) and leaf.digest in ("", digest_of_leaf(leaf.capture)):
        return None
    (jpeg,) = collection.execute("SELECT jpeg FROM kept_captures WHERE id = ?", (leaf.number,)).fetchone()
    likeness = register_pages(Fingerprint(fingerprint_of_picture(jpeg)), now)
    if likeness.typical < SAME_COPY:
        return None
    return UNMOVED if likeness.placement.is_slight else likeness.placement


def read_kept_captures(collection: Collection) -> list[KeptCapture]:
    return [
        _kept(collection, row)
        for row in collection.execute(f"{_CAPTURES} WHERE NOT removed ORDER BY id").fetchall()
    ]


def read_kept_capture(collection: Collection, number: int) -> KeptCapture:
    row = collection.execute(f"{_CAPTURES} WHERE id = ? AND NOT removed", (number,)).fetchone()
    if row is None:
        raise UsageError(f"There is no capture {number}. It may have been removed.")
    return _kept(collection, row)


def _kept(collection: Collection, row: Row) -> KeptCapture:
    query = "SELECT id, name, x, y, width, height FROM drawn_regions WHERE capture = ? ORDER BY id"
    drawn = collection.execute(query, (row["id"],))
    regions = tuple(DrawnRegion(region, name, Box(*box)) for region, name, *box in drawn)
    capture, outline = from_json(row["capture"], Capture), from_json(row["outline"], CaptureOutline)
    return KeptCapture(row["id"], replace(capture, name=row["name"]), outline, regions, row["digest"])


def read_capture_picture(collection: Collection, number: int) -> bytes:
    read_kept_capture(collection, number)
    return bytes(collection.execute("SELECT jpeg FROM kept_captures WHERE id = ?", (number,)).fetchone()[0])


def withdraw_capture(collection: Collection, number: int) -> None:
    """It gives up its name, and is known again if it is brought again."""
    if collection.execute("UPDATE kept_captures SET removed = 1 WHERE id = ?", (number,)).rowcount:
        settle_leaf(collection, number)
