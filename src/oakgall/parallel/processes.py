"""Worker processes, each on pipes of its own, so that the death of one can harm no other.

They are plain subprocesses. Those of `multiprocessing` run the user's script again, bring a further process
to watch them, print a traceback at a Ctrl-C while they start, and cannot be started by a Dask worker.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from oakgall.errors import InputError, OakgallError
from oakgall.parallel import worker
from oakgall.parallel.worker import OUT_OF_TIME, send

Task = TypeVar("Task")
Result = TypeVar("Result")

THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
# Otherwise the GNU C library hands each array's memory back, and a tenth of the time goes on faulting it in.
KEEP_MEMORY = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**25))
_BROKEN_PIPE = (EOFError, OSError, ValueError, pickle.UnpicklingError)


class Processes:
    """As many processes as there are threads calling `attempt` at one time."""

    def __init__(self) -> None:
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []
        self._closed = False
        self.scratch = ""  # on a cluster, the folder of its worker
        self._lock = threading.Lock()

    def prepare(self, module: str) -> None:
        self._give_back(self._take(module))

    def attempt(self, work: Callable[[Task], Result], task: Task) -> Result | InputError:
        """Return the task's result, or the error that its input caused."""
        request = pickle.dumps((work, task))
        try:
            return self._ask(request)
        except MemoryError:
            return InputError("It needs more memory than is free.")
        except InputError as error:
            return error

    def retire_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for process in idle:
            self._discard(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._all:
                process.child.kill()  # the thread that waits for a busy one then discards it
        self.retire_idle()

    def _ask(self, request: bytes) -> Any:
        # A second try, since the process may have been killed or suspended through no fault of the task.
        for _ in range(2):
            process = self._take()
            try:
                reply = process.ask(request)
            except _BROKEN_PIPE:
                self._discard(process)
                continue
            self._give_back(process)
            succeeded, outcome = pickle.loads(reply)
            if succeeded:
                return outcome
            raise outcome
        raise process.cause_of_death()

    def _take(self, *modules: str) -> "_Process":
        with self._lock:
            if self._closed:
                raise OakgallError("The workers have been stopped.")
            while self._idle:
                if (process := self._idle.pop()).child.poll() is None:
                    return process
                self._all.remove(process)
                process.end()
            self._all.add(process := _Process(self.scratch, *modules))
            return process

    def _give_back(self, process: "_Process") -> None:
        with self._lock:
            self._idle.append(process)
        if self._closed:
            self.retire_idle()

    def _discard(self, process: "_Process") -> None:
        with self._lock:
            self._all.discard(process)
        process.end()


class _Process:
    def __init__(self, scratch: str, *modules: str) -> None:
        self.child = _start_deaf_to_ctrl_c(
            [sys.executable, "-P", "-c", f"from {worker.__name__} import serve; serve()", *modules],
            {
                **os.environ,
                **dict.fromkeys(THREAD_SETTINGS, "1"),
                **KEEP_MEMORY,
                worker.SCRATCH: scratch,
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
        )
        self._requests, self._replies = cast(IO[bytes], self.child.stdin), cast(IO[bytes], self.child.stdout)
        self._asked: float | None = None

    def ask(self, request: bytes) -> bytes:
        if self._asked is None:
            pickle.load(self._replies)  # its word that it has started
        self._asked = time.monotonic()
        send(request, self._requests)
        return pickle.load(self._replies)

    def end(self) -> None:
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        self.child.kill()
        self.child.wait()

    def cause_of_death(self) -> OakgallError:
        code = self.child.returncode
        if self._asked is None:
            return OakgallError(
                f"A worker could not start (exit code {code}). Use fewer jobs, or install oakgall again."
            )
        if code == OUT_OF_TIME and time.monotonic() - self._asked >= worker.DECODE_TIMEOUT_S:
            return InputError(
                f"It was still not read after {worker.DECODE_TIMEOUT_S} seconds. Copy or convert it again."
            )
        return InputError(
            f"It stopped the process that was working on it (exit code {code}). "
            "It may be damaged, or need more memory than is free."
        )


def _start_deaf_to_ctrl_c(command: list[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
    """Leave Ctrl-C to the parent from the child's first instruction, before it could ignore the signal."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, creationflags=apart)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # the child inherits this
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
