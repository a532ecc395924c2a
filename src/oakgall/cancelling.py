"""Stop long work from another thread, even while it waits for a worker or a server."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Result = TypeVar("Result")

POLL_S = 0.1

_signal: ContextVar[threading.Event | None] = ContextVar("signal", default=None)


class Cancelled(BaseException):
    """Like Ctrl-C, it passes through whatever is done about bad input."""


@contextmanager
def cancelled_by(signal: threading.Event) -> Iterator[None]:
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def stop_if_cancelled() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise Cancelled


def result_of(future: Future[Result]) -> Result:
    while _signal.get() and not wait([future], POLL_S).done:
        stop_if_cancelled()
    return future.result()


def cancellable(call: Callable[[], Result]) -> Result:
    """Make a call that may block. If the work is cancelled meanwhile, the call is left to end by itself."""
    if _signal.get() is None:
        return call()
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return result_of(future)
