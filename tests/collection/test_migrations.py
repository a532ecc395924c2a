import sqlite3
from contextlib import closing

import pytest

from oakgall.collection import Collection
from oakgall.collection.migrations import migrate
from oakgall.errors import CollectionError, UsageError


@pytest.fixture
def upgrade(tmp_path):
    """Add a step to a schema, and bring one database up to it."""

    def apply(version, script):
        (tmp_path / "schema" / f"v{version}").mkdir(parents=True)
        (tmp_path / "schema" / f"v{version}" / "step.sql").write_text(script)
        with closing(sqlite3.connect(tmp_path / "a.sqlite", isolation_level=None)) as connection:
            migrate(connection, tmp_path / "a.sqlite", tmp_path / "schema")

    return apply


def state(path):
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute("SELECT * FROM notes").fetchall()
        return connection.execute("PRAGMA user_version").fetchone()[0], rows


def test_a_migration_keeps_the_data_and_a_backup(upgrade, tmp_path):
    upgrade(1, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept');")
    upgrade(2, "ALTER TABLE notes ADD author DEFAULT 'nobody';")
    assert state(tmp_path / "a.sqlite") == (2, [("kept", "nobody")])
    assert state(tmp_path / "a-format-1.backup") == (1, [("kept",)])


def test_a_failed_migration_changes_nothing(upgrade, tmp_path):
    upgrade(1, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept');")
    with pytest.raises(sqlite3.OperationalError):
        upgrade(2, "DELETE FROM notes; ALTER TABLE missing ADD x;")
    assert state(tmp_path / "a.sqlite") == (1, [("kept",)])


def test_a_newer_collection_is_refused_untouched(collection):
    with Collection(collection).open(create=True) as opened:
        opened.execute("PRAGMA user_version = 99")
    before = (collection / "oakgall.sqlite").read_bytes()
    with pytest.raises(CollectionError, match="format 99"), Collection(collection).open():
        pass
    assert (collection / "oakgall.sqlite").read_bytes() == before


def test_only_a_request_to_create_makes_a_collection(collection):
    with pytest.raises(UsageError, match="no collection"), Collection(collection).open():
        pass
    assert not collection.exists()


def test_a_file_that_is_no_database_is_named(collection):
    collection.mkdir()
    (collection / "oakgall.sqlite").write_text("Not a database, but somebody's notes.")
    with pytest.raises(CollectionError, match="not a database"), Collection(collection).open():
        pass


def test_a_backup_holds_what_is_still_in_the_write_ahead_log(upgrade, tmp_path):
    upgrade(1, "CREATE TABLE notes (text);")
    with closing(sqlite3.connect(tmp_path / "a.sqlite", isolation_level=None)) as other:
        other.execute("INSERT INTO notes VALUES ('recent')")
        upgrade(2, "DELETE FROM notes;")
    assert [path.name for path in tmp_path.glob("*.backup*")] == ["a-format-1.backup"]
    assert state(tmp_path / "a-format-1.backup") == (1, [("recent",)])


def test_a_copy_that_is_not_whole_stops_the_migration_and_replaces_no_backup(upgrade, tmp_path):
    upgrade(1, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept'); CREATE TABLE more (text);")
    with pytest.raises(sqlite3.OperationalError):
        upgrade(2, "DROP TABLE missing;")
    (tmp_path / "a.sqlite").write_bytes((tmp_path / "a.sqlite").read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(CollectionError, match="is damaged"):
        upgrade(3, "")
    with closing(sqlite3.connect(tmp_path / "a-format-1.backup")) as backup:
        assert backup.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert (state(tmp_path / "a.sqlite")[0], list(tmp_path.glob("*.part*"))) == (1, [])
