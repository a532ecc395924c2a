"""Which books have which blocks, as bare names and numbers, so that only what matters need be read."""

import json
from collections.abc import Iterable
from sqlite3 import Connection


def blocks_in(connection: Connection, books: Iterable[str]) -> set[int]:
    select = """SELECT block FROM books JOIN pages ON book = books.id JOIN impressions ON page = pages.id
        WHERE name IN (SELECT value FROM json_each(?))"""
    return {block for (block,) in connection.execute(select, (json.dumps(list(books)),))}


def blocks_in_several_books(connection: Connection) -> list[int]:
    select = """SELECT block FROM impressions JOIN pages ON pages.id = page
        GROUP BY block HAVING min(book) != max(book)"""
    return [block for (block,) in connection.execute(select)]
