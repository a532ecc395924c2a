import sqlite3

import pytest

import oakgall


def test_add_carries_on_when_there_is_room_again(command, library, unbroken, contents, collection):
    """A limit on the size of files stops it as it makes the database, and then among the pages."""
    for limit in (20_000, 1_500_000):
        status, said = command("add", library, "-c", collection, "-j", 1, FILE_SIZE_LIMIT=limit).finish()
        assert status == 1
        assert said.startswith(f"Error: The disk that holds {collection} takes no more")
    assert 0 < len(contents(collection)["impressions"]) < len(unbroken["impressions"])
    assert command("add", library, "-c", collection, "-j", 1).finish()[0] == 0
    assert contents(collection) == unbroken


def test_a_full_disk_is_named(book_with, collection, contents, monkeypatch):
    book, connect = book_with(), sqlite3.connect

    def fill_up(step, done, total):
        connections[0].execute("PRAGMA max_page_count = 1")  # which SQLite raises to the present size

    connections = []
    with monkeypatch.context() as patch:
        patch.setattr(
            sqlite3, "connect", lambda *a, **k: connections.append(connect(*a, **k)) or connections[-1]
        )
        with pytest.raises(oakgall.CollectionError, match=f"The disk that holds {collection} is full"):
            oakgall.add(book, collection=collection, crops=True, jobs=1, progress=fill_up)
    assert contents(collection)["impressions"] == []
    assert oakgall.add(book, collection=collection, crops=True, jobs=1).impressions == 2
