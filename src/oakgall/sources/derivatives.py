"""What libraries and programs make from a book's scans and leave beside them, as far as its names tell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from oakgall.archives import archive_of
from oakgall.files import is_present, size_of

# The Internet Archive's files of pages, the best first, and what else it derives for a volume.
_ITEM_PAGES = ("_jp2.zip", "_tif.zip", "_jpg.zip")
_ITEM_DERIVED = re.compile(
    r"(_bw|_text|_encrypted)?\.pdf|\.(djvu|epub|gif|mobi|cb[zr])|_lcp\.epub|_itemimage\.\w+|_[\w.]+\.gz"
    r"|_((raw|orig)_)?(jp2|tif|jpg|cr2|images|daisy|flippy|scandata)\.(zip|tar)"
)
_THUMBNAIL = re.compile(r"__ia_thumb|thumb(nail)?", re.IGNORECASE)
_THUMBNAILS = re.compile(r"_?thumb(nail)?s?|miniatures", re.IGNORECASE)
_OCR_D_STEP = re.compile(r"OCR-D-(?!IMG$).+", re.IGNORECASE)
_VERSION = (
    r"jpe?gs?|tiff?s?|jp2|pngs?|pdfs?|webp|small|medium|large|full|m(in|ax)|default|original|orig|masters?|raw"
    r"|access|web|preview|presentation|download|derivat\w+|(hi|high|lo|low)[-_ ]?res|thumb(nail)?s?|tn|copy"
    r"|\d+(px|dpi|x\d+)|images?|imgs?|pages|scans|OCR-D-IMG"
)
_VERSION_FOLDER = re.compile(_VERSION, re.IGNORECASE)
_VERSION_IN_NAME = re.compile(rf"(?<![^-_. ])({_VERSION})(?![^-_. ])", re.IGNORECASE)


def derived_by_internet_archive(files: Sequence[Path]) -> set[Path]:
    """Return those files of one folder that repeat a volume's `_jp2.zip`."""
    derived: set[Path] = set()
    for ending in _ITEM_PAGES:
        for pages in files:
            volume = pages.name.removesuffix(ending)
            if volume != pages.name and pages not in derived and not volume.endswith(("_raw", "_orig")):
                derived |= {
                    file
                    for file in files
                    if file != pages
                    and file.name.startswith(volume)
                    and _ITEM_DERIVED.fullmatch(file.name.removeprefix(volume))
                }
    return derived


def derived_pages(pages: Sequence[Path], source: Path) -> set[Path]:
    """Return the thumbnails, the output of ScanTailor and OCR-D, and the archives that lie unpacked too.

    Nothing is derived unless its original is among the pages, so a folder that is named by itself is read.
    """
    folders: dict[Path, list[Path]] = defaultdict(list)
    for page in pages:
        folders[page.parent].append(page)
    roots = {folder: _root_of_derived(folder, source) for folder in folders}
    originals: dict[Path, set[Path]] = defaultdict(set)  # within each folder, at any depth
    for folder in (folder for folder, root in roots.items() if root is None):
        for above in (folder, *folder.parents):
            originals[above].add(folder)
    derived = {page for page in pages if _THUMBNAIL.fullmatch(page.stem)}
    if len(derived) == len(pages):
        return set()
    for folder, root in roots.items():
        if root is None:
            continue
        if folder.relative_to(root).parts[:1] == ("cache",) or root.name.lower() != "out":
            derived.update(
                folders[folder] if originals[root.parent] or root in folders.keys() - {folder} else ()
            )
        else:
            stems = {page.stem for beside in originals[root.parent] for page in folders[beside]}
            derived.update(page for page in folders[folder] if re.sub("_[12][LR]$", "", page.stem) in stems)
    return derived | _unpacked_too(folders)


def _root_of_derived(folder: Path, source: Path) -> Path | None:
    """Return the outermost folder within the source that is named as a program's output."""
    for above in (*reversed(folder.parents), folder):
        is_output = above.name.lower() == "out" and (above != source or folder != source)
        is_step = source in above.parents and any(
            pattern.fullmatch(above.name) for pattern in (_THUMBNAILS, _OCR_D_STEP)
        )
        if is_step or (is_output and above.is_relative_to(source)):
            return above
    return None


def _unpacked_too(folders: dict[Path, list[Path]]) -> set[Path]:
    packed = {folder for folder in folders if archive_of(folder / "_")}
    loose = {_names(folders[folder]): folder for folder in folders.keys() - packed} if packed else {}
    return {
        page
        for folder in packed
        if (other := loose.get(_names(folders[folder]))) and _sizes(folders[other]) == _sizes(folders[folder])
        for page in folders[folder]
    }


def _names(files: Sequence[Path]) -> frozenset[str]:
    return frozenset(file.name for file in files)


def _sizes(files: Sequence[Path]) -> dict[str, int]:
    return {file.name: size_of(file) for file in files if is_present(file)}


def home_of(file: Path) -> Path:
    """Return the folder above any that are named as versions of its pages, such as `tiff` or `small`."""
    return next((above for above in file.parents if not _VERSION_FOLDER.fullmatch(above.name)), file.parent)


def page_name(file: Path) -> str:
    """Return what the versions of one page have in common, such as `f1.tif` and `f1_small.jpg`."""
    return " ".join(re.findall(r"[^\W_]+", _VERSION_IN_NAME.sub("", file.stem).casefold()))
