"""From an address or a file to its manifests. A large collection is followed only when the user asks."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oakgall.errors import InputError
from oakgall.records.books import Failure
from oakgall.records.iiif import is_address
from oakgall.sources.iiif.presentation import Collection, Document, Manifest, parse
from oakgall.sources.iiif.web import Web, read_document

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
    if isinstance(found, Collection):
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


def _open(source: str | os.PathLike[str], web: Web) -> Document:
    if is_address(source):
        return web.document(str(source), private=True, check=parse)  # the user's own choice, wherever it is
    path = Path(source).resolve()
    return Document(str(path), read_document(path, str(path)))


def _member(entry: _Entry, web: Web) -> Manifest | Failure:
    address = entry.address
    try:
        found = parse(web.document(address, entry.private, parse))
    except InputError as error:
        return Failure.of(address, error)
    if isinstance(found, Collection):
        return Failure(address, f"{address} is listed as a manifest, but is a collection. Add it by itself.")
    return found


def _members(top: Document, collection: Collection, web: Web, first: int | None) -> list[_Entry | Failure]:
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


def _entries(document: Document, collection: Collection, source: str, first: int | None) -> list[_Entry]:
    if collection.next_page and not first:
        raise _too_many(source, f"{collection.total:,} members" if collection.total else "several pages")
    entries = [_Entry(one, document.private, one in collection.subcollections) for one in collection.members]
    if collection.next_page:
        entries.append(_Entry(collection.next_page, document.private, is_list=True))
    return entries


def _too_many(source: str, size: str) -> InputError:
    return InputError(
        f"{source} is a IIIF collection of {size}, so none was fetched. Give the addresses of the "
        "manifests that you want, or say how many to take with --first."
    )
