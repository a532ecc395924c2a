"""The captures that a collection keeps, and asking about them."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.captures import (
    THE_LEAF,
    KeptCapture,
    digest_of_leaf,
    fingerprint_of_picture,
    read_capture_picture,
    read_kept_capture,
    read_kept_captures,
    withdraw_capture,
)
from oakgall.collection.ink_listing import ResultEntry, asked_of, list_results
from oakgall.collection.ink_results import delete_result, read_result
from oakgall.collection.uploads import discard_unused_uploads
from oakgall.errors import InputError, UsageError
from oakgall.files import is_present
from oakgall.geometry import Region
from oakgall.inks.compare import InkComparison, compare_inks
from oakgall.inks.infrared import InkTyping, type_inks
from oakgall.inks.reading import picture_of
from oakgall.inks.results import InkResult, keep
from oakgall.inks.separate import separate_inks
from oakgall.inks.survey.result import InkSurvey
from oakgall.inks.survey.survey import survey_inks
from oakgall.inks.view import write_components
from oakgall.progress import Progress, silent
from oakgall.sources.books import Page
from oakgall.sources.captures import Capture
from oakgall.sources.captures.choices import names_canvases
from oakgall.sources.captures.loading import load_stack
from oakgall.vision.fingerprint import Fingerprint, is_same_image
from oakgall.vision.ink_verdicts import InkMethod, Unit


class Question(StrEnum):
    SURVEY = "survey"
    LIKE = "like"  # where else is one region's ink?
    TYPE = "type"
    REGIONS = "regions"  # compare them
    LEAVES = "leaves"  # compare whole captures


def kept_captures(*, collection: Path) -> list[KeptCapture]:
    with Collection(collection).open() as opened:
        return read_kept_captures(opened)


def kept_page(page: Page, *, collection: Path) -> KeptCapture | None:
    """Return the latest capture that was brought of a page."""
    kept = reversed(kept_captures(collection=collection))
    return next(
        (leaf for leaf in kept if (leaf.capture.book, leaf.capture.page) == (page.book, page.label)), None
    )


def kept_capture(number: int, *, collection: Path) -> KeptCapture:
    with Collection(collection).open() as opened:
        return read_kept_capture(opened, number)


def capture_picture(number: int, *, collection: Path) -> bytes:
    """Return a reduced JPEG, which is there even when the files are offline."""
    with Collection(collection).open() as opened:
        return read_capture_picture(opened, number)


def remove_capture(number: int, *, collection: Path) -> None:
    """Take a leaf out. Its files and results stay, but not the collection's own copies of dropped files."""
    with Collection(collection).changing() as opened:
        withdraw_capture(opened, number)
    with opened.open():
        back_up_latest(opened)
        discard_unused_uploads(opened)


def files_of(kept: KeptCapture) -> list[Path]:
    """Return the files of the bands that could be read when the capture was brought."""
    capture = kept.capture
    bands = [capture.bands[band.exposure] for band in kept.outline.shown if band.exposure is not None]
    named = (
        file
        for band in (capture.grid or capture.bands[0], *bands)
        for file in (band.source, band.white, band.dark)
    )
    return [Path(file) for file in dict.fromkeys(named) if file and not names_canvases(file)]


def check_leaf(kept: KeptCapture, collection: Path) -> None:
    """Raise an InputError unless its files are there, and still show it."""
    for file in files_of(kept):
        if not is_present(file):
            raise InputError(
                f"{file} is offline. Connect its disk, or bring the leaf again: its regions stay."
            )
    digest = digest_of_leaf(kept.capture)
    if digest != kept.digest and not _is_saved_again(
        kept, capture_picture(kept.number, collection=collection), digest
    ):
        raise InputError(
            f"The images of {kept.capture.name} have changed. Bring them again: "
            "if they show the same leaf, its regions stay."
        )


@lru_cache(maxsize=16)
def _is_saved_again(kept: KeptCapture, picture: bytes, digest: str) -> bool:
    stack = load_stack(kept.capture)
    before, now = (
        Fingerprint(fingerprint_of_picture(jpeg)) for jpeg in (picture, picture_of(kept.capture, stack).jpeg)
    )
    return stack.box == kept.outline.box and is_same_image(before, now)


def ask(
    question: Question,
    numbers: Sequence[int],
    *,
    method: InkMethod = InkMethod.AUTO,
    region: str = "",
    collection: Path,
    progress: Progress = silent,
) -> str:
    """Answer a question about kept captures and their drawn regions. Keep the result, and return its key."""
    Collection(collection).check_writable()
    kept = [_at_hand(number, collection) for number in dict.fromkeys(numbers)]
    captures, regions = list(map(_as_drawn, kept)), _regions(kept)
    result: InkResult
    if question is Question.SURVEY:
        result = survey_inks(captures, progress=progress)
    elif question is Question.LIKE:
        regions = [_named(regions, region)]
        result = survey_inks(captures, like=regions[0], progress=progress)
    elif question is Question.TYPE:
        result = type_inks(captures, regions=_regions(kept, or_whole=True), progress=progress)
    elif question is Question.LEAVES:
        result = compare_inks(captures, by=Unit.CAPTURE, method=method, progress=progress)
    elif len(regions) < 2:
        raise UsageError("A comparison takes two regions or more. Draw one round each passage.")
    else:
        result = compare_inks(captures, regions=regions, method=method, progress=progress)
    progress("Keeping the result", 0, 0)
    used = regions if question in (Question.LIKE, Question.TYPE, Question.REGIONS) else []
    asked = {
        leaf.capture.name: asked_of(leaf, (own.box for own in used if own.capture == leaf.capture.name))
        for leaf in kept
    }
    return keep(collection, result, asked)


def picture_inks(number: int, folder: Path, *, by_regions: bool, collection: Path) -> list[Path]:
    """Write a picture of each ink of a kept capture: those of its regions, or of its survey."""
    kept = _at_hand(number, collection)
    if by_regions and not _regions([kept]):
        raise UsageError("Draw a region in each ink first, where it stands alone.")
    found = separate_inks(_as_drawn(kept), regions=_regions([kept]) if by_regions else None, output=folder)
    return [ink.file for ink in found.inks if ink.file]


def picture_components(number: int, region: str, folder: Path, *, collection: Path) -> list[Path]:
    """Write the components of a kept capture's bands, fitted on one of its regions."""
    kept = _at_hand(number, collection)
    return list(write_components(load_stack(kept.capture), _named(_regions([kept]), region).box, folder))


def _at_hand(number: int, collection: Path) -> KeptCapture:
    check_leaf(kept := kept_capture(number, collection=collection), collection)
    return kept


def _as_drawn(kept: KeptCapture) -> Capture:
    return replace(
        kept.capture, leaf=next((drawn.box for drawn in kept.regions if drawn.name == THE_LEAF), None)
    )


def _named(regions: Sequence[Region], name: str) -> Region:
    for region in regions:
        if region.name == name:
            return region
    raise UsageError(f"There is no region named “{name}”. Draw one round some writing.")


def _regions(kept: Sequence[KeptCapture], or_whole: bool = False) -> list[Region]:
    regions = []
    for leaf in kept:
        name = leaf.capture.name
        own = [Region(drawn.name, name, drawn.box) for drawn in leaf.regions if drawn.name != THE_LEAF]
        regions += own or ([Region(name, name, leaf.outline.box)] if or_whole else [])
    return regions


def ink_results(*, collection: Path) -> list[ResultEntry]:
    """List the results, newest first: those of the commands too."""
    with Collection(collection).reading() as opened:
        return list_results(opened)


def ink_result(key: str, *, collection: Path) -> InkResult:
    with Collection(collection).reading() as opened:
        return read_result(opened, key, (InkComparison, InkSurvey, InkTyping))


def remove_result(key: str, *, collection: Path) -> None:
    with Collection(collection).changing() as opened:
        delete_result(opened, key)
