"""Know that a file still shows the page that was read from it, before anything is cut from it."""

from functools import lru_cache
from pathlib import Path

import cv2

from oakgall.collection import Collection
from oakgall.collection.pages import fingerprint_of
from oakgall.errors import InputError
from oakgall.files import file_stamp, present_digest
from oakgall.sources.books import Page
from oakgall.sources.images.reading import read_grey, read_image
from oakgall.vision.arrays import Array
from oakgall.vision.fingerprint import Fingerprint, is_same_image, take_fingerprint

DECODED_SIZE = 800  # px, which is ample for a fingerprint


def check_scan(page: Page, folder: Path) -> None:
    """Raise an InputError unless the page's file is as it was, or has only been saved again."""
    if page.is_from_stock:
        raise InputError(
            f"{page.book} came in a stock, which has its ornaments and no scans. Add those to see its pages."
        )
    path = Path(page.source)
    file_stamp(path)  # which says so if it is missing
    try:
        digest = present_digest(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if digest != page.digest and not _is_saved_again(page, page.digest, digest, folder):
        raise InputError(
            f"{path} has changed since it was read as page {page.label} of {page.book}. Add its book again."
        )


def read_page(page: Page) -> Array:
    """Return a page's file at the size that its boxes were measured in, which 0.1.0 may have chosen."""
    pixels = read_image(Path(page.source), page.frame)
    if pixels.shape[:2] == (page.height, page.width):
        return pixels
    return cv2.resize(pixels, (page.width, page.height), interpolation=cv2.INTER_AREA)


def still_shows(path: Path, frame: int, size: tuple[int, int], stored: bytes | None) -> bool:
    """Tell whether an image has this width and height, and everything where this fingerprint has it.

    That of a crop cannot tell, since another impression of the block has the same.
    """
    if stored is None or (before := Fingerprint(stored)).is_of_crop:
        return False
    image = read_grey(path, frame, at_least=DECODED_SIZE)
    return (image.width, image.height) == size and is_same_image(
        before, Fingerprint(take_fingerprint(image.pixels))
    )


@lru_cache(maxsize=1024)
def _is_saved_again(page: Page, before: str, now: str, folder: Path) -> bool:
    with Collection(folder).open() as collection:
        stored = fingerprint_of(collection, before, page.frame)
    return still_shows(Path(page.source), page.frame, (page.width, page.height), stored)
