"""The pictures of whole pages, and which of those pages were printed from one setting of type."""

from collections.abc import Iterable
from dataclasses import dataclass

from oakgall.collection import Collection
from oakgall.collection.decisions import Action, standing


@dataclass(frozen=True, slots=True)
class SharedSetting:
    """Two pages, by their ids, and how well their type agrees."""

    a: int
    b: int
    agreement: float


def store_page_picture(collection: Collection, page: int, jpeg: bytes) -> None:
    """Give a page its picture, to be collated, or none. What was concluded from an earlier one goes."""
    collection.execute("DELETE FROM page_pictures WHERE id = ?", (page,))
    if jpeg:
        collection.execute("INSERT INTO page_pictures VALUES (?, ?)", (page, jpeg))
        collection.execute("INSERT INTO uncollated_pages VALUES (?)", (page,))


def read_page_picture(collection: Collection, page: int) -> bytes:
    return collection.execute("SELECT jpeg FROM page_pictures WHERE id = ?", (page,)).fetchone()[0]


def pages_without_pictures(collection: Collection) -> set[int]:
    """Return those that have an impression of a block."""
    select = (
        "SELECT page FROM impressions WHERE kind != 'fleuron' AND page EXCEPT SELECT id FROM page_pictures"
    )
    return {page for (page,) in collection.execute(select)}


def uncollated_pages(collection: Collection) -> list[int]:
    """Those with one block stand together, so that a worker meets the same pages again."""
    select = """SELECT id FROM uncollated_pages AS own
        ORDER BY (SELECT min(block) FROM impressions WHERE page = own.id), id"""
    return [page for (page,) in collection.execute(select)]


def store_settings(
    collection: Collection, collated: Iterable[int], found: Iterable[SharedSetting], method: str
) -> None:
    rows = [(*sorted((setting.a, setting.b)), setting.agreement, method) for setting in found]
    collection.executemany("REPLACE INTO settings VALUES (?, ?, ?, ?)", rows)
    collection.executemany("DELETE FROM uncollated_pages WHERE id = ?", [(page,) for page in collated])


def read_settings(collection: Collection) -> list[tuple[SharedSetting, str, str]]:
    """Return those of the pages that are in books, with the names of the two books, the surest first."""
    rows = collection.execute(
        """SELECT a, b, agreement, one.name, other.name FROM settings
        CROSS JOIN pages AS first ON first.id = a CROSS JOIN books AS one ON one.id = first.book
        CROSS JOIN pages AS second ON second.id = b CROSS JOIN books AS other ON other.id = second.book
        ORDER BY agreement DESC, a, b"""
    )
    return [(SharedSetting(a, b, agreement), one, other) for a, b, agreement, one, other in rows]


def separate_editions(collection: Collection) -> set[frozenset[str]]:
    """Return the pairs of books that a person has ruled to be two editions, whatever type they share."""
    select = "SELECT name FROM books WHERE id IN (?, ?)"
    return {
        frozenset(name for (name,) in collection.execute(select, [subject.book for subject in said.subjects]))
        for said in standing(collection, [Action.TWO_EDITIONS])
    }
