"""From an address or a file to its manifests, and from a manifest to a book."""

import hashlib
import os
import re
import textwrap
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import Failure, InputError
from oakgall.paths import as_typed
from oakgall.sources.books import Book, Scan
from oakgall.sources.iiif import Canvas, is_address
from oakgall.sources.iiif.presentation import JsonDocument, Manifest, ManifestCollection, parse
from oakgall.sources.iiif.web import Web, read_document

# -- From an address or a file to its manifests. A large collection is followed only when the user asks.

UNASKED_BOOKS = 25  # a work in many volumes, or a small exhibition, but not a library's whole shelf
LISTS_TO_A_BOOK = 2  # subcollections and pages read for each book allowed, so that an endless chain ends


@dataclass(frozen=True, slots=True)
class _Entry:
    """What a collection lists."""

    address: str
    private: bool  # whether it may be on the user's own network
    is_list: bool  # a subcollection or a next page, not a manifest


def names_manifest(source: str | os.PathLike[str]) -> bool:
    """Say whether a source is an address, or a file that begins as a JSON object does."""
    if is_address(source):
        return True
    with suppress(OSError):
        if Path(source).is_file() and not Path(source).name.startswith("."):
            with Path(source).open("rb") as file:
                return re.match(rb"(\xef\xbb\xbf|\xff\xfe)?[\s\x00]*\{", file.read(256)) is not None
    return False


def read_manifest(source: str | os.PathLike[str], web: Web) -> Manifest:
    """Return the manifest at an address or in a file."""
    found = parse(_open(source, web))
    if isinstance(found, ManifestCollection):
        raise InputError(f"{source} is a IIIF collection. Give the address of one of its manifests.")
    return found


def find_manifests(
    source: str | os.PathLike[str], web: Web, first: int | None = None
) -> Iterator[Manifest | Failure]:
    """Yield the manifest that a source is, or those of a collection: all of a small one, or the `first`."""
    try:
        document = _open(source, web)
        found = parse(document)
        members = [] if isinstance(found, Manifest) else _members(document, found, web, first)
    except InputError as error:
        yield Failure.of(str(source), error)
        return
    if isinstance(found, Manifest):
        yield found
    for member in members:
        yield member if isinstance(member, Failure) else _member(member, web)


def _open(source: str | os.PathLike[str], web: Web) -> JsonDocument:
    if is_address(source):
        return web.document(str(source), private=True, check=parse)  # the user's own choice, wherever it is
    path = Path(source).resolve()
    return JsonDocument(str(path), read_document(path, str(path)))


def _member(entry: _Entry, web: Web) -> Manifest | Failure:
    address = entry.address
    try:
        found = parse(web.document(address, entry.private, parse))
    except InputError as error:
        return Failure.of(address, error)
    if isinstance(found, ManifestCollection):
        return Failure(address, f"{address} is listed as a manifest, but is a collection. Add it by itself.")
    return found


def _members(
    top: JsonDocument, collection: ManifestCollection, web: Web, first: int | None
) -> list[_Entry | Failure]:
    """Return the collection's manifests, before any of them is fetched."""
    limit = first or UNASKED_BOOKS
    members: list[_Entry | Failure] = []
    seen, lists = {top.source}, 0
    waiting = deque(_entries(top, collection, top.source, first))
    while waiting and len(members) < limit and lists < LISTS_TO_A_BOOK * max(limit, UNASKED_BOOKS):
        entry = waiting.popleft()
        if entry.address in seen:
            continue
        seen.add(entry.address)
        if not entry.is_list:
            members.append(entry)
            continue
        lists += 1
        try:
            document = web.document(entry.address, entry.private, parse)
            found = parse(document)
        except InputError as error:
            members.append(Failure.of(entry.address, error))
            continue
        if isinstance(found, Manifest):
            members.append(entry)
        else:
            waiting.extendleft(reversed(_entries(document, found, top.source, first)))
    if not first and any(entry.address not in seen for entry in waiting):
        raise _too_many(top.source, f"more than {UNASKED_BOOKS} books")
    if not members:
        raise InputError(
            f"{top.source} is a IIIF collection in which no manifest was found. Check the address."
        )
    return members


def _entries(
    document: JsonDocument, collection: ManifestCollection, source: str, first: int | None
) -> list[_Entry]:
    if collection.next_page and not first:
        raise _too_many(source, f"{collection.total:,} members" if collection.total else "several pages")
    entries = [
        _Entry(member, document.private, member in collection.subcollections) for member in collection.members
    ]
    if collection.next_page:
        entries.append(_Entry(collection.next_page, document.private, is_list=True))
    return entries


def _too_many(source: str, size: str) -> InputError:
    return InputError(
        f"{source} is a IIIF collection of {size}, so none was fetched. Give the addresses of the "
        "manifests that you want, or say how many to take first."
    )


# -- A manifest as a book: its name, its catalogue data and its pages.

NAME_LENGTH = 48  # characters; titles run to hundreds, and a name has to be typed
# Only labels that can mean nothing else: a "Location" or a "Creator" may be anything. An edition in a
# collection says which books are copies of one another, which a manifest's "2nd ed." does not.
_LABELS = {
    "title": "title|titre|titel|titolo|título",
    "printer": "printer|imprimeur|drucker|stampatore|impresor",
    "publisher": "publisher|éditeur|verlag|verleger|editore",
    "place": "place|place of (publication|origin|printing)|lieu d'édition|erscheinungsort|druckort",
    "date": "date|date statement|date of (publication|origin)|publication date|date d'édition"
    "|erscheinungsjahr",
    "shelfmark": "shelf ?mark|call number|cote|signatur|segnatura|signatura",
}


def book_of(manifest: Manifest) -> Book:
    """Return what the library says of a book. What has no column of its own is kept under its label."""
    details: dict[str, str] = {}
    other = {"rights": manifest.rights, "attribution": manifest.attribution, "manifest": manifest.source}
    for label, value in manifest.metadata.items():
        bare = label.casefold().removesuffix(" (english)").rstrip(" :")
        column = next((name for name, labels in _LABELS.items() if re.fullmatch(labels, bare)), None)
        if column and column not in details:
            details[column] = value
        else:
            key = bare if bare in other else label
            other[key] = "; ".join(filter(None, dict.fromkeys([other.get(key), value])))
    if details.setdefault("title", manifest.label) != manifest.label:
        other.setdefault("label", manifest.label)
    return Book(_name(manifest), **details, other={key: text for key, text in other.items() if text})


def scans_of(manifest: Manifest) -> list[Scan]:
    """Return the canvases that have an image. A label that is not unique gets its canvas's number."""
    uses = Counter(canvas.label for canvas in manifest.canvases)
    scans = []
    for number, canvas in enumerate(manifest.canvases, 1):
        if canvas.paintings:
            label = canvas.label if uses[canvas.label] == 1 else f"{canvas.label} [{number}]"
            label = label if canvas.label else str(number)
            scans.append(Scan(canvas.choices[0].source, label, _digest(canvas), 1, canvas))
    return scans


def _name(manifest: Manifest) -> str:
    label = as_typed(manifest.label)
    return next(iter(textwrap.wrap(label, NAME_LENGTH)), "").strip(" ,;:/-") or "untitled"


def _digest(canvas: Canvas) -> str:
    """Return what stands for a page's content: which images it shows, and how."""
    shown = [
        f"{image.source.partition('://')[2]} {image.region} {image.rotation} {painting.place}"
        for painting in canvas.paintings
        for image in painting.choices[:1]
    ]
    return hashlib.sha256(f"{canvas.width} {canvas.height} {shown}".encode()).hexdigest()
