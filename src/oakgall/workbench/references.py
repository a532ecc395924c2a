"""How an address names a picture: `12`, `page-7@X,Y,W,H`, `file-KEY` or `file-KEY@X,Y,W,H`."""

import re
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import UsageError
from oakgall.geometry import Box
from oakgall.records.ornaments import Impression
from oakgall.workflows.pictures.dropped import KEY, open_dropped
from oakgall.workflows.pictures.pictured import (
    Pictured,
    picture_box,
    picture_file,
    picture_impression,
    picture_ornaments,
)
from oakgall.workflows.pictures.showing import page_by_id

_NUMBER = "[0-9]{1,15}"
_BOX = "@([0-9]{1,7}(?:,[0-9]{1,7}){3})"


@dataclass(frozen=True, slots=True)
class About:
    """A picture, as the API tells of it."""

    picture: str  # its reference
    name: str
    shown: Box  # what it shows of its file or page
    impression: Impression | None

    @classmethod
    def of(cls, reference: str, pictured: Pictured) -> "About":
        return cls(reference, pictured.name, pictured.shown, pictured.impression)


def resolve(folder: Path, reference: str) -> Pictured:
    if re.fullmatch(_NUMBER, reference):
        return picture_impression(int(reference), folder)
    if found := re.fullmatch(f"page-({_NUMBER}){_BOX}", reference):
        return picture_box(page_by_id(folder, int(found[1])), Box.parse(found[2]), folder)
    if found := re.fullmatch(f"file-({KEY})(?:{_BOX})?", reference):
        with open_dropped(folder, found[1]) as file:
            return picture_file(file.path, Box.parse(found[2]) if found[2] else None, file.name)
    raise UsageError(f"“{reference}” names no picture. Give an impression's number, or drop a picture.")


def resolve_ornaments(folder: Path, reference: str) -> dict[str, Pictured]:
    """Return each ornament on a dropped page, by its own reference."""
    if not (found := re.fullmatch(f"file-({KEY})", reference)):
        raise UsageError("Every ornament can be searched for only on a whole dropped picture.")
    with open_dropped(folder, found[1]) as file:
        return {f"{reference}@{one.shown}": one for one in picture_ornaments(file.path, file.name)}
