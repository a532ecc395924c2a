"""The decisions that a person can make about a leaf in Inks: its regions and its name."""

from itertools import count
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.captures import DrawnRegion, KeptCapture, read_kept_capture, read_kept_captures
from oakgall.collection.decisions import Action, Place, Subject
from oakgall.collection.regions import region_key
from oakgall.curation.decide.recording import author_or_user, record
from oakgall.errors import UsageError
from oakgall.geometry import Box


def draw_region(
    capture: int, box: Box, name: str = "", *, region: int | None = None, collection: Path
) -> DrawnRegion:
    """Keep a new region, or change `region`. The box is cut to the capture, and a missing name is made up."""
    with Collection(collection).open() as opened:
        kept = read_kept_capture(opened, capture)
        if region is not None and all(drawn.id != region for drawn in kept.regions):
            raise UsageError("That region has been deleted. Draw it again.")
        taken = {drawn.name for drawn in kept.regions if drawn.id != region}
        name = name.strip() or next(free for n in count(1) if (free := f"region {n}") not in taken)
        if name in taken:
            raise UsageError(f"{kept.capture.name} already has a region named '{name}'. Choose another name.")
        box = box.intersection(kept.outline.box)
        if not box.area:
            raise UsageError(f"That box lies outside {kept.capture.name}. Draw it on the page.")
        concerns = [] if region is None else [region_key(opened, region)]
        said = record(
            opened,
            author_or_user(None),
            Action.REGION,
            [_subject(kept)],
            str(box),
            spelling=name,
            concerns=concerns,
        )
        regions = read_kept_capture(opened, capture).regions
        return next(drawn for drawn in regions if region_key(opened, drawn.id) in said.concerns)


def erase_region(capture: int, region: int, *, collection: Path) -> None:
    with Collection(collection).open() as opened:
        kept = read_kept_capture(opened, capture)
        for name in (drawn.name for drawn in kept.regions if drawn.id == region):
            concerns = [region_key(opened, region)]
            record(
                opened,
                author_or_user(None),
                Action.DELETE_REGION,
                [_subject(kept)],
                spelling=name,
                concerns=concerns,
            )


def name_leaf(capture: int, name: str, *, collection: Path) -> None:
    with Collection(collection).open() as opened:
        kept, name = read_kept_capture(opened, capture), name.strip()
        if name == kept.capture.name:
            return
        if any(leaf.capture.name == name for leaf in read_kept_captures(opened)):
            raise UsageError(f"There is already a leaf named '{name}'. Choose another name.")
        record(opened, author_or_user(None), Action.NAME_LEAF, [_subject(kept)], name)


def _subject(kept: KeptCapture) -> Subject:
    return Subject(
        Place("", kept.capture.name, kept.digest, 0, kept.outline.width, kept.outline.height),
        leaf=kept.number,
    )
