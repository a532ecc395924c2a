"""A leaf's name and regions, as the standing decisions leave them."""

import json
from collections.abc import Container
from dataclasses import astuple

from oakgall.collection import Collection
from oakgall.collection.books import numbered
from oakgall.collection.decisions import ON_A_LEAF, Action, Decision, standing_on
from oakgall.geometry import Box


def settle_leaf(collection: Collection, leaf: int) -> None:
    """Where undoing brings back a name that another now has, the later gets a number after it."""
    select = "SELECT first_name, removed, outline FROM kept_captures WHERE id = ?"
    name, is_removed, outline = collection.execute(select, (leaf,)).fetchone()
    drawn: dict[str, Decision] = {}
    for decision in standing_on(collection, leaves=[leaf], actions=ON_A_LEAF):
        if decision.action is Action.NAME_LEAF:
            name = decision.value
        else:
            drawn[decision.concerns[0]] = decision
    others = {
        other for (other,) in collection.execute("SELECT name FROM kept_captures WHERE id != ?", (leaf,))
    }
    name = free_name(f"{name} (removed {leaf})" if is_removed else name, others)
    collection.execute("UPDATE kept_captures SET name = ?1 WHERE id = ?2 AND name != ?1", (name, leaf))
    numbers = dict(
        collection.execute(
            "DELETE FROM drawn_regions WHERE capture = ? RETURNING key, id", (leaf,)
        ).fetchall()
    )
    size, names = json.loads(outline), set[str]()
    for key, decision in drawn.items():
        if decision.action is Action.DELETE_REGION:
            continue
        if (
            box := decision.subjects[0].place.carry(Box.parse(decision.value), size["width"], size["height"])
        ).area:
            names.add(name := free_name(decision.spelling, names))
            values = (numbers.get(key), leaf, name, *astuple(box), key)
            collection.execute("INSERT INTO drawn_regions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)


def free_name(name: str, taken: Container[str]) -> str:
    return next(free for free in numbered(name) if free not in taken)


def region_key(collection: Collection, region: int) -> str:
    return collection.execute("SELECT key FROM drawn_regions WHERE id = ?", (region,)).fetchone()[0]
