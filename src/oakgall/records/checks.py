"""What checking a collection finds."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

BACKUP_FILE = Path("backup", "decisions.jsonl")  # within a collection


class Part(StrEnum):
    DATABASE = "database"
    SCANS = "scans"
    PICTURES = "pictures"
    DECISIONS = "decisions"
    BACKUP = "backup"
    WORK = "unfinished work"
    BLOCKS = "blocks"
    CACHE = "cache"


class State(StrEnum):
    SOUND = "sound"
    REPAIRED = "repaired"
    WRONG = "wrong"  # still
    UNCHECKED = "not checked"


@dataclass(frozen=True, slots=True)
class Observation:
    part: Part
    state: State
    detail: str = ""  # what was found, and what was done about it or what the user can do


@dataclass(frozen=True, slots=True)
class Checked:
    """What a check found, part by part."""

    observations: tuple[Observation, ...]  # at least one for each part that could be looked at

    @property
    def is_sound(self) -> bool:
        """Whether nothing is wrong any more."""
        return all(one.state is not State.WRONG for one in self.observations)
