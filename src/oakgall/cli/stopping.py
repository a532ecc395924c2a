"""Ctrl-C ends any command promptly, with status 130 and no traceback, wherever it lands."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the status that shells give to a program that Ctrl-C ended
EXIT_TIMEOUT_S = 1.2  # seconds to tidy up, of which the workbench may take one. A collection survives the cut


class _CtrlC(KeyboardInterrupt):
    """If the plain class leaves an `exec`, as in making a dataclass, Python overrules the exit status."""


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """Wrap the whole of a program. A library cannot do this, as it may neither take signals nor exit."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as it is for a script's background job
        yield
        return
    pressed = threading.Event()

    def interrupt(*_: object) -> None:
        sys.unraisablehook = lambda _: None  # in a finaliser or a callback, Python would print it and go on
        # The supervisor passes the same press on, and it may come late. It must not break into the tidying
        # up, and Python takes down any handler of ours as it exits.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pressed.set()
        raise _CtrlC

    _start_watch()
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if pressed.is_set():  # whatever it has become: extension modules turn it into errors of their own
            sys.exit(INTERRUPTED)
        signal.signal(signal.SIGINT, lambda *_: None)


def _start_watch() -> None:
    """Python acts on a signal only between its own instructions, so not during a long call into a library."""
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())

    def watch() -> None:
        while listener.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(EXIT_TIMEOUT_S)
        if os.isatty(2):
            os.write(2, b"\x1b[?25h\n")  # show the cursor, which progress bars hide
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
