"""The errors that users see. Each message says what is wrong, where, and what to do."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import SupportsIndex


class OakgallError(Exception):
    """A failure with a message that is meant for the user."""


class UsageError(OakgallError):
    """The request itself is wrong: a contradictory option, or a name that does not exist."""


class InputError(OakgallError):
    """A file cannot be read, or does not hold what it should."""


class UnseenError(InputError):
    """A file is missing or other than it was, which on a cluster's worker may be the cluster's fault."""


class CollectionError(OakgallError):
    """The collection cannot be opened or changed."""


class ClusterError(OakgallError):
    """A cluster cannot be reached, or cannot do the work. No file is at fault."""


@dataclass(frozen=True, slots=True)
class Failure:
    """An input that could not be used, while the rest was."""

    source: str
    cause: str  # a sentence that names the source

    @classmethod
    def of(cls, source: str, error: Exception) -> "Failure":
        return cls(source, str(error) if source in str(error) else f"{source}: {error}")


def suggest(wanted: str, names: Iterable[str]) -> str:
    """Return a question that offers the names most like a mistyped one, or nothing if none is like it."""
    from difflib import get_close_matches

    known, wanted = {name.casefold(): name for name in names}, wanted.casefold()
    near = [key for key in known if wanted and wanted in key][:3] or get_close_matches(wanted, known)
    return f"Did you mean {' or '.join(known[key] for key in near)}?" if near else ""


def as_number(given: SupportsIndex) -> int:
    """Return the number of an impression, a block or a decision. SQLite would store NumPy's as bytes."""
    try:
        return operator.index(given)
    except TypeError:
        raise UsageError(f"{given!r} is not a whole number. Take one from a listing.") from None
