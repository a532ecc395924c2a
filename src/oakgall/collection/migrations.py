"""Bring a database to the current format. Version N is made from N - 1 by the scripts in schema/vN."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from oakgall.errors import CollectionError

SCHEMA = files("oakgall.collection") / "schema"


def migrate(connection: sqlite3.Connection, path: Path, schema: Traversable = SCHEMA) -> None:
    """Apply the steps that the database lacks, after copying it. Each commits with its version."""
    version = _version(connection)
    latest = sum(step.name.startswith("v") for step in schema.iterdir())
    if version > latest:
        raise CollectionError(
            f"{path} is in format {version}, and this oakgall reads up to {latest}. Upgrade oakgall."
        )
    if version == 0:
        connection.execute("PRAGMA journal_mode = WAL")  # people can read while `add` writes
    elif version < latest:
        with closing(sqlite3.connect(path.with_name(f"{path.stem}-format-{version}.backup"))) as backup:
            connection.backup(backup)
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


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]
