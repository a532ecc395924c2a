"""Documents and pictures by their addresses, from the cache if they are in it."""

import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from oakgall.cancelling import cancellable
from oakgall.errors import InputError, UsageError
from oakgall.files import ABANDONED_AFTER_S, sha256_of, temporary_file
from oakgall.sources.iiif.errors import PassingError, too_large
from oakgall.sources.iiif.presentation import Json, JsonDocument
from oakgall.sources.images.reading import read_grey, read_image
from oakgall.vision.arrays import Array

if TYPE_CHECKING:
    from oakgall.sources.iiif.transfer import Transfer


# -- A folder of downloads that keeps to a size, by dropping those that were used longest ago.

SLACK = 0.02  # the share of the capacity that a process writes between two looks at the whole folder

_room: Counter[Path] = Counter()  # bytes that this process may write to each folder before it looks again


@dataclass(frozen=True, slots=True)
class Downloads:
    folder: Path
    capacity: int  # bytes

    def find(self, key: str) -> Path | None:
        """Return a download if it is still as it arrived: a damaged JPEG decodes, to another picture."""
        path = self._path(key)
        with suppress(OSError):
            os.utime(path)
        return path if _is_whole(path) else None

    @contextmanager
    def receiving(self, key: str) -> Iterator[Path]:
        """Give a path to download to. The file is kept only if the block ends without an error."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with temporary_file(self.folder) as partial:
            yield partial
            _room[self.folder] -= partial.stat().st_size
            with suppress(PermissionError):  # on Windows, while another worker reads its own copy
                _seal_of(self._path(key)).write_bytes(_digest(partial, self._path(key).name))
                partial.replace(self._path(key))
        if _room[self.folder] < 0:
            _room[self.folder] = round(self.capacity * SLACK)
            self._prune()

    def _path(self, key: str) -> Path:
        return self.folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]

    def _prune(self) -> None:
        files = []
        for path in self.folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                if not path.suffix or (
                    path.suffix == ".part" and time.time() - status.st_mtime > ABANDONED_AFTER_S
                ):
                    files.append((status.st_mtime, status.st_size, path))
        kept = 0
        for _, size, path in sorted(files, reverse=True):
            kept += size
            if kept > self.capacity or path.suffix == ".part":
                with suppress(OSError):
                    _seal_of(path).unlink(missing_ok=True)
                    path.unlink()


def damaged_downloads(folder: Path) -> Iterator[Path]:
    """Yield the downloads in the folders within this one that are no longer as they arrived."""
    return (path for path in folder.glob("*/*") if not path.suffix and not _is_whole(path))


def _is_whole(path: Path) -> bool:
    with suppress(OSError):
        return _seal_of(path).read_bytes() == _digest(path, path.name)
    return False


def _seal_of(path: Path) -> Path:
    return path.with_suffix(".sha256")


def _digest(path: Path, name: str) -> bytes:
    return f"{sha256_of(path)}  {name}\n".encode()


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

    def document(self, address: str, private: bool, check: Check[JsonDocument]) -> JsonDocument:
        """Return the JSON at an address, which may be on the user's own network only if `private`."""
        downloads = Downloads(self.folder / "documents", KEPT_DOCUMENTS)
        key = f"{private} {address}"
        if not self.refresh and (kept := downloads.find(key)):
            with suppress(OSError, ValueError, TypeError):
                return JsonDocument(address, *json.loads(kept.read_bytes()))
        transfer = self._transfer(address, private, _JSON, MAX_DOCUMENT, 0)

        def download() -> JsonDocument:
            with downloads.receiving(key) as path:
                content = transfer.save(path, lambda file: read_document(file, address))
                document = JsonDocument(address, content, transfer.private, str(transfer.url))
                check(document)
                path.write_text(json.dumps([content, document.private, document.reached]), "ascii")
            return document

        return cancellable(download)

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

        def download() -> Array:
            with downloads.receiving(key) as path:
                pixels = transfer.save(path, lambda file: _decode(file, address, grey))
                check(pixels)
            return pixels

        return cancellable(download)

    def _transfer(self, address: str, private: bool, accept: str, limit: int, side: float) -> "Transfer":
        # Imported on use: a book of files need not wait for the HTTP client.
        from oakgall.sources.iiif.guard import web_address
        from oakgall.sources.iiif.transfer import Transfer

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
