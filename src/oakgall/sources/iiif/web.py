"""Documents and pictures by their addresses, from the cache if they are in it."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from oakgall.errors import InputError, UsageError
from oakgall.records.arrays import Array
from oakgall.sources.iiif.downloads import Downloads
from oakgall.sources.iiif.errors import PassingError, too_large
from oakgall.sources.iiif.presentation import Document
from oakgall.sources.iiif.values import Json
from oakgall.sources.images import read_grey, read_image

if TYPE_CHECKING:
    from oakgall.sources.iiif.http.transfer import Transfer

Download = TypeVar("Download")
# Raises an error for what must not be cached: a server's passing fault would else outlive it.
Check: TypeAlias = Callable[[Download], object]

MB = 10**6
MAX_DOCUMENT = 100 * MB  # a manifest takes about 1 kB a page
MAX_PICTURE = 2000 * MB  # a map of 400 megapixels is 1200 MB with no compression at all
KEPT_DOCUMENTS = 200 * MB
KEPT_PICTURES = 500 * MB
_JSON = "application/ld+json, application/json;q=0.9, */*;q=0.1"


@dataclass(frozen=True, slots=True)
class Web:
    """The settings of one run's downloads. Workers that are given it share its pace and its cache."""

    folder: Path  # for the cache, and made when it is first needed
    pace: float | None = None  # requests a minute to each server
    refresh: bool = False  # fetch again what earlier runs have cached
    since: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        if self.pace is not None and not self.pace > 0:
            raise UsageError(f"The pace is the number of requests a minute, so it cannot be {self.pace:g}.")

    def document(self, address: str, private: bool, check: Check[Document]) -> Document:
        """Return the JSON at an address, which may be on the user's own network only if `private`."""
        downloads = Downloads(self.folder / "documents", KEPT_DOCUMENTS)
        key = f"{private} {address}"
        if not self.refresh and (kept := downloads.find(key)):
            with suppress(OSError, ValueError, TypeError):
                return Document(address, *json.loads(kept.read_bytes()))
        transfer = self._transfer(address, private, _JSON, MAX_DOCUMENT, 0)
        with downloads.receiving(key) as path:
            content = transfer.save(path, lambda file: read_document(file, address))
            document = Document(address, content, transfer.private)
            check(document)
            path.write_text(json.dumps([content, transfer.private]), "ascii")
        return document

    def picture(self, address: str, private: bool, grey: bool, side: float, check: Check[Array]) -> Array:
        """Return the upright picture at an address. `side` is about its longer side, for the pace."""
        downloads = Downloads(self.folder / "pictures", KEPT_PICTURES)
        key = f"{private} {address}"
        if not self.refresh and (kept := downloads.find(key)):
            with suppress(InputError):
                pixels = _decode(kept, address, grey)
                check(pixels)
                return pixels
        transfer = self._transfer(address, private, "image/*, */*;q=0.1", MAX_PICTURE, side)
        with downloads.receiving(key) as path:
            pixels = transfer.save(path, lambda file: _decode(file, address, grey))
            check(pixels)
        return pixels

    def _transfer(self, address: str, private: bool, accept: str, limit: int, side: float) -> "Transfer":
        # Imported on use: a book of files need not wait for the HTTP client.
        from oakgall.sources.iiif.http.guard import web_address
        from oakgall.sources.iiif.http.transfer import Transfer

        hosts = self.folder / "hosts"
        return Transfer(web_address(address), private, accept, limit, side, hosts, self.pace, self.since)


def read_document(path: Path, source: str) -> Json:
    try:
        if path.stat().st_size > MAX_DOCUMENT:
            raise too_large(source, MAX_DOCUMENT)
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{source} cannot be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not a IIIF manifest: it is not JSON, or is cut short ({error}). Give the "
            "manifest's address, which libraries put behind a IIIF logo."
        ) from error


def _decode(path: Path, address: str, grey: bool) -> Array:
    try:
        return read_grey(path).pixels if grey else read_image(path)
    except InputError as error:
        cause = str(error).replace(str(path), address)
        if "truncated" in cause or "is empty" in cause:  # servers do send half a picture, now and then
            raise PassingError(cause, attempts=2, whole_server=False) from error
        raise InputError(cause) from error
