"""How a long call tells its caller how far it has come."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias, TypeVar

if TYPE_CHECKING:
    from mmap import mmap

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


decoding_note: "mmap | None" = None  # memory that the command shares with the process that watches it


@contextmanager
def decoding(file: object) -> Iterator[None]:
    """Leave word of which file is being decoded, for the message if that crashes."""
    if decoding_note is None:
        yield
        return
    name = os.fsencode(str(file))[: len(decoding_note) - 1] + b"\0"
    decoding_note[: len(name)] = name
    try:
        yield
    finally:
        decoding_note[0] = 0
