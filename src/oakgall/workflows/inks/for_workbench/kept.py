"""Bring captures into a collection, and draw regions on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from oakgall.collection import inks_captures as store
from oakgall.collection.database import connect, transaction
from oakgall.errors import InputError, UsageError
from oakgall.geometry import Box
from oakgall.records.books import Failure, Page
from oakgall.records.captures import Band, Capture, CaptureOptions, Light
from oakgall.records.kept_captures import DrawnRegion, KeptCapture
from oakgall.sources.envi import header_of
from oakgall.sources.folders import images_in, natural_key
from oakgall.workflows.inks.for_workbench.showing import outline_of
from oakgall.workflows.inks.reading.finding import Named, find_captures
from oakgall.workflows.inks.reading.loading import load_stack
from oakgall.workflows.inks.reading.pictures import picture_of
from oakgall.workflows.pictures.showing import page_by_id
from oakgall.workflows.progress import Progress, counted, silent


@dataclass(frozen=True, slots=True)
class Brought:
    numbers: tuple[int, ...]
    failures: tuple[Failure, ...]  # captures that could not be read at all


def bring_captures(
    captures: Sequence[Named] = (),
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
    with connect(collection) as connection, transaction(connection):
        return store.keep_capture(connection, capture, outline, jpeg)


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


def capture_of_page(number: int, *, collection: Path) -> Capture:
    """Return a page as a capture. A IIIF canvas brings every band that its library offers."""
    page = page_by_id(collection, number)
    bands: tuple[Band, ...] = (Band(page.source, Light(), frame=page.frame),)
    if page.canvas:
        with connect(collection) as connection:
            manifest = store.origin_of_page(connection, number)
        bands = find_captures([f"{manifest}#{page.canvas.id or page.label}"], CaptureOptions())[0].bands
    return Capture(f"{page.book}, {page.label}", bands, book=page.book, page=page.label)


def taken_as(capture: Capture, *, aligned: bool, linear: bool) -> Capture:
    return replace(
        capture, aligned=aligned, bands=tuple(replace(one, linear=linear) for one in capture.bands)
    )


def kept_captures(*, collection: Path) -> list[KeptCapture]:
    with connect(collection) as connection:
        return store.read_kept_captures(connection)


def kept_page(page: Page, *, collection: Path) -> KeptCapture | None:
    """Return the latest capture that was brought of a page."""
    kept = reversed(kept_captures(collection=collection))
    return next(
        (one for one in kept if (one.capture.book, one.capture.page) == (page.book, page.label)), None
    )


def kept_capture(number: int, *, collection: Path) -> KeptCapture:
    with connect(collection) as connection:
        return store.read_kept_capture(connection, number)


def capture_picture(number: int, *, collection: Path) -> bytes:
    """Return a reduced JPEG, which is there even when the files are offline."""
    with connect(collection) as connection:
        return store.read_capture_picture(connection, number)


def remove_capture(number: int, *, collection: Path) -> None:
    """Forget a capture and its regions. Its files, and the results about it, stay."""
    with connect(collection) as connection, transaction(connection):
        store.delete_capture(connection, number)


def draw_region(
    capture: int, box: Box, name: str = "", *, region: int | None = None, collection: Path
) -> DrawnRegion:
    """Keep a new region, or change `region`. The box is cut to the capture, and a missing name is made up."""
    with connect(collection) as connection, transaction(connection):
        kept = store.read_kept_capture(connection, capture)
        if region is not None and all(one.id != region for one in kept.regions):
            raise UsageError("That region has been deleted. Draw it again.")
        taken = {one.name for one in kept.regions if one.id != region}
        name = name.strip() or next(free for n in count(1) if (free := f"region {n}") not in taken)
        if name in taken:
            raise UsageError(f"{kept.capture.name} already has a region named '{name}'. Choose another name.")
        box = box.intersection(kept.outline.box)
        if not box.area:
            raise UsageError(f"That box lies outside {kept.capture.name}. Draw it on the page.")
        return store.put_region(connection, capture, region, name, box)


def erase_region(capture: int, region: int, *, collection: Path) -> None:
    with connect(collection) as connection, transaction(connection):
        store.delete_region(connection, capture, region)
