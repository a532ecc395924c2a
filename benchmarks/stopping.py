"""How long commands take to stop after Ctrl-C: `python benchmarks/stopping.py [--presses N]`.

Each command runs on synthetic specimens, once unbroken and then with SIGINT sent to its process group at
seeded random moments. The clock runs until the group's last process has gone. It needs Linux or macOS.
"""

import argparse
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oakgall.specimens.printed.library import make_library
from oakgall.specimens.saving import write_specimen_books, write_specimen_manuscript

EARLIEST = 0.15  # seconds, before which Python itself may be starting, and no program can take the signal
SERVING = 3  # seconds within which the workbench is interrupted


@dataclass(frozen=True, slots=True)
class Stop:
    seconds: float
    is_clean: bool  # status 130, and no traceback


def start(arguments: list[object]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-m", "oakgall", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def length_of(arguments: list[object]) -> float:
    began, program = time.perf_counter(), start(arguments)
    _, said = program.communicate()
    if program.returncode:
        sys.exit(said)
    return time.perf_counter() - began


def press(arguments: list[object], moment: float) -> Stop | None:
    """Return nothing if the command had done its work by then."""
    program = start(arguments)
    time.sleep(moment)
    if program.poll() is not None:
        return None
    began = time.perf_counter()
    os.killpg(program.pid, signal.SIGINT)
    _, said = program.communicate()  # the workers hold this pipe too, so it closes with the last of them
    if program.returncode == 0:
        return None
    is_clean = program.returncode in (130, -signal.SIGINT) and "Traceback" not in said
    if not is_clean:
        print(f"After {moment:.2f} s, status {program.returncode}: {said}", file=sys.stderr)
    return Stop(time.perf_counter() - began, is_clean)


def main(folder: Path, presses: int) -> None:
    books, leaves, kept, fresh = (folder / name for name in ("books", "leaves", "kept", "fresh"))
    write_specimen_books(books, make_library(np.random.default_rng(1), 1, 3, 4)).unlink()
    tables = write_specimen_manuscript(leaves, np.random.default_rng(1))
    length_of(["add", books, "-c", kept])
    commands: dict[str, list[object]] = {
        "add": ["add", books, "-c", fresh],
        "search": ["search", "--page", *sorted(books.glob("*/*.jpg")), "-c", kept],
        "ink survey": ["ink", "survey", "--bands", tables.bands, "-c", fresh],
        "serve": ["serve", "-c", kept, "--no-browser", "--port", 0],
    }
    chance = random.Random(1)
    print("| Command | Presses | Clean | Median, s | Longest, s |\n|---|---|---|---|---|")
    for name, arguments in commands.items():
        length = SERVING if name == "serve" else length_of(arguments)
        stops: list[Stop] = []
        while len(stops) < presses:
            shutil.rmtree(fresh, ignore_errors=True)
            stops.extend(filter(None, [press(arguments, chance.uniform(EARLIEST, length))]))
        seconds, clean = [stop.seconds for stop in stops], sum(stop.is_clean for stop in stops)
        print(f"| `{name}` | {presses} | {clean} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presses", type=int, default=10, help="for each command")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().presses)
