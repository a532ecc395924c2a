"""What a worker process does: take tasks from its parent, answer them, and end when the parent does."""

import faulthandler
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO

DECODE_TIMEOUT_S = 300  # seconds for one page, of which an ordinary one takes less than one
OUT_OF_TIME = 1  # the exit code that faulthandler gives
SCRATCH = "OAKGALL_WORKER_SCRATCH"

_nowhere: int | None = None  # the null device, which only a worker opens
_kept: object = None


@contextmanager
def time_limit() -> Iterator[None]:
    """End this worker if a decoder hangs in here. It does nothing in a process that is not a worker."""
    if _nowhere is None:
        yield
        return
    # This timer needs no interpreter lock, which a stuck decoder may hold, and no living parent.
    faulthandler.dump_traceback_later(DECODE_TIMEOUT_S, exit=True, file=_nowhere)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def scratch_folder() -> str:
    """Return a folder on this machine if this is a cluster's worker, and otherwise nothing."""
    return os.environ.get(SCRATCH, "")


def keep_for_next_task(costly: object) -> None:
    """Hold on to one thing. A process that is not a worker does not, as it may live on for days."""
    global _kept
    _kept = None if _nowhere is None else costly


def send(message: bytes, pipe: IO[bytes]) -> None:
    """Pickle what is already pickled, so that an object which cannot be loaded leaves the pipe in order."""
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """Import the modules that the command line names, and answer tasks."""
    global _nowhere
    # Libraries print, and on Windows they cannot load while a thread waits on standard input.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(_nowhere, 0)
    os.dup2(_nowhere, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    for module in sys.argv[1:]:
        import_module(module)
    with suppress(OSError):
        send(b"", outgoing)
        while True:
            send(_answer(requests.get()), outgoing)
    os._exit(0)


def _listen(incoming: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, even if it is killed, and even in the middle of a task."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        work, task = pickle.loads(request)
        return pickle.dumps((True, work(task)))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((False, error))
