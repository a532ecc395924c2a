"""Long work that goes on while the user browses, and that can be watched and cancelled."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, TypeAlias

from oakgall.cancelling import Cancelled, cancelled_by, stop_if_cancelled
from oakgall.errors import for_the_user
from oakgall.progress import Progress

Work: TypeAlias = Callable[[Progress], Mapping[str, Any]]


class JobState(StrEnum):
    RUNNING = "running"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    DONE = "done"
    FAILED = "failed"


@dataclass(slots=True)
class Job:
    number: int
    kind: str  # such as "add"
    title: str
    state: JobState = JobState.RUNNING
    step: str = "Starting"
    done: int = 0
    total: int = 0
    result: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""
    ended_at: str = ""  # ISO 8601, UTC

    @property
    def is_active(self) -> bool:
        return self.state in (JobState.RUNNING, JobState.CANCELLING)


class Jobs:
    """The jobs of this run of the workbench, by number."""

    def __init__(self) -> None:
        self.all: dict[int, Job] = {}
        self._threads: list[threading.Thread] = []
        self._signals: dict[int, threading.Event] = {}
        self._lock = threading.Lock()

    def start(self, kind: str, title: str, work: Work) -> Job:
        with self._lock:
            job = self.all[len(self.all) + 1] = Job(len(self.all) + 1, kind, title)
            signal = self._signals[job.number] = threading.Event()
            self._threads.append(threading.Thread(target=_run, args=(job, work, signal), daemon=True))
            self._threads[-1].start()
        return job

    def cancel(self, job: Job) -> None:
        if job.is_active:
            job.state = JobState.CANCELLING
            self._signals[job.number].set()

    def latest(self, kind: str) -> Job | None:
        with self._lock:
            return next((job for job in reversed(self.all.values()) if job.kind == kind), None)

    def is_running(self, kind: str) -> bool:
        job = self.latest(kind)
        return job is not None and job.is_active

    def stop(self, timeout: float) -> None:
        """Cancel them all. One that takes longer to notice is cut off, which leaves a collection sound."""
        for job in self.all.values():
            self.cancel(job)
        for thread in self._threads:
            thread.join(timeout)


def _run(job: Job, work: Work, signal: threading.Event) -> None:
    def progress(step: str, done: int, total: int) -> None:
        stop_if_cancelled()
        job.step, job.done, job.total = step, done, total

    try:
        with cancelled_by(signal):
            job.result, state = work(progress), JobState.DONE
    except Cancelled:
        state = JobState.CANCELLED
    except Exception as error:
        if (told := for_the_user(error)) is None:
            logging.getLogger(__name__).exception("%s failed", job.title)
        job.error, state = str(told or error) or type(error).__name__, JobState.FAILED
    job.ended_at, job.state = datetime.now(UTC).isoformat(timespec="seconds"), state
