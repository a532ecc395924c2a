"""Offer the canvases of IIIF manifests as the pages of books."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from oakgall.curation.add.offers import OfferedBook
from oakgall.errors import Failure
from oakgall.progress import Progress, counted
from oakgall.sources.iiif.manifests import book_of, find_manifests, scans_of
from oakgall.sources.iiif.web import Web
from oakgall.sources.zones import Zoning


@dataclass(slots=True)
class WebBooks:
    books: list[OfferedBook] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    without_image: int = 0  # canvases


def read_web_books(
    sources: Sequence[str], web: Web, first: int | None, zoning: Zoning | None, progress: Progress
) -> WebBooks:
    found = WebBooks()
    new_folders = [folder for folder in (web.folder, *web.folder.parents) if not folder.exists()]
    for source in counted(sources, len(sources), "Reading manifests", progress):
        for manifest in find_manifests(source, web, first):
            if isinstance(manifest, Failure):
                found.failures.append(manifest)
            elif scans := scans_of(manifest):
                entry, zoned = book_of(manifest), [(scan, zoning) for scan in scans]
                found.books.append(OfferedBook.of(entry.name, manifest.source, zoned, entry))
                found.without_image += len(manifest.canvases) - len(scans)
            else:
                cause = f"{manifest.source} is a manifest with no images. If it should have some, refresh it."
                found.failures.append(Failure(manifest.source, cause))
    if sources and not found.books:
        _leave_no_trace(new_folders)
    return found


def _leave_no_trace(new_folders: Sequence[Path]) -> None:
    """Take away the cache that a mistyped address made, and the folders made for it, innermost first."""
    if len(new_folders) > 1:
        shutil.rmtree(new_folders[0], ignore_errors=True)
    for folder in new_folders[1:]:
        with suppress(OSError):
            folder.rmdir()
