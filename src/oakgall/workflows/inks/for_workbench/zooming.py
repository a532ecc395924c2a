"""The bands of the capture that is being looked at, ready for zooming. One stack is held at a time."""

import threading
from functools import lru_cache
from pathlib import Path

from oakgall.errors import InputError, UsageError
from oakgall.imaging.pyramid import Pyramid
from oakgall.inks.stack import Stack
from oakgall.records.captures import Capture
from oakgall.records.kept_captures import CaptureOutline
from oakgall.workflows.inks.for_workbench.kept import capture_picture, kept_capture
from oakgall.workflows.inks.for_workbench.showing import band_picture, check_online, decoded, files_of
from oakgall.workflows.inks.reading.loading import load_stack
from oakgall.workflows.pictures.sight import file_stamp

PICTURES_HELD = 3  # colour, infrared and false colour, which is what people flick between

_loading = threading.Lock()  # a band's tiles are asked for at once, and must not each load it


def zoomable_band(number: int, band: int, *, collection: Path) -> Pyramid:
    """Return a picture of a capture's outline, counted from 1, or raise an InputError that says why not."""
    kept = kept_capture(number, collection=collection)
    if not 1 <= band <= len(kept.outline.shown):
        raise UsageError(f"{kept.capture.name} has no band {band}.")
    check_online(kept)
    stamps = tuple(map(file_stamp, files_of(kept)))
    with _loading:
        return _pyramid(kept.capture, kept.outline, stamps, band)


def zoomable_copy(number: int, *, collection: Path) -> Pyramid:
    """Return the collection's own reduced copy, in the capture's pixels."""
    whole = kept_capture(number, collection=collection).outline.box
    return Pyramid(decoded(capture_picture(number, collection=collection)), whole)


def release_stack() -> None:
    """Make room for work that loads stacks of its own."""
    with _loading:
        _stack.cache_clear()


@lru_cache(maxsize=PICTURES_HELD)
def _pyramid(capture: Capture, outline: CaptureOutline, stamps: object, band: int) -> Pyramid:
    stack = _stack(capture, stamps)
    if stack.box != outline.box:  # its regions would no longer lie where they were drawn
        raise InputError(f"The images of {capture.name} have changed in size. Bring them again.")
    return Pyramid(band_picture(stack, outline.shown[band - 1]))


@lru_cache(maxsize=1)
def _stack(capture: Capture, stamps: object) -> Stack:
    _stack.cache_clear()  # before the next is loaded, and not after
    return load_stack(capture)
