"""Which books the files and folders that a user names hold, and the order of their pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from natsort import natsort_keygen, ns

from oakgall.errors import Failure, InputError
from oakgall.paths import COLLECTION_FILE, PICTURE_SUFFIX, absolute, as_typed
from oakgall.sources.images.formats import holds_picture
from oakgall.sources.images.reading import count_frames

# Gives each file's number of pages, or the error that it caused.
CountPages: TypeAlias = Callable[[Iterable[Path]], Iterable[int | InputError]]

LEAF = 2  # pages: a PDF with more is a book of its own

_LITTER = re.compile(
    r"[.].*|~\$.*|(eh)?thumbs\.db|desktop\.ini|icon\r|__macosx|@eadir|#recycle|\$recycle\.bin"
    r"|system volume information|lost\+found",
    re.IGNORECASE,
)
# The place between a leaf's number and `bis` or `ter`, which only `r` or `v` may follow.
_BEFORE_BIS = re.compile(r"(?<=\d)[ _-]?(?=(bis|ter)(?![a-qs-uw-z]))", re.IGNORECASE)
_natural = natsort_keygen(alg=ns.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BookFiles:
    """A book's image files, as absolute paths in the order of its pages."""

    name: str
    folder: Path  # or the PDF that was named by itself
    files: tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Found:
    books: tuple[BookFiles, ...]
    failures: tuple[Failure, ...]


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
    """Return a book for each folder that holds images and each PDF that is named, in the sources' order.

    No file is decoded but by `count_pages`, so a caller that has workers can keep a crash away from itself.
    """
    held: dict[Path, set[Path]] = {}
    failures: list[Failure] = []
    for source in map(absolute, sources):
        for found in _search(source):
            if isinstance(found, Failure):
                failures.append(found)
            elif misspelt := _in_old_encoding(found):
                failures.append(misspelt)
            else:
                is_book = found == source and _is_pdf(found)
                held.setdefault(found if is_book else found.parent, set()).add(found)
    books: dict[Path, tuple[Path, ...]] = {}
    for folder, own in held.items():
        files = tuple(sorted(own, key=natural_key))
        books |= {file: (file,) for file in files} if _is_shelf(files, count_pages) else {folder: files}
    names = _distinct_names(list(books))
    named = tuple(BookFiles(names[folder], folder, files) for folder, files in books.items())
    return Found(named, tuple(dict.fromkeys(failures)))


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
    entries = (entry for entry in folder.iterdir() if not _is_litter(entry) and not entry.is_dir())
    return sorted(filter(_is_page, entries), key=natural_key)


def _search(source: Path) -> list[Path | Failure]:
    try:
        source.stat()
        if source.is_file():
            if _is_page(source):
                return [source]
            if _is_litter(source):
                return []
            return [
                Failure(str(source), f"{source} is not an image. Name a scan, a PDF or a folder of them.")
            ]
        if (source / COLLECTION_FILE).exists():
            return [Failure(str(source), f"{source} is an oakgall collection. Name a folder of scans.")]
    except OSError as error:
        return [_unopened(source, error)]
    return list(_walk(source, set())) or [
        Failure(str(source), f"{source} holds no images. Name a folder of scans.")
    ]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path | Failure]:
    if folder.resolve() in seen:  # a link that leads back
        return
    seen.add(folder.resolve())
    try:
        entries = [entry for entry in folder.iterdir() if not _is_litter(entry)]
        if any(entry.name == COLLECTION_FILE for entry in entries):
            return
        folders = {entry for entry in entries if entry.is_dir()}
    except OSError as error:
        yield _unopened(folder, error)
        return
    yield from (entry for entry in entries if entry not in folders and _is_page(entry))
    for inner in sorted(folders, key=lambda path: natural_key(path / "_")):
        yield from _walk(inner, seen)


def _is_litter(path: Path) -> bool:
    return _LITTER.fullmatch(path.name) is not None


def _is_page(path: Path) -> bool:
    if path.name.startswith("._"):
        return False
    try:
        return PICTURE_SUFFIX.fullmatch(path.suffix) is not None or (path.is_file() and holds_picture(path))
    except OSError:
        return False


def _unopened(path: Path, error: OSError) -> Failure:
    return Failure(str(path), f"{path} cannot be opened: {error.strerror}.")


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
    return as_typed(re.sub(r"(?i)(?<=.)\.pdf$", "", name))
