"""The processor time and peak memory of a command, a library call or a view."""

import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tasks import HERE, TASKS
from views import View

import oakgall


@dataclass(frozen=True)
class Cost:
    seconds: float  # of the processor, with those of worker processes
    megabytes: float  # resident in the largest process
    clock: float  # seconds


def run_command(command: str, folder: Path) -> Cost:
    """Run it from a cold start. `serve` is stopped once it has printed its address."""
    started, serves = time.perf_counter(), command.startswith("serve")
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [sys.executable, "-m", "oakgall", *shlex.split(command)],
            cwd=folder,
            env=os.environ | {"OAKGALL_COLLECTION": "collection"},
            stdout=subprocess.PIPE if serves else subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),  # a shell's & turns it off
        ) as process,
    ):
        if serves:
            address = process.stdout.readline()
            process.send_signal(signal.SIGINT)
        _, status, usage = os.wait4(process.pid, 0)
        if (not address) if serves else status:
            errors.seek(0)
            raise SystemExit(f"`oakgall {command}` failed: {errors.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, time.perf_counter() - started)


def run_calls(places: Sequence[int], folder: Path) -> dict[str, Cost]:
    """Make the calls of the tasks at these places, each in a copy of a process that has imported them all."""
    os.chdir(folder)
    for name in oakgall.__all__:
        getattr(oakgall, name)
    costs = {}
    for place in places:
        with ProcessPoolExecutor(1, get_context("fork")) as copy:
            costs[TASKS[place].name] = copy.submit(_call, place).result()
    return costs


def _call(place: int) -> Cost:
    task = TASKS[place]
    name, _, method = task.function.partition(".")
    function = getattr(oakgall.decide(**HERE), method) if method else getattr(oakgall, name)
    options = task.options()

    def call() -> None:
        if (
            isinstance(result := function(*task.arguments, **options), AbstractContextManager)
            and name == "serve"
        ):
            with result:
                pass

    return _cost(call)


def read_images(pattern: str, folder: Path) -> Cost:
    from oakgall.sources.images import read_image

    # The least of three, since the first may wait for the disk.
    costs = (_cost(lambda: [read_image(file) for file in folder.glob(pattern)]) for _ in range(3))
    return min(costs, key=lambda cost: cost.seconds)


def run_views(views: Sequence[View], folder: Path) -> dict[str, Cost]:
    """Ask each once, over loopback, and wait for any job that it starts. The client's time is included."""
    import httpx

    os.chdir(folder)
    answered: dict[str, object] = {"shown": ""}

    def ask(view: View) -> None:
        method, address = view.name.format(**answered).split(" ", 1)
        body = {"content": view.body.read_bytes()} if isinstance(view.body, Path) else {"json": view.body}
        if (response := client.request(method, address, **body)).is_error:
            raise SystemExit(f"{view.name} failed: {response.text}")
        if address.startswith("/answers/wear"):  # it has a figure only if it finds an order
            figure = re.search(r"shown=(\w+)", response.text)
            answered["shown"] = figure[1] if figure else ""
        answer = response.json() if method == "POST" else {}
        while "state" in answer and answer["state"] != "done":
            if answer["error"]:
                raise SystemExit(f"{view.name} failed: {answer['error']}")
            time.sleep(0.1)
            answer = client.get(f"/api/jobs/{answer['number']}").json()
        answered.update(answer | answer.get("result", {}), job=answer.get("number", answered.get("job")))

    with oakgall.serve(**HERE, port=0) as workbench:
        headers = {"Authorization": f"Bearer {workbench.token}"}
        with httpx.Client(
            base_url=workbench.origin, headers=headers, trust_env=False, timeout=None
        ) as client:
            client.get("/books")
            return {view.name: _cost(partial(ask, view)) for view in views}


def _cost(work: Callable[[], object]) -> Cost:
    Path("/proc/self/clear_refs").write_text("5")  # forgets this process's earlier peak
    started, used = time.perf_counter(), _processor_time()
    work()
    seconds, clock = _processor_time() - used, time.perf_counter() - started
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(seconds, int(peak) / 1024, clock)


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
