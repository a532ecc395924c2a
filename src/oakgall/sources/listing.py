"""Every file within a folder or an archive: a page, a layout file, known to be neither, or named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.archives import ARCHIVE_SUFFIXES, is_archive, members
from oakgall.errors import Failure
from oakgall.files import is_present, open_file
from oakgall.paths import COLLECTION_FILE, PICTURE_SUFFIX
from oakgall.sources.derivatives import derived_by_internet_archive
from oakgall.sources.images.formats import holds_picture

_LITTER = re.compile(
    r"[.].*|~\$.*|(eh)?thumbs\.db|desktop\.ini|icon\r|__macosx|@eadir|#recycle|\$recycle\.bin"
    r"|system volume information|lost\+found",
    re.IGNORECASE,
)
_NO_PAGE = re.compile(
    r"\.(txt|[ct]sv|md|rtf|x?html?|hocr|json(ld|l)?|ya?ml|log|ini|xmp|md5|sha\d+|xlsx?|docx?|od[st]|mrc|torrent"
    r"|sqlite|db|lnk|url|webloc|ico|ic[cm]|mp[34]|wav|ogg|scantailor|oakgall|np[yz])",
    re.IGNORECASE,
)
_UNREAD_ARCHIVE = re.compile(r".*\.(rar|7z|tar(\.\w+)?|t[gbx]z|cb[r7t]|epub|zipx)", re.IGNORECASE)


@dataclass(slots=True)
class Listing:
    pages: list[Path] = field(default_factory=list)
    layouts: list[Path] = field(default_factory=list)  # XML files, which may be ALTO or PAGE
    unknown: list[Path] = field(default_factory=list)
    derived: list[Path] = field(default_factory=list)  # made from the pages by a library or a program
    failures: list[Failure] = field(default_factory=list)

    def take(self, file: Path) -> None:
        if is_archive(file):
            self._take_archive(file)
        elif is_page(file):
            self.pages.append(file)
        elif file.suffix.lower() == ".xml":
            self.layouts.append(file)
        elif file.suffix.lower() in ARCHIVE_SUFFIXES or _UNREAD_ARCHIVE.fullmatch(file.name):
            cause = f"{file} is an archive that oakgall does not read in place. Unpack it."
            self.failures.append(Failure(str(file), cause))
        elif not _NO_PAGE.fullmatch(file.suffix) and not _is_text(file):
            self.unknown.append(file)

    def take_folder(self, folder: Path, seen: set[Path]) -> None:
        if folder.resolve() in seen:  # a link that leads back
            return
        seen.add(folder.resolve())
        try:
            entries = sorted(entry for entry in folder.iterdir() if not is_litter(entry))
            if any(entry.name == COLLECTION_FILE for entry in entries):
                return
            folders = {entry for entry in entries if entry.is_dir()}
        except OSError as error:
            self.failures.append(unopened(folder, error))
            return
        derived = derived_by_internet_archive([entry for entry in entries if entry not in folders])
        self.derived += sorted(derived)
        for entry in entries:
            if entry in folders:
                self.take_folder(entry, seen)
            elif entry not in derived:
                self.take(entry)

    def _take_archive(self, archive: Path) -> None:
        try:
            for file in _members(archive):
                self.take(file)
        except OSError as error:
            self.failures.append(unopened(archive, error))


def is_litter(path: Path) -> bool:
    return _LITTER.fullmatch(path.name) is not None


def is_page(path: Path) -> bool:
    if path.name.startswith("._"):
        return False
    try:
        return PICTURE_SUFFIX.fullmatch(path.suffix) is not None or (is_present(path) and holds_picture(path))
    except OSError:
        return False


def unopened(path: Path, error: OSError) -> Failure:
    return Failure(str(path), f"{path} cannot be opened: {error.strerror}.")


def _members(archive: Path) -> Iterator[Path]:
    for file in members(archive):
        if not any(map(_LITTER.fullmatch, file.parts[len(archive.parts) :])):
            yield file


def _is_text(path: Path) -> bool:
    if not is_present(path):  # a pipe, or a link that leads nowhere
        return False
    try:
        with open_file(path) as file:
            return re.search(rb"[\x00-\x08\x0e-\x1a]", file.read(1024)) is None
    except OSError:
        return False
