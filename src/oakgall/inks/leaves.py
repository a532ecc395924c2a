"""The captures that a collection keeps: bring them in, draw regions on them, and ask about them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.captures import (
    CaptureOutline,
    DrawnRegion,
    KeptCapture,
    ShownBand,
    delete_capture,
    delete_region,
    keep_capture,
    put_region,
    read_capture_picture,
    read_kept_capture,
    read_kept_captures,
)
from oakgall.collection.ink_results import ResultEntry, delete_result, list_results, read_result
from oakgall.collection.pages import origin_of_page, page_by_id
from oakgall.errors import Failure, InputError, UsageError
from oakgall.geometry import Box, Region
from oakgall.inks.compare import InkComparison, compare_inks
from oakgall.inks.infrared import InkTyping, type_inks
from oakgall.inks.reading import picture_of
from oakgall.inks.results import InkResult, keep
from oakgall.inks.survey.result import InkSurvey
from oakgall.inks.survey.survey import survey_inks
from oakgall.progress import Progress, counted, silent
from oakgall.sources.books import Page
from oakgall.sources.captures import Capture, CaptureOptions
from oakgall.sources.captures.choices import names_canvases
from oakgall.sources.captures.finding import CaptureLike, capture_of_page, find_captures
from oakgall.sources.captures.loading import load_stack
from oakgall.sources.envi import header_of
from oakgall.sources.folders import images_in, natural_key
from oakgall.vision.false_colour import false_colour_planes
from oakgall.vision.ink_verdicts import InkMethod, Unit
from oakgall.vision.stack import Stack


@dataclass(frozen=True, slots=True)
class Brought:
    numbers: tuple[int, ...]
    failures: tuple[Failure, ...]  # captures that could not be read at all


class Question(StrEnum):
    SURVEY = "survey"
    TYPE = "type"
    REGIONS = "regions"  # compare them
    LEAVES = "leaves"  # compare whole captures


def bring_captures(
    captures: Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    name: str = "",
    collection: Path,
    progress: Progress = silent,
) -> Brought:
    """Read and register each capture in turn, and keep it. Its files stay where they are.

    `name` is for one capture, whose files do not say what it is.
    """
    found = find_captures(captures, options)
    if name and len(found) == 1:
        found = [replace(found[0], name=name)]
    numbers, failures = [], []
    for capture in counted(found, len(found), "Reading and aligning", progress):
        try:
            numbers.append(_bring(capture, collection))
        except InputError as error:
            failures.append(Failure(capture.bands[0].source, str(error)))
    if not numbers:
        raise InputError("\n".join(failure.cause for failure in failures))
    return Brought(tuple(numbers), tuple(failures))


def _bring(capture: Capture, collection: Path) -> int:
    stack = load_stack(capture)
    outline, jpeg = outline_of(stack), picture_of(capture, stack).jpeg
    with Collection(collection).changing() as opened:
        return keep_capture(opened, capture, outline, jpeg)


def leaves_in(path: Path) -> list[Path]:
    """Return the file itself or, for a folder whose files are each a leaf, its cubes or else its images."""
    if not path.is_dir():
        return [path]
    cubes = [
        file for file in sorted(path.glob("[!.]*"), key=natural_key) if header_of(file) not in (None, file)
    ]
    if leaves := cubes or images_in(path):
        return leaves
    raise InputError(f"{path} holds no images. Choose the folder that the scans are in.")


def capture_of_page_number(number: int, *, collection: Path) -> Capture:
    page = page_by_id(collection, number)
    with Collection(collection).open() as opened:
        manifest = origin_of_page(opened, number)
    return capture_of_page(page, manifest)


def taken_as(capture: Capture, *, aligned: bool, linear: bool) -> Capture:
    return replace(
        capture, aligned=aligned, bands=tuple(replace(band, linear=linear) for band in capture.bands)
    )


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
    """Forget a capture and its regions. Its files, and the results about it, stay."""
    with Collection(collection).changing() as opened:
        delete_capture(opened, number)


def draw_region(
    capture: int, box: Box, name: str = "", *, region: int | None = None, collection: Path
) -> DrawnRegion:
    """Keep a new region, or change `region`. The box is cut to the capture, and a missing name is made up."""
    with Collection(collection).changing() as opened:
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
        return put_region(opened, capture, region, name, box)


def erase_region(capture: int, region: int, *, collection: Path) -> None:
    with Collection(collection).changing() as opened:
        delete_region(opened, capture, region)


def outline_of(stack: Stack) -> CaptureOutline:
    shown = []
    for exposure, planes in itertools.groupby(stack.planes, lambda plane: plane.exposure):
        first = next(planes)
        ordinary = "colour" if first.channel else "grey"
        name = ordinary if first.light.wavelength is None and not first.light.fluorescence else first.light
        shown.append(ShownBand(str(name), exposure, first.placement))
    if mixed := false_colour_planes(stack):
        shown.append(ShownBand("false colour", None, made_of=tuple(plane.name for plane in mixed)))
    return CaptureOutline(stack.width, stack.height, tuple(shown), stack.failures)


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


def check_online(kept: KeptCapture) -> None:
    for file in files_of(kept):
        if not file.exists():
            raise InputError(
                f"{file} is offline. Connect its disk, or bring the leaf again: its regions stay."
            )


def ask(
    question: Question,
    numbers: Sequence[int],
    *,
    method: InkMethod = InkMethod.AUTO,
    collection: Path,
    progress: Progress = silent,
) -> str:
    """Answer a question about kept captures and their drawn regions. Keep the result, and return its key."""
    kept = [kept_capture(number, collection=collection) for number in dict.fromkeys(numbers)]
    for leaf in kept:
        check_online(leaf)
    captures, regions = [entry.capture for entry in kept], _regions(kept)
    result: InkResult
    if question is Question.SURVEY:
        result = survey_inks(captures, progress=progress)
    elif question is Question.TYPE:
        result = type_inks(captures, regions=_regions(kept, or_whole=True), progress=progress)
    elif question is Question.LEAVES:
        result = compare_inks(captures, by=Unit.CAPTURE, method=method, progress=progress)
    elif len(regions) < 2:
        raise UsageError("A comparison takes two regions or more. Draw one round each passage.")
    else:
        result = compare_inks(captures, regions=regions, method=method, progress=progress)
    progress("Keeping the result", 0, 0)
    return keep(collection, result)


def _regions(kept: Sequence[KeptCapture], or_whole: bool = False) -> list[Region]:
    regions = []
    for leaf in kept:
        name = leaf.capture.name
        own = [Region(drawn.name, name, drawn.box) for drawn in leaf.regions]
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
