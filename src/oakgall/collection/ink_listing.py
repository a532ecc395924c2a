"""List the ink results, each with its time and settings, and whether its leaf has changed since."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Row
from typing import Any

from oakgall.collection import Collection
from oakgall.collection.captures import THE_LEAF, KeptCapture, read_kept_captures
from oakgall.collection.ink_results import AskedLeaf
from oakgall.geometry import Box

_CHANGES = {
    "images": "Its images, or how they are read, have changed since.",
    "leaf": "The leaf has been redrawn since.",
    "region": "A region has been moved or deleted since.",
}


@dataclass(frozen=True, slots=True)
class ResultEntry:
    """A line in the list of ink results."""

    key: str  # stays the same when the question is asked again
    kind: str  # comparison, survey or type
    captures: tuple[str, ...]
    regions: tuple[str, ...]
    leaves: tuple[int, ...]  # the kept captures among them
    made_at: str  # ISO 8601, UTC. Release 0.1.0 kept no time
    settings: str
    findings: str
    stale: str  # why it is no longer the answer for its leaves as they are, if so


def asked_of(leaf: KeptCapture, boxes: Iterable[Box]) -> AskedLeaf:
    """Return the leaf with what an answer about these regions of it rests on."""
    capture = leaf.capture
    drawn = next((region.box for region in leaf.regions if region.name == THE_LEAF), None)
    images = f"images {leaf.digest} {capture.aligned} {capture.bands[0].linear}"
    return AskedLeaf(leaf.number, (images, f"leaf {drawn}", *(f"region {box}" for box in boxes)))


def list_results(collection: Collection) -> list[ResultEntry]:
    """Say what each result is about, newest first, without reading its pictures."""
    present = {
        leaf.number: asked_of(leaf, (region.box for region in leaf.regions)).basis
        for leaf in read_kept_captures(collection)
    }
    rows = collection.execute(
        """SELECT id, question, kind, made_at, json_remove(
            record, '$.strokes', '$.maps', '$.passages', '$.curves', '$.profiles'
        ) AS record FROM ink_results ORDER BY id DESC"""
    )
    return [_entry(collection, row, present) for row in rows.fetchall()]


def _entry(collection: Collection, row: Row, present: Mapping[int, tuple[str, ...]]) -> ResultEntry:
    record = json.loads(row["record"])
    select = "SELECT name, leaf, basis FROM ink_captures WHERE result = ? ORDER BY id"
    captures = collection.execute(select, (row["id"],)).fetchall()
    regions = [record["like"]] if record.get("like") else record.get("regions", ())
    changed = (
        fact.split()[0]
        for _, leaf, basis in captures
        for fact in json.loads(basis)
        if leaf in present and fact not in present[leaf]
    )
    return ResultEntry(
        row["question"],
        row["kind"],
        tuple(name for name, _, _ in captures),
        () if record.get("by") == "capture" else tuple(region["name"] for region in regions),
        tuple(leaf for _, leaf, _ in captures if leaf),
        row["made_at"],
        _settings(record),
        _findings(record),
        _CHANGES.get(next(changed, ""), ""),
    )


def _settings(record: Mapping[str, Any]) -> str:
    said = [f"{record.get('method', 'spectrum')}, version {record['version']}"]
    if texture := record.get("settings"):
        said.append(f"{texture['clusters']} clusters")
    if record.get("by") == "capture":
        said.append("whole leaves")
    return ", ".join(said)


def _findings(record: Mapping[str, Any]) -> str:
    if "groups" in record:
        return f"{len(record['groups'])} group{'s' * (len(record['groups']) != 1)}"
    words = [pair["verdict"] for pair in record.get("pairs", ())] + [
        ink["seen"] for ink in record.get("types", ())
    ]
    return ", ".join(f"{count} {word}" if words[1:] else word for word, count in Counter(words).most_common())
