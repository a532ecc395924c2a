"""Keep other web sites, and other users of this machine, out of the collection."""

import secrets
from base64 import b64encode
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD = 4 * 2**30  # bytes in one file, which is streamed to the disk
MAX_BODY = 2**28  # in any other request: a picture to search for may be a whole uncompressed page
UPLOADS = "/api/uploads"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Guard:
    """Let a request through only with this run's token, from our own pages, and addressed to this machine."""

    app: ASGIApp
    token: str
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        stop = self._check(Request(scope)) if scope["type"] == "http" else None
        await (stop or self.app)(scope, receive, send_with_headers)

    def _check(self, request: Request) -> Response | None:
        headers = request.headers
        # Another site can point a name of its own at 127.0.0.1, but cannot change the Host that is sent.
        if (host := headers.get("host")) not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}"):
            return PlainTextResponse("The workbench answers only at the address that it printed.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Another web site may not use the workbench.", 403)
        given, offered = request.query_params.get("token", ""), headers.get("authorization", "")
        if _same(given, self.token) and not request.url.path.startswith(("/api/", "/static/")):
            if request.method == "GET":
                return _door(request, self.token)
            if request.method == "HEAD":
                return Response(status_code=204) if _same(offered, self._password) else _refusal(asks=True)
        site = headers.get("sec-fetch-site", "none")
        is_signed_in = site in ("none", "same-origin") and _same(offered, self._password)
        if not (is_signed_in or _same(given, self.token) or _same(offered, f"Bearer {self.token}")):
            # A browser that has the password may wait to be asked. One that lacks it would ask its user.
            return _refusal(asks=site == "same-origin" and not offered)
        return _check_size(request)

    @property
    def _password(self) -> str:
        """Browsers keep HTTP credentials for one port (RFC 7617). They would send a cookie to every port."""
        return "Basic " + b64encode(f"oakgall:{self.token}".encode()).decode()


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _refusal(*, asks: bool) -> Response:
    challenge = {"WWW-Authenticate": 'Basic realm="oakgall"'} if asks else None
    return PlainTextResponse(
        "Open the workbench by its launcher, or the address that it printed.", 401, challenge
    )


def _door(request: Request, token: str) -> Response:
    """Have the browser sign in and go on to the same address without the token, which bookmarks then lack."""
    query = urlencode([item for item in request.query_params.multi_items() if item[0] != "token"])
    target = escape("/" + request.url.path.lstrip("/\\") + (query and f"?{query}"))
    page = f"""<!doctype html><title>oakgall</title><link rel="icon" href="data:,">
<a href="{target}">Open the oakgall workbench</a><script src="/static/door.js?token={token}"></script>"""
    return HTMLResponse(page, headers={"Cache-Control": "no-store"})


def _check_size(request: Request) -> Response | None:
    """The server reads no more of a body than its stated length, so the header is enough to go by."""
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("State the request's length.", 411)
    limit = MAX_UPLOAD if request.url.path.startswith(UPLOADS) else MAX_BODY
    if int(request.headers.get("content-length", 0)) > limit:
        return PlainTextResponse(
            f"That is over the limit of {limit // 2**20:,} MB. Add it from its folder.", 413
        )
    return None
