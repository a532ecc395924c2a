"""One download: each redirect checked, each request paced, and asked again after a passing failure."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TypeVar

import httpx

from oakgall.errors import InputError
from oakgall.sources.iiif.errors import PassingError, ServerError, too_large
from oakgall.sources.iiif.http import guard
from oakgall.sources.iiif.http.pace import Host
from oakgall.sources.iiif.http.refusals import is_web_page, refusal
from oakgall.sources.iiif.values import printable

Content = TypeVar("Content")

REDIRECTS = 10
BACK_OFF = 1.0  # seconds after a first failure that names no time, doubled after each further one
LONGEST_DOWNLOAD = 3600  # seconds
START = 65_536  # bytes of a refusal that are read, to tell what kind it is


@dataclass(slots=True)
class Transfer:
    """A request on its way. It may be `private` only for as long as every server so far has been."""

    url: httpx.URL
    private: bool
    accept: str
    limit: int  # bytes
    side: float  # px of the picture asked for: infinite if it is not known, and 0 for a document
    hosts: Path
    pace: float | None
    since: float

    def save(self, path: Path, read: Callable[[Path], Content]) -> Content:
        """Download to a file, and return what `read` makes of it."""
        for attempt in count(1):
            try:
                self._follow(path)
                content = read(path)
            except PassingError as error:
                last = attempt >= error.attempts
                if error.wait is not None or not last:
                    self._host.hold(BACK_OFF * 2 ** (attempt - 1) if error.wait is None else error.wait)
                if last:
                    self._host.strike(error)
                    raise ServerError(str(error)) from error
            else:
                break
        self._host.answered()
        return content

    @property
    def _host(self) -> Host:
        return Host(self.url.netloc.decode("ascii"), self.hosts, self.since)

    def _follow(self, path: Path) -> None:
        try:
            for _ in range(REDIRECTS + 1):
                with closing(self._send()) as response:
                    if not response.has_redirect_location:
                        return self._receive(response, path)
                    self.url = guard.web_address(response.headers["Location"], self.url)
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise PassingError(
                f"The connection to {self._host.name} failed: {printable(str(error)) or 'it timed out'}. "
                "Check the address and your network, and try again. What was fetched is kept."
            ) from error
        raise InputError(f"{self.url} redirects more than {REDIRECTS} times. Check the address in a browser.")

    def _send(self) -> httpx.Response:
        try:
            numbers = guard.permitted_numbers(self.url, self.private)
        except httpx.ConnectError:
            self._host.await_turn(self.pace, False, self.side)  # so that a lost name is given up too
            raise
        self._host.await_turn(self.pace, any(map(guard.is_public, numbers)), self.side)
        response, number = guard.send(self.url, numbers, self.accept)
        self.private = self.private and not guard.is_public(number)
        return response

    def _receive(self, response: httpx.Response, path: Path) -> None:
        declared = response.headers.get("Content-Length", "")
        # What is compressed twice could swell past any limit within a single chunk.
        compressed_twice = "," in response.headers.get("Content-Encoding", "")
        if compressed_twice or (declared.isdecimal() and int(declared) > self.limit):
            raise too_large(str(self.url), self.limit)
        chunks, deadline = response.iter_bytes(), time.monotonic() + LONGEST_DOWNLOAD
        start, size = b"", 0
        with path.open("wb") as file:
            for chunk in chunks:
                start, size = start + chunk[: START - len(start)], size + len(chunk)
                if size >= START and (response.status_code != 200 or is_web_page(start)):
                    break
                if size > self.limit:
                    raise too_large(str(self.url), self.limit)
                if time.monotonic() > deadline:
                    raise InputError(f"{self.url} did not arrive within an hour. Try again later.")
                file.write(chunk)
        if response.status_code != 200 or is_web_page(start):
            error = refusal(self.url, response, start)
            if isinstance(error, ServerError) and not isinstance(error, PassingError):
                self._host.strike(error)
            raise error
