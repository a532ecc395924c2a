"""The matrices here are small, and BLAS threads that wait for the next one would burn the other cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it holds for as long as any thread is in here."""
    global _callers
    with _lock:
        if not _callers and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            from threadpoolctl import threadpool_limits

            _limit.enter_context(threadpool_limits(1, "blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
