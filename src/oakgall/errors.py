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


def not_unicode(text: str) -> UsageError:
    """Return the error for text that came as bytes in an old encoding, such as Latin-1."""
    shown = text.encode(errors="replace").decode()
    return UsageError(
        f"“{shown[:60]}” is not in UTF-8. Type it again, or save the file that it is from as UTF-8."
    )


OUT_OF_MEMORY = (
    "There is not enough free memory for this. Close other programs, or use fewer cores or a smaller scan."
)
# What NumPy, OpenCV, ONNX Runtime, Python's threads and the system's loader say when it runs out.
_NO_MEMORY = (
    "Insufficient memory",
    "Failed to allocate",
    "bad_alloc",
    "can't start new thread",
    "failed to map segment",
    "annot allocate memory",
)


def is_lack_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _NO_MEMORY)


def for_the_user(error: Exception) -> Exception | None:
    """Return an error whose message is meant for the user, or None if this one is a fault of oakgall's."""
    if isinstance(error, UnicodeEncodeError):
        return not_unicode(error.object)
    if isinstance(error, OakgallError):
        return error
    if is_lack_of_memory(error):
        return OakgallError(OUT_OF_MEMORY)
    return error if isinstance(error, OSError) else None
