"""The file of decisions, for a backup and for a colleague alike: JSON Lines, one decision to a line.

Each line stands alone, so one can be added without reading the rest, and damage costs only the lines that
it touches. Where a decision is on several lines, the last is how it now stands.
"""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.decisions import Decision

FORMAT = "oakgall decisions 1"
MAX_BYTES = 2_000_000_000  # about four million decisions
_UNREADABLE = (ValueError, KeyError, TypeError, RecursionError)


@dataclass(frozen=True, slots=True)
class DecisionFile:
    decisions: dict[str, Decision]  # by key, in the order in which they were first written
    damaged: tuple[int, ...]  # the numbers of the lines that hold no decision


def as_line(decision: Decision) -> bytes:
    fields = asdict(decision)
    del fields["undone"]  # another line says that
    return json.dumps({"format": FORMAT, **fields}, ensure_ascii=False).encode() + b"\n"


def key_on(line: bytes) -> str | None:
    """Return the key of the decision on a line, if that much of it can be read."""
    with suppress(*_UNREADABLE):
        fields = json.loads(line)
        if fields["format"] == FORMAT:
            return str(fields["key"])
    return None


def _from_line(line: bytes, path: Path) -> Decision | None:
    """Return the decision on a line of this file, or None if the line is damaged."""
    import cattrs  # slow to load, and recording a decision needs only `key_on`

    with suppress(*_UNREADABLE, cattrs.BaseValidationError):
        fields = json.loads(line)
        if (named := fields["format"]) == FORMAT:
            return cattrs.structure(fields, Decision)
        if re.fullmatch("oakgall decisions [0-9]+", named):
            raise InputError(f"{path} is in the format '{named}'. Upgrade oakgall.")
    return None


def read_decision_file(path: Path) -> DecisionFile:
    decisions = {}
    damaged: list[tuple[int, bytes]] = []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6:,} MB, which no log of decisions is.")
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if decision := _from_line(line, path):
                    decisions[decision.key] = decision
                    while damaged and line.startswith(damaged[-1][1]):  # was cut short, and written again
                        damaged.pop()
                elif line.strip():
                    damaged.append((number, line.strip()))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    return DecisionFile(decisions, tuple(number for number, _ in damaged))
