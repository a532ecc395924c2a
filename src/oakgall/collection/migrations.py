"""Bring a database to the current format. Version N is made from N - 1 by the scripts in schema/vN."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from oakgall.errors import CollectionError
from oakgall.files import temporary_file

SCHEMA = files("oakgall.collection") / "schema"
DERIVED_FILES = ("cache/index/*.codes", "cache/mst.npz", "cache/pgh.npz")  # within a collection


def is_current(connection: sqlite3.Connection, path: Path, schema: Traversable = SCHEMA) -> bool:
    """Tell whether a database is in the current format, and refuse one that is newer."""
    version, latest = _version(connection), _latest(schema)
    if version > latest:
        raise CollectionError(
            f"{path} is in format {version}, and this oakgall reads up to {latest}. Upgrade oakgall."
        )
    return version == latest


def migrate(
    connection: sqlite3.Connection, path: Path, schema: Traversable = SCHEMA, keep_old: bool = True
) -> bool:
    """Apply the steps that the database lacks, each in one transaction. Tell whether it was an older one."""
    is_current(connection, path, schema)
    version, latest = _version(connection), _latest(schema)
    try:
        connection.execute("SELECT 1 FROM sqlite_master LIMIT 0")
    except UnicodeDecodeError as error:  # SQLite's own message quotes the garbled schema
        damage = sqlite3.DatabaseError("malformed database schema")
        damage.sqlite_errorname = "SQLITE_CORRUPT"
        raise damage from error
    if version == 0:
        _forget_predecessor(path.parent)
        connection.execute("PRAGMA journal_mode = WAL")  # people can read while `add` writes
    elif version < latest and keep_old:
        _copy_first(connection, version, path.with_name(f"{path.stem}-format-{version}.backup"))
    for step in range(version + 1, latest + 1):
        scripts = sorted((schema / f"v{step}").iterdir(), key=lambda script: script.name)
        statements = "\n".join(
            script.read_text("utf-8") for script in scripts if script.name.endswith(".sql")
        )
        try:
            connection.executescript(f"BEGIN IMMEDIATE;\n{statements}\nPRAGMA user_version = {step}; COMMIT;")
        except sqlite3.OperationalError:
            connection.rollback()
            if _version(connection) < step:  # else another program got there first
                raise
    return 0 < version < latest


def _forget_predecessor(folder: Path) -> None:
    """Caches name pictures by their ids, which a new database gives out afresh, perhaps to other pictures."""
    for pattern in DERIVED_FILES:
        for path in folder.glob(pattern):
            path.unlink(missing_ok=True)


def _copy_first(connection: sqlite3.Connection, version: int, backup: Path) -> None:
    """Give a copy the backup's name only once it has proved whole, so no half replaces an earlier one."""
    with temporary_file(backup.parent) as partial:
        with closing(sqlite3.connect(partial)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which can be read anywhere
            if _version(copy) != version:  # another program has migrated it meanwhile, and made the backup
                return
            if (state := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise CollectionError(
                    f"The collection in {backup.parent} was not brought to the present format, because it "
                    f"is damaged ({state}). Check and rebuild it with the oakgall that made it."
                )
        partial.replace(backup)


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _latest(schema: Traversable) -> int:
    return sum(step.name.startswith("v") for step in schema.iterdir())
