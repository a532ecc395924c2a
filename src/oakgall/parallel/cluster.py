"""Workers on a Dask cluster."""

import hashlib
import logging
import math
import pickle
import socket
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from itertools import islice
from typing import Any, TypeVar

from oakgall.errors import ClusterError, InputError, OakgallError, UnseenError, UsageError
from oakgall.parallel import AHEAD, Workers
from oakgall.parallel.processes import Processes
from oakgall.progress import Progress

# -- What a Dask worker does with a batch of tasks: give them to a process like those of a local run.
# So a decoder that crashes or hangs costs no Dask worker and none of its other tasks, and each of a
# worker's threads has a process to itself, where PDFium and the detector would let only one thread in at a
# time.

_processes = Processes()


@dataclass(frozen=True, slots=True)
class Answer:
    outcomes: list[Any]
    seconds: float
    host: str


def release() -> str:
    """Name all that must be the same on two machines for their results to be mixed."""
    import cv2

    learned = hashlib.sha256()
    for file in sorted((files("oakgall.vision") / "learned").iterdir(), key=lambda file: file.name):
        if file.name.endswith((".onnx", ".npz")):
            learned.update(file.read_bytes())
    opencv = ".".join(cv2.__version__.split(".")[:2])
    return f"oakgall {version('oakgall')} (detector and codes {learned.hexdigest()[:8]}, OpenCV {opencv})"


def run_batch(expected: str, batch: bytes) -> bytes:
    """Take and give bytes, which Dask passes on without looking into them."""
    from distributed import get_worker

    host, _processes.scratch = socket.gethostname(), get_worker().local_directory
    if (found := _processes.attempt(_release_of_process, None)) != expected:
        raise ClusterError(
            f"The worker on {host} has {found}, but this machine has {expected}. "
            "Install the same on both, and start the workers again."
        )
    start = time.monotonic()
    work: Callable[[Any], Any]
    work, tasks = pickle.loads(batch)
    outcomes = [_processes.attempt(work, task) for task in tasks]
    return pickle.dumps(Answer(outcomes, time.monotonic() - start, host))


def rest() -> None:
    """Give back the memory of the processes that have nothing to do."""
    _processes.retire_idle()


@cache
def _release_of_process(_: None) -> str:
    return release()


# -- Workers on a Dask cluster. Everything goes by way of the scheduler, and nothing here listens.

Task = TypeVar("Task")
Result = TypeVar("Result")

SCHEDULER_TIMEOUT_S = 30  # seconds for the scheduler to answer
WORKERS_TIMEOUT_S = 600  # seconds without any worker, which may be waiting in a batch system's queue
POLL_INTERVAL_S = 1.0  # seconds between two counts of the workers
BATCH_SECONDS = 0.5  # of work in one Dask task, with which tasks of 20 ms fill 87% of the workers' time
BACKLOG = 32  # Dask tasks at the least, by whose number an adaptive cluster sees that it should grow
MAX_BATCH = 32  # tasks, in case the first were unusually quick


@dataclass(frozen=True, slots=True)
class _Call:
    """To unpickle this is to make the call, and so Dask is handed nothing of oakgall's to load.

    The scheduler then needs no oakgall, and a worker that lacks it fails a task where it would have died.
    """

    function: Callable[..., object]
    arguments: tuple[object, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class DaskWorkers(Workers):
    def __init__(self, client: Any, address: str, local: Workers, progress: Progress) -> None:
        super().__init__(1)
        self._client, self._address, self._local, self._progress = client, address, local, progress
        self._release = release()
        self._counted = -math.inf
        self._batch_sizes: dict[object, int] = defaultdict(lambda: 1)

    @property
    def local(self) -> Workers:
        return self._local

    def attempt(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result | InputError]:
        function, tasks = getattr(work, "func", work), iter(tasks)
        waiting: deque[tuple[list[Task], Future[bytes]]] = deque()
        while True:
            room = max(0, max(AHEAD * self.jobs, BACKLOG) - len(waiting))
            if taken := list(islice(tasks, room * self._batch_sizes[function])):
                size = math.ceil(len(taken) / room)  # smaller, if there is too little to keep all busy
                batches = (taken[start : start + size] for start in range(0, len(taken), size))
                waiting.extend((batch, self._send(work, batch)) for batch in batches)
            if not waiting:
                return
            batch, future = waiting.popleft()
            answer = self._receive(future)
            fitting = int(BATCH_SECONDS * len(batch) / max(answer.seconds, 1e-3))
            self._batch_sizes[function] = max(1, min(fitting, MAX_BATCH))
            for task, outcome in zip(batch, answer.outcomes, strict=True):
                failed = isinstance(outcome, InputError)
                yield self._second_opinion(work, task, outcome, answer.host) if failed else outcome

    def members(self) -> list[str]:
        with self._reaching_scheduler():
            return list(self._ask(self._client.scheduler.ncores))

    def tell(self, members: list[str], work: Callable[[Task], object], task: Task) -> list[str]:
        """If one of them is lost, Dask gives its task to another, where it must do no harm."""
        sent = {member: self._send(work, [task], member) for member in members}
        return [
            member
            for member, future in sent.items()
            if not isinstance(self._receive(future).outcomes[0], InputError)
        ]

    def count_workers(self) -> int:
        """Bring `jobs` up to date with the threads of the cluster."""
        with self._reaching_scheduler():
            threads = sum(self._ask(self._client.scheduler.ncores).values())
        if threads:
            self.jobs, self._counted = threads, time.monotonic()
        return threads

    def await_workers(self) -> None:
        start = time.monotonic()
        while time.monotonic() - self._counted >= POLL_INTERVAL_S:
            if self.count_workers():
                break
            if (waited := time.monotonic() - start) >= WORKERS_TIMEOUT_S:
                raise ClusterError(
                    f"The scheduler at {self._address} has had no worker for {WORKERS_TIMEOUT_S} seconds. "
                    f"Start some with `dask worker {self._address}`, and try again to carry on."
                )
            self._progress("Waiting for the cluster's workers", int(waited), WORKERS_TIMEOUT_S)
            time.sleep(POLL_INTERVAL_S)

    def rest(self) -> None:
        with suppress(ClusterError), self._reaching_scheduler():
            self._ask(lambda: self._client.run(pickle.loads, pickle.dumps(_Call(rest)), on_error="ignore"))

    def _send(self, work: Callable[[Task], object], batch: list[Task], member: str = "") -> Future[bytes]:
        call = pickle.dumps(_Call(run_batch, (self._release, pickle.dumps((work, batch)))))
        place = {"workers": [member], "allow_other_workers": True} if member else {}
        with self._reaching_scheduler():
            # An executor fetches each result at once, and frees it.
            return self._client.get_executor(pure=False, **place).submit(pickle.loads, call)

    def _receive(self, future: Future[bytes]) -> Answer:
        self.await_workers()
        while not wait([future], POLL_INTERVAL_S).done:
            self.await_workers()
        with self._reaching_scheduler():
            error = future.exception()  # Dask cancels the tasks of a scheduler that it has lost
        if error is None or isinstance(error, OakgallError):
            return pickle.loads(future.result())
        raise ClusterError(
            f"The cluster at {self._address} could not run a task: {error!r}. Check that its workers "
            f"have {self._release} and enough memory, and try again to carry on."
        ) from error

    def _second_opinion(
        self, work: Callable[[Task], Result], task: Task, error: InputError, host: str
    ) -> Result | InputError:
        """Blame no file for what happened on another machine, unless it happens on this one too."""
        (outcome,) = self._local.attempt(work, [task])
        if isinstance(error, UnseenError) and not isinstance(outcome, InputError):
            raise ClusterError(
                f"The worker on {host} does not see the scans as this machine does: {error} "
                "Give every worker the same files under the same paths, and try again."
            )
        return outcome

    def _ask(self, question: Callable[[], Any]) -> Any:
        async def asked() -> Any:
            return await question()

        return self._client.sync(asked, callback_timeout=SCHEDULER_TIMEOUT_S)

    @contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask raises many kinds, and plain Exception too
            raise ClusterError(
                f"The scheduler at {self._address} was lost. What is done is kept: "
                "start it again, and try again to carry on."
            ) from error


@contextmanager
def join_cluster(address: str, local: Workers, progress: Progress) -> Iterator[Workers]:
    """Give the workers of the Dask scheduler at this address. An adaptive one has none until it has tasks."""
    with _quiet_dask():
        client = _connect(address)
        try:
            cluster = DaskWorkers(client, address, local, progress)
            cluster.count_workers()
            yield cluster
            cluster.rest()
        finally:
            with suppress(OSError):
                client.close(timeout=1)  # the scheduler then drops whatever tasks are left


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("A cluster needs Dask. Install oakgall again, with its `cluster` extra.") from error
    try:
        if not address.rpartition(":")[2].isdigit():  # given no address, Dask would start a cluster itself
            raise ValueError("it has no port")
        return Client(address, timeout=SCHEDULER_TIMEOUT_S, set_as_default=False, direct_to_workers=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"'{address}' cannot be used as a scheduler's address, such as tcp://head:8786: {error}."
        ) from error
    except Exception as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address}. Check the address, and that the scheduler runs."
        ) from error


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs tracebacks for the failures that are named here."""
    logger = logging.getLogger("distributed.client")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before
