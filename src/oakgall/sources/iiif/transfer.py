"""One download, and what it means if the server refuses."""

import math
import re
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from pathlib import Path
from typing import TypeVar

import httpx

from oakgall.cancelling import stop_if_cancelled
from oakgall.errors import InputError
from oakgall.sources.iiif import guard
from oakgall.sources.iiif.errors import (
    ForbiddenError,
    NotOfferedError,
    PassingError,
    ServerError,
    WithheldError,
    too_large,
)
from oakgall.sources.iiif.presentation import printable
from oakgall.sources.iiif.rate_limit import RateLimiter
from oakgall.sources.iiif.service import MIN_PIECE_SIDE

# -- One download: each redirect checked, each request paced, and asked again after a passing failure.

Content = TypeVar("Content")

MAX_REDIRECTS = 10
BACK_OFF_S = 1.0  # seconds after a first failure that names no time, doubled after each further one
DOWNLOAD_TIMEOUT_S = 3600  # seconds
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
                    self._limiter.hold(BACK_OFF_S * 2 ** (attempt - 1) if error.wait is None else error.wait)
                if last:
                    self._limiter.strike(error)
                    raise ServerError(str(error)) from error
            else:
                break
        self._limiter.answered()
        return content

    @property
    def _limiter(self) -> RateLimiter:
        return RateLimiter(self.url.netloc.decode("ascii"), self.hosts, self.since)

    def _follow(self, path: Path) -> None:
        try:
            for _ in range(MAX_REDIRECTS + 1):
                with closing(self._send()) as response:
                    if not response.has_redirect_location:
                        return self._receive(response, path)
                    self.url = guard.web_address(response.headers["Location"], self.url)
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise PassingError(
                f"The connection to {self._limiter.name} failed: {printable(str(error)) or 'it timed out'}. "
                "Check the address and your network, and try again. What was fetched is kept."
            ) from error
        raise InputError(
            f"{self.url} redirects more than {MAX_REDIRECTS} times. Check the address in a browser."
        )

    def _send(self) -> httpx.Response:
        try:
            ips = guard.permitted_ips(self.url, self.private)
        except httpx.ConnectError:
            self._limiter.await_turn(self.pace, False, self.side)  # so that a lost name is given up too
            raise
        self._limiter.await_turn(self.pace, any(map(guard.is_public, ips)), self.side)
        response, ip = guard.send(self.url, ips, self.accept)
        self.private = self.private and not guard.is_public(ip)
        return response

    def _receive(self, response: httpx.Response, path: Path) -> None:
        declared = response.headers.get("Content-Length", "")
        # What is compressed twice could swell past any limit within a single chunk.
        compressed_twice = "," in response.headers.get("Content-Encoding", "")
        if compressed_twice or (declared.isdecimal() and int(declared) > self.limit):
            raise too_large(str(self.url), self.limit)
        chunks, deadline = response.iter_bytes(), time.monotonic() + DOWNLOAD_TIMEOUT_S
        start, size = b"", 0
        with path.open("wb") as file:
            for chunk in chunks:
                stop_if_cancelled()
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
            is_asked_again = isinstance(error, ForbiddenError) and MIN_PIECE_SIDE < self.side < math.inf
            if isinstance(error, ServerError) and not isinstance(error, PassingError) and not is_asked_again:
                self._limiter.strike(error)
            raise error


# -- What it means when a server sends something other than what it was asked for.

MAX_RETRY_AFTER_S = 86_400  # seconds; a server's slip must not shut it out of a collection for good
_BOT_CHECK = re.compile(
    rb"(?i)just a moment|checking your browser|not a (ro)?bot|are (you )?(a )?human|captcha|altcha"
    rb"|anubis_challenge|cf[-_]chl|_incapsula_|awswaf|datadome|enable javascript and cookies"
)


def is_web_page(start: bytes) -> bool:
    return start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")


def refusal(url: httpx.URL, response: httpx.Response, start: bytes) -> InputError:
    """Return the error for an answer that is no document or picture, given the start of its body."""
    host, status, headers = url.netloc.decode("ascii"), response.status_code, response.headers
    by_hand = "Download the book in a browser and add its files, or ask the library for access."
    if (
        "cf-mitigated" in headers
        or "x-amzn-waf-action" in headers
        or (status != 404 and _BOT_CHECK.search(start))
    ):
        return ServerError(f"{host} answers with a bot check, which only a browser can pass. {by_hand}")
    if status in (429, 503):
        return PassingError(
            f"{host} is busy, or limits how fast it is asked (HTTP {status}). Try again later, "
            "with a lower pace. What was fetched is kept.",
            _retry_after(headers),
            attempts=6,
        )
    if status in (401, 403, 407, 451):
        reason = "wants a login" if status in (401, 407) else "forbids access"
        kind = ForbiddenError if status == 403 else WithheldError
        return kind(f"{host} refused the request: it {reason} (HTTP {status}). {by_hand}")
    if status in (408, 500, 502, 504) or status > 510:
        message = f"{host} failed (HTTP {status}). Try again later. What was fetched is kept."
        return PassingError(message, _retry_after(headers), whole_server=status != 500)
    if response.is_success:
        return InputError(
            f"{url} is a web page, not a IIIF manifest or image. If it is a viewer, give the address behind "
            "its IIIF logo. If it is a login, download the book in a browser and add its files."
        )
    verdict = "was not found" if status in (404, 410) else "was refused"
    return NotOfferedError(f"{url} {verdict} (HTTP {status}). Check the address, or tell the library.")


def _retry_after(headers: httpx.Headers) -> float | None:
    """Return the seconds to wait. A date is read by the server's own clock (RFC 9110, 10.2.3)."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), MAX_RETRY_AFTER_S)
    until, now = parsedate_tz(value), parsedate_tz(headers.get("Date", ""))
    if not until or until[0] > 9999 or (now and now[0] > 9999):
        return None
    return min(
        max(0, math.ceil(mktime_tz(until) - (mktime_tz(now) if now else time.time()))), MAX_RETRY_AFTER_S
    )
