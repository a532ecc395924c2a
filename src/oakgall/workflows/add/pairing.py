"""Which of a book's present scans is which of those that the collection holds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

Identity: TypeAlias = tuple[str, str]  # a page's digest, and where it is


def pair_up(now: Sequence[Identity], held: Sequence[Identity]) -> dict[int, int]:
    """Return the place in `held` of each page in `now` that has one: unchanged, else moved, else replaced."""
    paired: dict[int, int] = {}
    for part in (slice(0, 2), slice(0, 1), slice(1, 2)):
        taken, free = set(paired.values()), defaultdict(list)
        for place, page in enumerate(held):
            if place not in taken:
                free[page[part]].append(place)
        for place, page in enumerate(now):
            if place not in paired and (fitting := free[page[part]]):
                paired[place] = fitting.pop(0)
    return paired
