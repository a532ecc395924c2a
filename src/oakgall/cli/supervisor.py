"""Run the program in a child process, so that something is left to explain it if a decoder crashes.

A crash in a library's own code, or the system's killing a program for its memory, raises no Python error.
"""

import mmap
import os
import signal
import sys
import threading
from contextlib import suppress

from oakgall import progress
from oakgall.errors import OUT_OF_MEMORY

SUPERVISED = "OAKGALL_SUPERVISED"  # set for the child on Windows, which cannot fork
WINDOWS_FAULTS = 0xC0000000  # the least status with which Windows itself ends a program
MAX_PATH_BYTES = 4096


def supervise() -> None:
    """Return only in the child. The parent waits for it, and ends as it did or with a message."""
    if sys.platform == "win32":
        if not os.environ.pop(SUPERVISED, None):
            _supervise_spawned()
        return
    note = mmap.mmap(-1, MAX_PATH_BYTES)
    lifeline, held = os.pipe()
    passed_on = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    signal.pthread_sigmask(signal.SIG_BLOCK, passed_on)  # until the parent is ready to pass them on
    if not (child := os.fork()):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, passed_on)
        os.close(held)
        threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
        progress.decoding_note = note
        return
    for number in passed_on:
        signal.signal(number, lambda caught, _: _pass_on(child, caught))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, passed_on)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if -status in passed_on:
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    if status < 0:
        file = os.fsdecode(note[:].partition(b"\0")[0])
        _explain(f"The system ended oakgall. {OUT_OF_MEMORY}" if -status == signal.SIGKILL else _crash(file))
    os._exit(status if status >= 0 else 1)


def _pass_on(child: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(child, number)


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(1)


def _supervise_spawned() -> None:
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # the console sends it to the child too
    status = subprocess.call(
        [sys.executable, "-P", "-m", "oakgall", *sys.argv[1:]], env=os.environ | {SUPERVISED: "1"}
    )
    if status >= WINDOWS_FAULTS:
        _explain(_crash(""))
    sys.exit(status if status < WINDOWS_FAULTS else 1)


def _crash(file: str) -> str:
    if file:
        return f"The decoder crashed on {file}, which may be damaged or too large. Save it again."
    return "A library that oakgall uses has crashed. An image may be damaged, or memory may have run out."


def _explain(cause: str) -> None:
    with suppress(OSError):
        os.write(2, f"Error: {cause} What was done before is kept.\n".encode(errors="replace"))
