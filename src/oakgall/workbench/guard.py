"""Keep other web sites, and other users of this machine, out of the collection."""

import secrets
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

    @property
    def _cookie(self) -> str:
        return f"oakgall-{self.port}"  # browsers share cookies between ports

    def _check(self, request: Request) -> Response | None:
        headers = request.headers
        # Another site can point a name of its own at 127.0.0.1, but cannot change the Host that is sent.
        if (host := headers.get("host")) not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}"):
            return PlainTextResponse("The workbench answers only at the address that it printed.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Another web site may not use the workbench.", 403)
        given = request.query_params.get("token")
        if self._is_token(given) and request.method == "GET" and not request.url.path.startswith("/api/"):
            return self._admit(request)
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        cookie = None if from_elsewhere else request.cookies.get(self._cookie)
        if not any(
            map(self._is_token, (cookie, given, headers.get("authorization", "").removeprefix("Bearer ")))
        ):
            return PlainTextResponse(
                "Open the workbench by its launcher, or the address that it printed.", 401
            )
        return _check_size(request)

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.token.encode())

    def _admit(self, request: Request) -> Response:
        """Trade the token for a cookie, so that it stays out of bookmarks.

        After a redirect the browser would withhold that cookie, since the visit began on a local file.
        """
        query = urlencode([item for item in request.query_params.multi_items() if item[0] != "token"])
        target = escape("/" + request.url.path.lstrip("/\\") + (query and f"?{query}"))
        page = f"""<!doctype html><title>oakgall</title><link rel="icon" href="data:,">
<meta http-equiv="refresh" content="0;url={target}"><a href="{target}">Open the oakgall workbench</a>"""
        response = HTMLResponse(page, headers={"Cache-Control": "no-store"})
        response.set_cookie(self._cookie, self.token, httponly=True, samesite="strict")
        return response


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
