"""What a Dask worker does with a batch of tasks: give them to a process like those of a local run.

So a decoder that crashes or hangs costs no Dask worker and none of its other tasks, and each of a worker's
threads has a process to itself, where PDFium and the detector would let only one thread in at a time.
"""

import hashlib
import pickle
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from oakgall.errors import ClusterError
from oakgall.workflows.workers.processes import Processes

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
    for file in sorted((files("oakgall.ornaments") / "learned").iterdir(), key=lambda file: file.name):
        if file.name.endswith((".onnx", ".npz")):
            learned.update(file.read_bytes())
    opencv = ".".join(cv2.__version__.split(".")[:2])
    return f"oakgall {version('oakgall')} (detector and codes {learned.hexdigest()[:8]}, OpenCV {opencv})"


def run_batch(expected: str, batch: bytes) -> bytes:
    """Take and give bytes, which Dask passes on without looking into them."""
    host = socket.gethostname()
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
