"""Keep ink comparisons, and read them back whole."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from sqlite3 import Connection
from typing import Any

from oakgall.geometry import Box
from oakgall.records.books import Failure
from oakgall.records.captures import Band, CapturePicture, Light, Region
from oakgall.records.inks import (
    InkComparison,
    InkMethod,
    InkPair,
    InkProfile,
    InkVerdict,
    TextureSettings,
    Unit,
)


def keep_comparison(connection: Connection, comparison: InkComparison) -> None:
    """Store a comparison in place of any earlier answer to the same question. Call it in a transaction."""
    question = _question(comparison)
    connection.execute("DELETE FROM ink_comparisons WHERE question = ?", (question,))
    settings, failures = _json(comparison.settings), _json(comparison.failures)
    number = connection.execute(
        "INSERT INTO ink_comparisons (question, method, version, unit, settings, failures)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (question, comparison.method, comparison.version, comparison.by, settings, failures),
    ).lastrowid
    connection.executemany(
        "INSERT INTO ink_captures VALUES (?, ?, ?, ?, ?, ?)",
        [(number, c.name, c.width, c.height, c.jpeg, _json(c.bands)) for c in comparison.captures],
    )
    connection.executemany(
        "INSERT INTO ink_regions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(number, r.name, r.capture, *astuple(r.box), _json(r.other)) for r in comparison.regions],
    )
    connection.executemany(
        "INSERT INTO ink_profiles VALUES (?, ?, ?, ?, ?)",
        [(number, p.name, p.windows, _json(p.shares), p.cause) for p in comparison.profiles],
    )
    connection.executemany(
        "INSERT INTO ink_pairs VALUES (?, ?, ?, ?, ?, ?)",
        [(number, p.a, p.b, p.similarity, p.verdict, p.reason) for p in comparison.pairs],
    )


def _question(comparison: InkComparison) -> str:
    """Digest what was asked. Captures count by their pictures, so moving the files changes nothing."""
    settings = comparison.settings
    asked = (
        comparison.method,
        comparison.by,
        str(settings.band),
        settings.clusters if settings.clusters_fixed else None,
        sorted((c.name, hashlib.sha256(c.jpeg).hexdigest()) for c in comparison.captures),
        sorted((r.capture, str(r.box)) for r in comparison.regions),
    )
    return hashlib.sha256(_json(asked).encode()).hexdigest()


def _json(value: object) -> str:
    return json.dumps(value, default=asdict)


def read_comparisons(connection: Connection) -> list[InkComparison]:
    """Return every comparison that is kept, oldest first."""
    query = "SELECT id, method, version, unit, settings, failures FROM ink_comparisons ORDER BY id"
    return [_comparison(connection, row) for row in connection.execute(query).fetchall()]


def _comparison(connection: Connection, row: Sequence[Any]) -> InkComparison:
    number, method, version, unit, settings, failures = row

    def rows(select: str) -> list[Any]:
        return connection.execute(f"{select} WHERE comparison = ? ORDER BY rowid", (number,)).fetchall()

    captures = rows("SELECT name, width, height, jpeg, bands FROM ink_captures")
    regions = rows("SELECT name, capture, x, y, width, height, other FROM ink_regions")
    profiles = rows("SELECT name, windows, shares, cause FROM ink_profiles")
    pairs = rows("SELECT a, b, similarity, verdict, reason FROM ink_pairs")
    return InkComparison(
        InkMethod(method),
        version,
        Unit(unit),
        _settings(settings),
        tuple(CapturePicture(name, w, h, jpeg, _bands(bands)) for name, w, h, jpeg, bands in captures),
        tuple(Region(name, capture, Box(*box), json.loads(other)) for name, capture, *box, other in regions),
        tuple(InkProfile(name, count, tuple(json.loads(p)), cause) for name, count, p, cause in profiles),
        tuple(InkPair(a, b, score, InkVerdict(verdict), reason) for a, b, score, verdict, reason in pairs),
        tuple(Failure(**failure) for failure in json.loads(failures)),
    )


def _settings(text: str) -> TextureSettings:
    fields = json.loads(text)
    return TextureSettings(Light(**fields.pop("band")), **fields)


def _bands(text: str) -> tuple[Band, ...]:
    return tuple(Band(band["source"], Light(**band["light"]), band["other"]) for band in json.loads(text))
