"""Map pure functions over worker processes. This is the one file that knows about processes."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from oakgall.errors import InputError, OakgallError

Task = TypeVar("Task")
Result = TypeVar("Result")

AHEAD = 4  # tasks handed out for each worker before the first result is taken
THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


class Workers:
    """A pool that starts when it is first given work, and that replaces a worker which dies."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.in_process = False  # for a job so small that starting workers would be most of it
        self._pool: ProcessPool | None = None

    @property
    def local(self) -> "Workers":
        """The workers on this machine, for tasks that read or write the collection's folder."""
        return self

    def attempt(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result | InputError]:
        """Yield each task's result, in the order of the tasks, or the error that its input caused."""
        waiting: deque[tuple[Task, Future[Result]]] = deque()
        for task in tasks:
            waiting.append((task, self._submit(work, task)))
            if len(waiting) > AHEAD * self.jobs:
                yield self._outcome(work, *waiting.popleft())
        while waiting:
            yield self._outcome(work, *waiting.popleft())

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield each task's result, in order, for work that no input should be able to break."""
        for outcome in self.attempt(work, tasks):
            if isinstance(outcome, InputError):
                raise OakgallError(f"A worker failed: {outcome} Run the command again to carry on.")
            yield outcome

    def close(self) -> None:
        if self._pool:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()

    def _submit(self, work: Callable[[Task], Result], task: Task) -> Future[Result]:
        if self.in_process:
            return _done_here(work, task)
        context: Any = _Context()
        self._pool = self._pool or ProcessPool(self.jobs, initializer=_prepare_worker, context=context)
        return self._pool.schedule(work, [task])

    def _outcome(
        self, work: Callable[[Task], Result], task: Task, future: Future[Result]
    ) -> Result | InputError:
        try:
            try:
                return future.result()
            except ProcessExpired:  # it may have been killed from outside, through no fault of the task
                return self._submit(work, task).result()
        except ProcessExpired as death:
            return InputError(f"It stopped the process that was working on it (exit code {death.exitcode}).")
        except MemoryError:
            return InputError("It needs more memory than is free.")
        except InputError as error:
            return error


@contextmanager
def start_workers(jobs: int | None) -> Iterator[Workers]:
    """Give a pool of this many workers, or of one for each core that this program may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = Workers(jobs or min(cores or 1, 60))  # Windows can wait on about 60 processes at once
    try:
        yield workers
    finally:
        workers.close()


def _done_here(work: Callable[[Task], Result], task: Task) -> Future[Result]:
    future: Future[Result] = Future()
    try:
        future.set_result(work(task))
    except InputError as error:
        future.set_exception(error)
    return future


class _Process(SpawnProcess):
    def start(self) -> None:
        """Start without running the user's script again, so that it needs no `__main__` guard."""
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script


class _Context(SpawnContext):
    Process = _Process


def _prepare_worker() -> None:
    """Leave Ctrl-C to the parent, keep to one core, and do not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
