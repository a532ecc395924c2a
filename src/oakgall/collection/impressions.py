"""Impressions, under numbers that last."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from itertools import chain, islice
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.decisions import Action
from oakgall.collection.descriptions import said_of_blocks
from oakgall.collection.grouping import regroup
from oakgall.collection.pages import PAGE_COLUMNS, page_from
from oakgall.collection.pictures import drop_picture, store_picture
from oakgall.collection.verdicts import nearest_matches
from oakgall.errors import as_number
from oakgall.geometry import Box
from oakgall.paths import as_typed
from oakgall.sources.books import MM_PER_INCH, Page
from oakgall.vision.detection import Kind

SAME_BOX_OVERLAP = 0.5  # at which two boxes on a page are round one ornament
MAX_LOOKED_UP = 1000  # impressions; for more it is quicker to read every decision than to look for theirs

_SELECT = f"""SELECT impressions.id, page, x, y, impressions.width, impressions.height, kind, block,
    {PAGE_COLUMNS} FROM impressions JOIN pages ON pages.id = page JOIN books ON books.id = pages.book"""
# SQL for a group of a block's impressions: the commonest kind among them, and of equals the first.
DETECTED_KIND = """iif(min(kind) = max(kind), min(kind), (
    SELECT kind FROM impressions AS own WHERE own.block = impressions.block AND own.page IS NOT NULL
    GROUP BY kind ORDER BY count(*) DESC, min(id) LIMIT 1))"""
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Impression:
    """One printing of an ornament on a page."""

    id: int
    page: Page
    box: Box = field(repr=False)
    kind: Kind = field(repr=False)
    block: int
    dpi: float | None = field(
        default=None, repr=False, compare=False
    )  # in a listing, if its book has a scale

    @property
    def millimetres(self) -> tuple[float, float] | None:
        """The width and height of its box, if the scale is known."""
        if self.dpi is None:
            return None
        return round(self.box.width * MM_PER_INCH / self.dpi, 1), round(
            self.box.height * MM_PER_INCH / self.dpi, 1
        )


@dataclass(frozen=True, slots=True)
class Crop:
    """An ornament on a page with its working picture, before it has a number."""

    box: Box
    kind: Kind
    picture: bytes


@dataclass(frozen=True, slots=True)
class PageAnalysis:
    """What was seen on a page of this upright, full size."""

    width: int
    height: int
    crops: tuple[Crop, ...]
    method: str

    fingerprint: bytes = field(repr=False)
    picture: bytes = field(default=b"", repr=False)  # of the whole page, if it has a block


def read_impressions(
    collection: Collection, *, book: str | None = None, block: int | None = None
) -> list[Impression]:
    return list(each_impression(collection, book=book, block=block))


def measured(impressions: Iterable[Impression], scales: Mapping[str, float]) -> Iterator[Impression]:
    """Yield the impressions, each with its book's scale if that has one."""
    return (
        replace(own, dpi=scales[own.page.book]) if own.page.book in scales else own for own in impressions
    )


def each_impression(
    collection: Collection, *, book: str | None = None, block: int | None = None
) -> Iterator[Impression]:
    """Yield the impressions in order of number: all of them, or those of one book or block."""
    filters = {"books.name": book and as_typed(book), "impressions.block": block}
    wanted = {column: value for column, value in filters.items() if value is not None}
    return _each(collection, " AND ".join(f"{column} = ?" for column in wanted) or "TRUE", *wanted.values())


def impressions_of_blocks(collection: Collection, blocks: Iterable[int]) -> Iterator[Impression]:
    return _each(collection, f"block {_AMONG}", json.dumps(list(blocks)))


def impressions_numbered(collection: Collection, numbers: Iterable[int]) -> dict[int, Impression]:
    return {
        impression.id: impression
        for impression in _each(collection, f"impressions.id {_AMONG}", json.dumps(list(numbers)))
    }


def impressions_on_canvases(collection: Collection) -> list[Impression]:
    return list(_each(collection, "canvas IS NOT NULL"))


def read_impression(collection: Collection, number: int) -> Impression | None:
    return next(_each(collection, "impressions.id = ?", as_number(number)), None)


def read_impressions_on(collection: Collection, pages: list[int]) -> dict[int, list[Impression]]:
    """Return the impressions on each of these pages that has any, from the top down."""
    rows = collection.execute(f"{_SELECT} WHERE page {_AMONG} ORDER BY y, x", (json.dumps(pages),)).fetchall()
    found: dict[int, list[Impression]] = {}
    for row, impression in zip(rows, _impressions(collection, rows), strict=True):
        found.setdefault(row["page"], []).append(impression)
    return found


def withdraw_pages(collection: Collection, pages: list[int]) -> list[int]:
    """Take pages out of their books, and return the impressions that go with them."""
    listed = (json.dumps(pages),)
    numbers = [
        row[0] for row in collection.execute(f"SELECT id FROM impressions WHERE page {_AMONG}", listed)
    ]
    withdraw_impressions(collection, numbers)
    collection.execute(f"UPDATE pages SET book = NULL WHERE id {_AMONG}", listed)
    regroup(collection, numbers)
    return numbers


def withdraw_impressions(collection: Collection, numbers: Sequence[int]) -> None:
    """Pass their numbers and their joins, and any that they have inherited, to impressions that matched them.

    A number that a block now has gets no heir here, since it must go to the first that is left of the block.
    """
    stand_ins = nearest_matches(collection, numbers)
    for number in numbers:
        passing = number, stand_ins.get(number)
        collection.execute(
            "UPDATE impressions SET heir = iif(id = block, NULL, ?2) WHERE id = ?1 OR heir = ?1", passing
        )
        collection.execute("UPDATE impressions SET stand_in = ?2 WHERE stand_in = ?1 AND ?2", passing)
        collection.execute(
            "UPDATE impressions SET last_page = page, page = NULL, stand_in = ?2 WHERE id = ?1 AND page",
            passing,
        )
        drop_picture(collection, number)


@dataclass(frozen=True, slots=True)
class NumberedBox:
    """An impression that is on a page, or was and may be found there again."""

    id: int
    box: Box
    kind: Kind
    is_present: bool
    last_digest: str | None  # if it left the page


def numbered_on(collection: Collection, page: int) -> list[NumberedBox]:
    rows = collection.execute(
        """SELECT id, x, y, width, height, kind, page, last_digest FROM impressions
        WHERE page = ?1 OR last_page = ?1 ORDER BY id""",
        (page,),
    )
    return [NumberedBox(row[0], Box(*row[1:5]), Kind(row[5]), bool(row[6]), row[7]) for row in rows]


def move_withdrawn(
    collection: Collection, number: int, page: int, box: Box, last_digest: str | None = None
) -> None:
    """Say where a withdrawn impression would now be and, if it has left, which scan last showed it."""
    collection.execute(
        """UPDATE impressions SET (last_page, x, y, width, height, last_digest) = (?, ?, ?, ?, ?, ?)
        WHERE id = ? AND page IS NULL""",
        (page, *astuple(box), last_digest, number),
    )


def place_impression(collection: Collection, number: int | None, page: int, crop: Crop) -> int:
    """Put the impression of this number, or a new one, where the ornament was seen."""
    box = crop.box
    (number,) = collection.execute(
        """INSERT INTO impressions (id, page, x, y, width, height, kind) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE
        SET page = ?2, x = ?3, y = ?4, width = ?5, height = ?6, kind = ?7, heir = NULL,
        last_page = NULL, last_digest = NULL, stand_in = NULL RETURNING id""",
        (number, page, box.x, box.y, box.width, box.height, crop.kind),
    ).fetchone()
    collection.execute("UPDATE impressions SET block = id WHERE id = ? AND block IS NULL", (number,))
    store_picture(collection, number, crop.picture)
    return number


def _each(collection: Collection, condition: str, *values: object) -> Iterator[Impression]:
    return _impressions(
        collection, collection.execute(f"{_SELECT} WHERE {condition} ORDER BY impressions.id", values)
    )


def _impressions(collection: Collection, rows: Iterable[Row]) -> Iterator[Impression]:
    """Yield the impressions in these rows, each with the kind of its block."""
    first = list(islice(rows := iter(rows), MAX_LOOKED_UP))
    blocks = [row["block"] for row in first] if len(first) < MAX_LOOKED_UP else None
    said = said_of_blocks(collection, [Action.KIND], blocks)
    among = "" if blocks is None else f"block {_AMONG} AND"
    select = f"""SELECT block, {DETECTED_KIND} FROM impressions WHERE {among} +page IS NOT NULL
        GROUP BY block HAVING min(kind) != max(kind)"""
    kinds = dict(collection.execute(select, () if blocks is None else (json.dumps(blocks),)).fetchall())
    kinds |= {block: given[Action.KIND] for block, given in said.items()}
    last = None
    for row in chain(first, rows):
        number, place, x, y, width, height, kind, block = row[:8]
        if place != last:
            page, last = page_from(row), place
        yield Impression(number, page, Box(x, y, width, height), Kind(kinds.get(block) or kind), block)
