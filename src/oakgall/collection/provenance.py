"""What every report says of its own making, so that it can be cited and repeated."""

from collections.abc import Sequence
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from oakgall.collection import Collection
from oakgall.collection.decisions import count_standing, last_number
from oakgall.collection.pages import detector_versions, scan_files
from oakgall.collection.pictures import Jpegs
from oakgall.collection.verdicts import verdict_methods
from oakgall.errors import UsageError
from oakgall.paths import COLLECTION_FILE, refuse_to_overwrite
from oakgall.reports.html import Document
from oakgall.sources.books import Book
from oakgall.vision.matching.picture import MAX_SIZE
from oakgall.vision.matching.verdict import PROOF

_DOCTYPE = b"<!doctype html>"


def begin_document(collection: Collection, title: str, books: Sequence[Book]) -> Document:
    """Return a document with nothing in it yet but its pictures, version, methods and settings."""
    methods = {"detection": detector_versions(collection), "verdicts": verdict_methods(collection)}
    in_force, last, jpegs = count_standing(collection), last_number(collection), Jpegs(collection)
    return Document(
        title=title,
        version=version("oakgall"),
        methods={step: ", ".join(versions) for step, versions in methods.items() if versions},
        settings={
            "collection": collection.folder.resolve().name,
            "its books and impressions": f"{len(books):,} and {len(jpegs):,}",
            "people's decisions in force": f"{in_force:,}, up to no. {last}" if last else "none",
            "evidence needed for one block": str(PROOF),
            "size at which pictures are compared": f"up to {MAX_SIZE} pixels",
        },
        synthetic=any(book.is_synthetic for book in books),
        pictures=jpegs,
    )


def check_destination(collection: Collection, path: Path) -> None:
    if not _is_html(path):  # an earlier report is no scan, and there may be millions of those to ask after
        refuse_to_overwrite(path, chain([collection.folder / COLLECTION_FILE], scan_files(collection)))
    if path.suffix.lower() == ".pdf":
        raise UsageError(f"A report is HTML. Name it {path.stem}.html, and print that to PDF from a browser.")


def _is_html(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_DOCTYPE)).lower() == _DOCTYPE
