"""Bring captures into a collection, as leaves."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.backup import back_up_latest
from oakgall.collection.captures import CaptureOutline, ShownBand, keep_capture
from oakgall.collection.pages import origin_of_page, page_by_id
from oakgall.collection.uploads import as_dropped, note_added, uploads_folder
from oakgall.errors import Failure, InputError, UsageError
from oakgall.inks.reading import picture_of
from oakgall.progress import Progress, counted, silent
from oakgall.sources.captures import Capture, CaptureOptions
from oakgall.sources.captures.bands import are_bands
from oakgall.sources.captures.finding import CaptureLike, capture_of_page, find_captures
from oakgall.sources.captures.lights import without_light
from oakgall.sources.captures.loading import load_stack
from oakgall.sources.envi import header_of
from oakgall.sources.folders import images_in, natural_key
from oakgall.sources.images.reading import count_frames
from oakgall.vision.false_colour import false_colour_planes
from oakgall.vision.mask import clearest_exposure
from oakgall.vision.stack import Stack

MAX_UNASKED_PAGES = 4  # of a PDF, that are all brought if none is named
MAX_FOLDERS_NAMED = 2
_PAGES = re.compile(r"\s*([0-9]{1,6})\s*(?:[-\u2013]\s*([0-9]{1,6})\s*)?")


@dataclass(frozen=True, slots=True)
class Brought:
    numbers: tuple[int, ...]
    failures: tuple[Failure, ...]  # captures that could not be read at all


def bring_captures(
    captures: Sequence[CaptureLike] = (),
    options: CaptureOptions | None = None,
    *,
    name: str = "",
    pages: str = "",
    collection: Path,
    progress: Progress = silent,
) -> Brought:
    """Read and register each capture in turn, and keep it. Its files stay where they are.

    `name` is for one capture, whose files do not say what it is. `pages` are a PDF's, as in `3, 7-9`.
    """
    found = [
        leaf
        for capture in find_captures(captures, options)
        for leaf in _pages_of(_well_named(capture, collection), pages)
    ]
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


def _well_named(capture: Capture, collection: Path) -> Capture:
    """A file called `colour`, or a folder called `0`, is known by the folders that it lies in."""
    file, uploads = Path(capture.bands[0].source), uploads_folder(collection)
    is_dropped = uploads in file.parents
    names = [*(file.relative_to(uploads) if is_dropped else file).parent.parts[1:], file.stem]
    if capture.name in (file.stem, file.parent.name) and file.is_absolute():
        names = names if capture.name == file.stem else names[:-1]
        said: list[str] = []
        while (
            names
            and len(said) <= MAX_FOLDERS_NAMED
            and not re.search(r"[^\W\d_]", " ".join(map(without_light, said)))
        ):
            said.insert(0, names.pop())
        capture = replace(capture, name=" ".join(said) or capture.name)
    return replace(capture, name=as_dropped(capture.name)) if is_dropped else capture


def _pages_of(capture: Capture, pages: str) -> list[Capture]:
    band, *others = capture.bands
    if others or band.frame is not None or Path(band.source).suffix.lower() != ".pdf":
        return [capture]
    count = count_frames(Path(band.source))
    if count == 1:
        return [capture]
    if not pages.strip() and count > MAX_UNASKED_PAGES:
        raise UsageError(f"{capture.name} has {count} pages. Say which of them to bring, such as 3, 7-9.")
    return [
        replace(capture, name=f"{capture.name}, page {page}", bands=(replace(band, frame=page - 1),))
        for page in dict.fromkeys(_numbers(pages.strip() or f"1-{count}", count))
    ]


def _numbers(pages: str, count: int) -> Iterator[int]:
    for part in pages.split(","):
        span = _PAGES.fullmatch(part)
        if not (span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= count):
            raise UsageError(f"“{part.strip()}” names no pages from 1 to {count}. Write them as 3, 7-9.")
        yield from range(int(span[1]), int(span[2] or span[1]) + 1)


def _bring(capture: Capture, collection: Path) -> int:
    stack = load_stack(capture)
    outline, jpeg = outline_of(stack), picture_of(capture, stack).jpeg
    with Collection(collection).changing() as opened:
        number = keep_capture(opened, capture, outline, jpeg)
        note_added(opened, [band.source for band in capture.bands])
    with opened.open():
        back_up_latest(opened)
    return number


def outline_of(stack: Stack) -> CaptureOutline:
    shown = []
    for exposure, planes in itertools.groupby(stack.planes, lambda plane: plane.exposure):
        first = next(planes)
        ordinary = "colour" if first.channel else "grey"
        name = ordinary if first.light.wavelength is None and not first.light.fluorescence else first.light
        shown.append(ShownBand(str(name), exposure, first.placement))
    clearest = [band.exposure for band in shown].index(clearest_exposure(stack)) + 1
    if mixed := false_colour_planes(stack):
        shown.append(ShownBand("false colour", None, made_of=tuple(plane.name for plane in mixed)))
    return CaptureOutline(stack.width, stack.height, tuple(shown), stack.failures, clearest)


def leaves_in(path: Path) -> list[Path]:
    """Return the file itself, a folder that holds one leaf's bands, or else its cubes or its images."""
    if not path.is_dir():
        return [path]
    cubes = [
        file for file in sorted(path.glob("[!.]*"), key=natural_key) if header_of(file) not in (None, file)
    ]
    if not (leaves := cubes or images_in(path)):
        raise InputError(f"{path} holds no images. Choose the folder that the scans are in.")
    return [path] if not cubes and are_bands(leaves) else leaves


def capture_of_page_number(number: int, *, collection: Path) -> Capture:
    page = page_by_id(collection, number)
    with Collection(collection).open() as opened:
        manifest = origin_of_page(opened, number)
    return capture_of_page(page, manifest)


def taken_as(capture: Capture, *, aligned: bool, linear: bool) -> Capture:
    return replace(
        capture, aligned=aligned, bands=tuple(replace(band, linear=linear) for band in capture.bands)
    )
