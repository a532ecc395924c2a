"""Impressions, under numbers that last."""

from sqlite3 import Connection, Row

from oakgall.collection.blocks import regroup
from oakgall.collection.pages import PAGE_COLUMNS, page_from
from oakgall.collection.pictures import drop_picture, store_picture
from oakgall.geometry import Box
from oakgall.records.ornaments import Impression, Kind, PageAnalysis, Sighting

FOUND_AGAIN = 0.5  # overlap at which a box on a page that is read anew is the one that was there

_SELECT = f"""SELECT impressions.*, {PAGE_COLUMNS} FROM impressions
    JOIN pages ON pages.id = impressions.page JOIN books ON books.id = pages.book"""


def read_impressions(
    connection: Connection, *, book: str | None = None, block: int | None = None
) -> list[Impression]:
    """Return the impressions in order of number: all of them, or those of one book or block."""
    filters = {"books.name": book, "impressions.block": block}
    wanted = {column: value for column, value in filters.items() if value is not None}
    condition = " AND ".join(f"{column} = ?" for column in wanted) or "TRUE"
    rows = connection.execute(f"{_SELECT} WHERE {condition} ORDER BY impressions.id", list(wanted.values()))
    return [_impression(row) for row in rows]


def read_impression(connection: Connection, number: int) -> Impression | None:
    row = connection.execute(f"{_SELECT} WHERE impressions.id = ?", (number,)).fetchone()
    return _impression(row) if row else None


def store_analysis(connection: Connection, page: int, analysis: PageAnalysis) -> None:
    """Keep what was seen on a page. Of what it held before, what is not seen again is withdrawn."""
    before = connection.execute("SELECT width, height FROM pages WHERE id = ?", (page,)).fetchone()
    rows = connection.execute("SELECT * FROM impressions WHERE page = ? ORDER BY id", (page,)).fetchall()
    earlier = {
        row["id"]: _box(row).scaled(analysis.width / before["width"], analysis.height / before["height"])
        for row in rows
    }
    for sighting in analysis.sightings:
        again = next((one for one, box in earlier.items() if box.overlap(sighting.box) >= FOUND_AGAIN), None)
        earlier.pop(again, None)
        store_picture(connection, _place(connection, again, page, sighting), sighting.picture)
    for number in earlier:
        _withdraw(connection, number)
    connection.execute(
        "UPDATE pages SET width = ?, height = ?, analysed_by = ? WHERE id = ?",
        (analysis.width, analysis.height, analysis.method, page),
    )
    regroup(connection, [row["id"] for row in rows])


def withdraw_page(connection: Connection, page: int) -> None:
    numbers = [row[0] for row in connection.execute("SELECT id FROM impressions WHERE page = ?", (page,))]
    for number in numbers:
        _withdraw(connection, number)
    connection.execute("DELETE FROM pages WHERE id = ?", (page,))
    regroup(connection, numbers)


def _withdraw(connection: Connection, number: int) -> None:
    drop_picture(connection, number)
    connection.execute("UPDATE impressions SET page = NULL WHERE id = ?", (number,))


def _place(connection: Connection, number: int | None, page: int, sighting: Sighting) -> int:
    """Put the impression of this number, or a new one, where the ornament was seen."""
    box = sighting.box
    (number,) = connection.execute(
        """INSERT INTO impressions (id, page, x, y, width, height, kind) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (id) DO UPDATE SET x = ?3, y = ?4, width = ?5, height = ?6, kind = ?7 RETURNING id""",
        (number, page, box.x, box.y, box.width, box.height, sighting.kind),
    ).fetchone()
    connection.execute("UPDATE impressions SET block = id WHERE id = ? AND block IS NULL", (number,))
    return number


def _box(row: Row) -> Box:
    return Box(row["x"], row["y"], row["width"], row["height"])


def _impression(row: Row) -> Impression:
    return Impression(row["id"], page_from(row), _box(row), Kind(row["kind"]), row["block"])
