"""One machine uses a collection at a time.

On a network share, SQLite's locks and shared memory do not reach from one machine to another, and two would
corrupt the database. So whoever opens it leaves an empty file in the folder meanwhile, and then looks for
those of other machines. Only making and listing files has to work across the share.
"""

import os
import random
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from oakgall.errors import CollectionError

OTHER_MACHINE_TIMEOUT_S = 10  # to wait for another machine, which may only be listing
HEARTBEAT_S, STALE_AFTER_S = 20, 120  # a file that is not touched for so long was left by a crash
_NAME = re.compile(r"\.in-use\.(?P<host>.*)\.(?P<mount>\d+)\.(?P<process>\d+)\.\w+")

_held: set[Path] = set()


@contextmanager
def sole_machine(folder: Path) -> Iterator[None]:
    """Keep other machines out. Another mount of the folder counts as one, since it shares no locks either."""
    host, mount = re.sub(r"[^A-Za-z0-9-]", "-", socket.gethostname()), str(folder.stat().st_dev)
    own = folder / f".in-use.{host}.{mount}.{os.getpid()}.{os.urandom(4).hex()}"
    deadline = time.monotonic() + OTHER_MACHINE_TIMEOUT_S
    _start_heartbeat(os.getpid())
    try:
        own.touch()
        while other := _other_machine(own, host, mount):
            if time.monotonic() > deadline:
                raise CollectionError(
                    f"The collection in {folder} is in use on {other}, and can be used from one machine at a "
                    f"time. Try again when that has finished, or {STALE_AFTER_S} seconds after a crash there."
                )
            own.unlink()
            time.sleep(random.uniform(0.02, 0.2))  # so that two who came at once do not do so again
            own.touch()
        _held.add(own)
        yield
    finally:
        _held.discard(own)
        own.unlink(missing_ok=True)


def _other_machine(own: Path, host: str, mount: str) -> str:
    """Return the name of one that is using the folder, and clear away what crashes have left."""
    for path in own.parent.glob(".in-use.*"):
        if path != own and (user := _NAME.fullmatch(path.name)):
            with suppress(FileNotFoundError):
                age = own.stat().st_mtime - path.stat().st_mtime  # both by the share's clock
                if age > STALE_AFTER_S or (user["host"] == host and _has_ended(int(user["process"]))):
                    path.unlink()
                elif (user["host"], user["mount"]) != (host, mount):
                    return user["host"]
    return ""


def _has_ended(process: int) -> bool:
    if os.name != "posix":  # where this signal would end it
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


@cache
def _start_heartbeat(process: int) -> None:
    def beat() -> None:
        while True:
            time.sleep(HEARTBEAT_S)
            for path in _held.copy():
                with suppress(OSError):
                    os.utime(path)

    threading.Thread(target=beat, daemon=True).start()
