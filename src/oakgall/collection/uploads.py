"""The sources that lie within the collection's own folder, because they were dropped on the workbench."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from sqlite3 import Connection


def uploads_folder(folder: Path) -> Path:
    """Return it under the one spelling that is stored, by whichever link the collection was reached."""
    return folder.resolve() / "uploads"


def have_uploads_moved(connection: Connection, folder: Path) -> bool:
    return uploads_folder(folder).is_dir() and _recorded(connection) != _prefix(folder)


def follow_uploads(connection: Connection, folder: Path) -> None:
    """Point pages and captures at the uploads where they now are. The caller holds the transaction."""
    if old := _recorded(connection):
        _rewrite_paths(connection, old, uploads_folder(folder))
    connection.execute("REPLACE INTO uploads_folder VALUES (1, ?)", (_prefix(folder),))


def unused_uploads(connection: Connection, folder: Path, sources: Iterable[str]) -> list[Path]:
    """Return those of these sources that were dropped, and that no page or capture is now read from."""
    dropped = re.compile(re.escape(_prefix(folder)) + r"\d+[\\/]")  # and not put there by hand
    if not (candidates := {source for source in sources if dropped.match(source)}):
        return []
    pages = connection.execute("SELECT source FROM pages WHERE instr(source, ?) = 1", (_prefix(folder),))
    captures = connection.execute("SELECT atom FROM kept_captures, json_tree(capture) WHERE type = 'text'")
    return [Path(source) for source in sorted(candidates - {row[0] for row in (*pages, *captures)})]


def _rewrite_paths(connection: Connection, old: str, new: Path) -> None:
    def moved(path: str) -> str:
        # It may come from another system. Windows takes either separator, and uploads' names have neither.
        return str(new.joinpath(*PureWindowsPath(path.removeprefix(old)).parts))

    connection.create_function("moved", 1, moved)
    connection.execute("UPDATE pages SET source = moved(source) WHERE instr(source, ?) = 1", (old,))
    connection.execute("UPDATE books SET origin = moved(origin) WHERE instr(origin, ?) = 1", (old,))
    in_json = re.compile(re.escape(json.dumps(old).removesuffix('"')) + '[^"]*"')
    for number, capture in connection.execute("SELECT id, capture FROM kept_captures").fetchall():
        followed = in_json.sub(lambda found: json.dumps(moved(json.loads(found[0]))), capture)
        connection.execute("UPDATE kept_captures SET capture = ? WHERE id = ?", (followed, number))


def _recorded(connection: Connection) -> str:
    row = connection.execute("SELECT prefix FROM uploads_folder").fetchone()
    return row[0] if row else ""


def _prefix(folder: Path) -> str:
    return f"{uploads_folder(folder)}{os.sep}"
