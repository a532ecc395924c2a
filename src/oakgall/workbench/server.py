"""Run the workbench on this machine alone, and open it in the browser."""

import mimetypes
import secrets
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from oakgall.collection import Collection
from oakgall.collection.database import is_damage
from oakgall.collection.register import is_behind_register
from oakgall.curation.check import check
from oakgall.errors import CollectionError, OakgallError, UsageError
from oakgall.paths import DEFAULT_COLLECTION, Location
from oakgall.workbench.app import create_app
from oakgall.workbench.responses import Bench

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8532, 8542)  # the first that is free, so that bookmarks keep working
SHUTDOWN_TIMEOUT_S = 1  # seconds that requests and jobs get to finish when the workbench stops
# Windows' registry may say otherwise, which stops scripts and pictures.
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
    ".jsonl": "application/jsonl",
}


@dataclass(frozen=True, slots=True)
class Workbench:
    origin: str
    token: str
    scratch: Path

    @property
    def address(self) -> str:
        return f"{self.origin}/?token={self.token}"

    def open_browser(self) -> None:
        """Go by way of a private file, because every user of a machine can read a browser's command line."""
        door = self.scratch / "open.html"
        door.write_text(f'<meta http-equiv="refresh" content="0;url={self.address}">', "utf-8")
        webbrowser.open(door.as_uri())


@contextmanager
def serve(*, collection: Location = DEFAULT_COLLECTION, port: int | None = None) -> Iterator[Workbench]:
    """Run the workbench for as long as the `with` block lasts. The collection is made if need be.

    It listens on this machine alone, at `port` or else at the first free one from 8532. What it yields has
    the `address` to open, the `token` that the JSON API asks for, and `open_browser()`.
    """
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    with _listen(port) as listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _make_collection(Path(collection))
        bench = Bench(Path(collection).absolute(), Path(scratch))
        token, port = secrets.token_urlsafe(32), int(listener.getsockname()[1])
        app = create_app(bench, token, port)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_S
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise OakgallError("The workbench could not start.")
                time.sleep(0.01)
            yield Workbench(f"http://{LOOPBACK}:{port}", token, bench.scratch)
        finally:
            server.should_exit = True
            bench.jobs.stop(SHUTDOWN_TIMEOUT_S)
            thread.join()


def _make_collection(folder: Path) -> None:
    """A damaged one is served all the same, since the workbench is where its owner can rebuild it."""
    try:
        with Collection(folder).open(create=True) as collection:
            is_lost = not collection.is_read_only and is_behind_register(collection)
        if is_lost:
            check(collection=folder)
    except CollectionError as error:
        if not is_damage(error.__cause__):
            raise


def _listen(port: int | None) -> socket.socket:
    for candidate in (*USUAL_PORTS, 0) if port is None else (port,):
        try:
            listener = socket.create_server((LOOPBACK, candidate))
            # asyncio leaves this off on a socket that it is handed, and each answer then waits 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        except OSError as error:
            cause = error.strerror
    raise UsageError(f"Port {port} cannot be used: {cause}. Name another, or leave it out.")
