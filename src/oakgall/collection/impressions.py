"""Impressions, under numbers that last."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, field
from itertools import chain, islice
from sqlite3 import Row

from oakgall.collection import Collection
from oakgall.collection.decisions import ON_A_BOX, Action, said_of_blocks, standing_on
from oakgall.collection.grouping import regroup
from oakgall.collection.pages import PAGE_COLUMNS, page_from
from oakgall.collection.pictures import drop_picture, store_picture
from oakgall.collection.verdicts import first_match_in_block
from oakgall.errors import as_number
from oakgall.geometry import Box
from oakgall.paths import as_typed
from oakgall.sources.books import Page
from oakgall.vision.detection import Kind

SAME_BOX_OVERLAP = 0.5  # overlap at which a box on a page that is read anew is the one that was there
MAX_LOOKED_UP = 1000  # impressions; for more it is quicker to read every decision than to look for theirs

_SELECT = f"""SELECT impressions.id, page, x, y, impressions.width, impressions.height, kind, block,
    {PAGE_COLUMNS} FROM impressions JOIN pages ON pages.id = page JOIN books ON books.id = pages.book"""
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Impression:
    """One printing of an ornament on a page."""

    id: int
    page: Page
    box: Box = field(repr=False)
    kind: Kind = field(repr=False)
    block: int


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


def read_impressions(
    collection: Collection, *, book: str | None = None, block: int | None = None
) -> list[Impression]:
    return list(each_impression(collection, book=book, block=block))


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


def store_analysis(collection: Collection, page: int, analysis: PageAnalysis) -> None:
    """Keep what was seen on a page, as far as no person has drawn, moved or deleted a box there.

    What the page held before and is not seen again is withdrawn, unless a decision names it.
    """
    before = collection.execute("SELECT width, height FROM pages WHERE id = ?", (page,)).fetchone()
    rows = collection.execute("SELECT * FROM impressions WHERE page = ? ORDER BY id", (page,)).fetchall()
    earlier = {row["id"]: _rescaled(_box(row), before["width"], before["height"], analysis) for row in rows}
    said = standing_on(collection, pages=[page])
    by_hand = [decision.subjects[0] for decision in said if decision.action in ON_A_BOX]
    pinned = {subject.impression for subject in by_hand}
    settled = [box for number, box in earlier.items() if number in pinned]
    places = [subject.place for subject in by_hand]
    settled += [_rescaled(place.box, place.width, place.height, analysis) for place in places if place.box]
    free = {number: box for number, box in earlier.items() if number not in pinned}
    found_again = _place_crops(collection, page, analysis.crops, free, settled)
    named = {subject.impression for decision in said for subject in decision.subjects}
    for number in sorted(earlier.keys() - found_again):
        if number in named:
            move = "UPDATE impressions SET x = ?, y = ?, width = ?, height = ? WHERE id = ?"
            collection.execute(move, (*astuple(earlier[number]), number))
        else:
            withdraw_impression(collection, number)
    collection.execute(
        "UPDATE pages SET width = ?, height = ?, analysed_by = ? WHERE id = ?",
        (analysis.width, analysis.height, analysis.method, page),
    )
    regroup(collection, earlier)


def _place_crops(
    collection: Collection, page: int, crops: Iterable[Crop], free: dict[int, Box], settled: list[Box]
) -> set[int]:
    """Enter each under the number of a `free` box in its place or, unless that is `settled`, a new one.

    Return the numbers that were found again.
    """
    unseen = dict(free)
    for crop in crops:
        if there := [number for number, box in unseen.items() if box.overlap(crop.box) >= SAME_BOX_OVERLAP]:
            del unseen[there[0]]
            place_impression(collection, there[0], page, crop)
        elif all(box.overlap(crop.box) < SAME_BOX_OVERLAP for box in settled):
            place_impression(collection, None, page, crop)
    return free.keys() - unseen.keys()


def withdraw_pages(collection: Collection, pages: list[int]) -> None:
    listed = (json.dumps(pages),)
    numbers = [
        row[0] for row in collection.execute(f"SELECT id FROM impressions WHERE page {_AMONG}", listed)
    ]
    for number in numbers:
        withdraw_impression(collection, number)
    collection.execute(f"DELETE FROM pages WHERE id {_AMONG}", listed)
    regroup(collection, numbers)


def withdraw_impression(collection: Collection, number: int) -> None:
    """Pass its number, and any that it has inherited, to an impression that matched it.

    A number that a block now has gets no heir here, since it must go to the first that is left of the block.
    """
    collection.execute(
        "UPDATE impressions SET page = NULL, heir = iif(id = block, NULL, ?2) WHERE id = ?1 OR heir = ?1",
        (number, first_match_in_block(collection, number)),
    )
    drop_picture(collection, number)


def place_impression(collection: Collection, number: int | None, page: int, crop: Crop) -> int:
    """Put the impression of this number, or a new one, where the ornament was seen."""
    box = crop.box
    (number,) = collection.execute(
        """INSERT INTO impressions (id, page, x, y, width, height, kind) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE
        SET page = ?2, x = ?3, y = ?4, width = ?5, height = ?6, kind = ?7, heir = NULL RETURNING id""",
        (number, page, box.x, box.y, box.width, box.height, crop.kind),
    ).fetchone()
    collection.execute("UPDATE impressions SET block = id WHERE id = ? AND block IS NULL", (number,))
    store_picture(collection, number, crop.picture)
    return number


def _box(row: Row) -> Box:
    return Box(row["x"], row["y"], row["width"], row["height"])


def _rescaled(box: Box, width: int, height: int, analysis: PageAnalysis) -> Box:
    return box.scaled(analysis.width / width, analysis.height / height)


def _each(collection: Collection, condition: str, *values: object) -> Iterator[Impression]:
    return _impressions(
        collection, collection.execute(f"{_SELECT} WHERE {condition} ORDER BY impressions.id", values)
    )


def _impressions(collection: Collection, rows: Iterable[Row]) -> Iterator[Impression]:
    """Yield the impressions in these rows. A kind that a person gave a block is that of them all."""
    first = list(islice(rows := iter(rows), MAX_LOOKED_UP))
    blocks = [row["block"] for row in first] if len(first) < MAX_LOOKED_UP else None
    said = said_of_blocks(collection, [Action.KIND], blocks)
    kinds = {block: given[Action.KIND] for block, given in said.items()}
    last = None
    for row in chain(first, rows):
        number, place, x, y, width, height, kind, block = row[:8]
        if place != last:
            page, last = page_from(row), place
        yield Impression(number, page, Box(x, y, width, height), Kind(kinds.get(block) or kind), block)
