"""The log of what people have said. Entries are only ever added: taking one back is another entry."""

from sqlite3 import Connection

from oakgall.records.decisions import Decision
from oakgall.records.ornaments import Ruling


def rulings_on(connection: Connection, impression: int) -> dict[int, Ruling]:
    """Return the standing decisions on whether this impression and another are one block, by number."""
    rows = connection.execute(
        """SELECT id, a, b, action = 'same' FROM decisions
        WHERE (a = ?1 OR b = ?1) AND action IN ('same', 'not the same')
        AND NOT EXISTS (SELECT 1 FROM decisions AS later WHERE later.undoes = decisions.id)""",
        (impression,),
    )
    return {number: Ruling(a, b, bool(same)) for number, a, b, same in rows}


def decisions_about_book(connection: Connection, book: int) -> list[Decision]:
    """Return the standing decisions that name any of a book's impressions."""
    rows = connection.execute(
        """WITH own AS (SELECT impressions.id FROM impressions JOIN pages ON pages.id = page WHERE book = ?)
        SELECT id, made_at, author, action, a, b FROM decisions
        WHERE (a IN own OR b IN own) AND undoes IS NULL
        AND NOT EXISTS (SELECT 1 FROM decisions AS later WHERE later.undoes = decisions.id) ORDER BY id""",
        (book,),
    )
    return [Decision(*row) for row in rows]
