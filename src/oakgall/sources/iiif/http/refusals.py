"""What it means when a server sends something other than what it was asked for."""

import math
import re
import time
from email.utils import mktime_tz, parsedate_tz

import httpx

from oakgall.errors import InputError
from oakgall.sources.iiif.errors import ForbiddenError, NotOfferedError, PassingError, ServerError

LONGEST_HOLD = 86_400  # seconds; a server's slip must not shut it out of a collection for good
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
            "with a lower --pace. What was fetched is kept.",
            _retry_after(headers),
            attempts=6,
        )
    if status in (401, 403, 407, 451):
        reason = "wants a login" if status in (401, 407) else "forbids access"
        return ForbiddenError(f"{host} refused the request: it {reason} (HTTP {status}). {by_hand}")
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
        return min(float(value), LONGEST_HOLD)
    until, now = parsedate_tz(value), parsedate_tz(headers.get("Date", ""))
    if not until or until[0] > 9999 or (now and now[0] > 9999):
        return None
    return min(max(0, math.ceil(mktime_tz(until) - (mktime_tz(now) if now else time.time()))), LONGEST_HOLD)
