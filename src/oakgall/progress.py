"""How a long call tells its caller how far it has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Progress: TypeAlias = Callable[[str, int, int], None]  # the step's name, how many are done, and of how many


def silent(step: str, done: int, total: int) -> None:
    """Show no progress."""


def counted(items: Iterable[Item], total: int, step: str, progress: Progress) -> Iterator[Item]:
    """Yield the items, and report each when the caller has dealt with it."""
    if total:
        progress(step, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        progress(step, done, total)
