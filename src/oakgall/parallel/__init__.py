"""Map pure functions over worker processes. This is the one package that knows about processes.

`processes` starts and replaces them, `worker` is what each one runs, and `cluster` hands tasks to Dask.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from oakgall.cancelling import result_of
from oakgall.errors import InputError, OakgallError
from oakgall.parallel.processes import Processes

Task = TypeVar("Task")
Result = TypeVar("Result")

AHEAD = 4  # tasks handed out for each worker before the first result is taken
CHUNK_SIZE = 8  # tasks of a few milliseconds that are worth handing out together


class Workers:
    """Up to `jobs` processes on this machine. Each starts only when a task finds the others busy."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.in_process = False  # for a job so small that starting workers would be most of it
        self._processes = Processes()
        self._threads = ThreadPoolExecutor(jobs)  # each only waits for a process

    @property
    def local(self) -> "Workers":
        """The workers on this machine, for tasks that read or write the collection's folder."""
        return self

    def members(self) -> list[str]:
        """Name the workers that are on other machines."""
        return []

    def tell(self, members: list[str], work: Callable[[Task], object], task: Task) -> list[str]:
        """Have each of those do a task, and return the ones that did."""
        return []

    def prepare(self, module: str) -> None:
        """Have a first worker import this now, while the caller is still busy with its own imports."""
        self._processes.prepare(module)

    def attempt(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result | InputError]:
        """Yield each task's result, in the order of the tasks, or the error that its input caused."""
        waiting: deque[Future[Result | InputError]] = deque()
        for task in tasks:
            waiting.append(self._submit(work, task))
            if len(waiting) > AHEAD * self.jobs:
                yield result_of(waiting.popleft())
        while waiting:
            yield result_of(waiting.popleft())

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield each task's result, in order, for work that no input should be able to break."""
        for outcome in self.attempt(work, tasks):
            if isinstance(outcome, InputError):
                raise OakgallError(f"A worker failed: {outcome} Try again to carry on.")
            yield outcome

    def map_each(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Do as `map` does, for tasks so short that they are handed out by the chunk."""
        return chain.from_iterable(self.map(partial(_each, work), chunks(tasks)))

    def close(self) -> None:
        """Stop at once, whatever the workers are doing."""
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)

    def _submit(self, work: Callable[[Task], Result], task: Task) -> Future[Result | InputError]:
        if self.in_process:
            return _done_here(work, task)
        return self._threads.submit(self._processes.attempt, work, task)


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The matrices here are small, and BLAS threads that wait for the next one would burn the other cores.

    The limit is the whole process's, so it holds for as long as any thread is in here.
    """
    global _blas_callers
    with _blas_lock:
        if not _blas_callers and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            from threadpoolctl import threadpool_limits

            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_callers += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_callers -= 1
            if not _blas_callers:
                _blas_limit.close()


@contextmanager
def start_workers(jobs: int | None) -> Iterator[Workers]:
    """Give a pool of this many workers, or of one for each core that this program may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with one_blas_thread(), closing(Workers(jobs or cores or 1)) as workers:
        yield workers


def chunks(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    waiting = iter(tasks)
    while chunk := list(islice(waiting, CHUNK_SIZE)):
        yield chunk


def _each(work: Callable[[Task], Result], tasks: list[Task]) -> list[Result]:
    return [work(task) for task in tasks]


def _done_here(work: Callable[[Task], Result], task: Task) -> Future[Result | InputError]:
    future: Future[Result | InputError] = Future()
    try:
        future.set_result(work(task))
    except InputError as error:
        future.set_result(error)
    return future
