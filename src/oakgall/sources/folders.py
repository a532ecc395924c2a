"""Which books the files and folders that a user names hold, and the order of their pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

from natsort import natsort_keygen, ns

from oakgall.archives import archive_of, is_archive
from oakgall.errors import Failure, InputError
from oakgall.files import is_present, status_of
from oakgall.paths import COLLECTION_FILE, absolute, as_typed
from oakgall.sources.derivatives import derived_pages
from oakgall.sources.images.reading import count_frames
from oakgall.sources.listing import Listing, is_litter, is_page, unopened

# Gives each file's number of pages, or the error that it caused.
CountPages: TypeAlias = Callable[[Iterable[Path]], Iterable[int | InputError]]

NAMES_SHOWN = 5
LEAF = 2  # pages: a PDF with more is a book of its own

# The place between a leaf's number and `bis` or `ter`, which only `r` or `v` may follow.
_BEFORE_BIS = re.compile(r"(?<=\d)[ _-]?(?=(bis|ter)(?![a-qs-uw-z]))", re.IGNORECASE)
_natural = natsort_keygen(alg=ns.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BookFiles:
    """A book's image files, as absolute paths in the order of its pages."""

    name: str
    folder: Path  # or its archive, or the PDF that was named by itself
    files: tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Found:
    books: tuple[BookFiles, ...]
    failures: tuple[Failure, ...]
    layouts: tuple[Path, ...] = ()  # the XML files that were met
    remarks: tuple[str, ...] = ()  # on what was passed over


def natural_key(path: Path) -> tuple[Any, ...]:
    """Sort as a reader would: f2 before f10, and f2, f2r, f2v, f2bis in that order."""
    names = [*path.parent.parts, path.stem]
    keys = [_natural(_BEFORE_BIS.sub("~", name)) for name in names]  # a tilde sorts after every letter
    return keys, path.parts


def _count_here(files: Iterable[Path]) -> Iterator[int | InputError]:
    for file in files:
        try:
            yield count_frames(file)
        except InputError as error:
            yield error


def find_books(sources: Sequence[Path], count_pages: CountPages = _count_here) -> Found:
    """Return a book for each folder that holds images, each archive and each named PDF, in order.

    No file is decoded but by `count_pages`, so a caller that has workers can keep a crash away from itself.
    """
    held: dict[Path, set[Path]] = {}
    failures: list[Failure] = []
    listings = {source: _search(source) for source in map(absolute, sources)}
    for source, listing in listings.items():
        failures += listing.failures
        for page, folder in _folders_of(listing.pages).items():
            if misspelt := _in_old_encoding(page):
                failures.append(misspelt)
            else:
                held.setdefault(page if page == source and _is_pdf(page) else folder, set()).add(page)
    books: dict[Path, tuple[Path, ...]] = {}
    for folder, own in held.items():
        files = tuple(sorted(own, key=natural_key))
        books |= {file: (file,) for file in files} if _is_shelf(files, count_pages) else {folder: files}
    names = _distinct_names(list(books))
    named = tuple(BookFiles(names[folder], folder, files) for folder, files in books.items())
    layouts = tuple(file for listing in listings.values() for file in listing.layouts)
    derived = [file for listing in listings.values() for file in listing.derived]
    unknown = [file for listing in listings.values() for file in listing.unknown]
    remarks = (
        *passed_over(derived, "as made from the scans"),
        *passed_over(unknown, "as of no kind that oakgall knows"),
    )
    return Found(named, tuple(dict.fromkeys(failures)), layouts, remarks)


def passed_over(files: Iterable[Path], reason: str) -> Iterator[str]:
    """Yield a sentence for each folder that has any of these files."""
    for folder, own in groupby(sorted(set(files), key=natural_key), lambda file: file.parent):
        names = [file.name for file in own]
        more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
        said = f"Passed over, {reason}: {', '.join(names[:NAMES_SHOWN])}{more} in {folder}."
        yield said.encode(errors="replace").decode()


def _folders_of(pages: Sequence[Path]) -> dict[Path, Path]:
    """Return each page's book, in order. An archive is one, unless it is a ZIP with several folders."""
    folders = sorted({page.parent for page in pages}, key=lambda folder: natural_key(folder / "_"))
    archives = {folder: archive_of(folder / "_") for folder in folders}
    uses = Counter(archives.values())
    books = {
        folder: archive if archive and (uses[archive] == 1 or archive.suffix.lower() == ".cbz") else folder
        for folder, archive in archives.items()
    }
    places = {folder: place for place, folder in enumerate(folders)}
    return {page: books[page.parent] for page in sorted(pages, key=lambda page: places[page.parent])}


def _in_old_encoding(file: Path) -> Failure | None:
    """Linux allows names that are not Unicode, which no database or table could hold."""
    spelt = str(file).encode(errors="replace").decode()
    if spelt == str(file):
        return None
    return Failure(spelt, f"{spelt} has a name in an old encoding. Rename it or its folder.")


def _is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


def _is_shelf(files: Sequence[Path], count_pages: CountPages) -> bool:
    """Several PDFs, and nothing else, are a shelf of books, unless each is just a page or a leaf."""
    if len(files) < 2 or not all(map(_is_pdf, files)):
        return False
    # One that cannot be counted is named with its cause when it is read.
    return any(isinstance(pages, int) and pages > LEAF for pages in count_pages(files))


def images_in(folder: Path) -> list[Path]:
    """Return the pictures that lie directly in a folder, in natural order."""
    entries = (entry for entry in folder.iterdir() if not is_litter(entry) and not entry.is_dir())
    return sorted(filter(is_page, entries), key=natural_key)


def _search(source: Path) -> Listing:
    listing = Listing()
    try:
        status_of(source)
        if is_present(source):
            if is_litter(source) and not is_page(source):
                return listing
            listing.take(source)
        elif (source / COLLECTION_FILE).exists():
            return _refused(source, "is an oakgall collection. Name a folder of scans.")
        else:
            listing.take_folder(source, set())
    except OSError as error:
        return Listing(failures=[unopened(source, error)])
    if not listing.pages and not listing.failures:
        if is_present(source) and not is_archive(source):
            return _refused(source, "is not an image. Name a scan, a PDF or a folder of them.")
        listing.failures = _refused(source, "holds no images. Name a folder of scans.").failures
    derived = derived_pages(listing.pages, source)
    listing.derived += derived
    listing.pages = [page for page in listing.pages if page not in derived]
    return listing


def _refused(source: Path, cause: str) -> Listing:
    return Listing(failures=[Failure(str(source), f"{source} {cause}")])


def _distinct_names(folders: list[Path]) -> dict[Path, str]:
    """Name each folder after itself, with as many of its parents as tell it from its namesakes."""
    depths = dict.fromkeys(folders, 1)
    while True:
        names = {folder: _name(folder, depth) for folder, depth in depths.items()}
        uses = Counter(names.values())
        clashing = [at for at in folders if uses[names[at]] > 1 and depths[at] < len(at.parts)]
        if not clashing:
            return names
        for folder in clashing:
            depths[folder] += 1


def _name(folder: Path, depth: int) -> str:
    name = Path(*folder.parts[-depth:]).as_posix()
    return as_typed(re.sub(r"(?i)(?<=.)(\.pdf$|(_jp2|_tif|_jpg)?\.(zip|cbz)(?=/|$))", "", name))
