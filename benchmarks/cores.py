"""Measure how much faster `add` and `search` are on more cores: `python benchmarks/cores.py FOLDER`.

FOLDER holds pages/, with a folder for each book, and crops/. The times are the clock's, from a cold start,
so the machine must be idle.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from costs import run_oakgall

ROUNDS = 3


def clock(*arguments: object) -> float:
    start = time.perf_counter()
    run_oakgall(*arguments)
    return time.perf_counter() - start


def time_once(folder: Path, jobs: int) -> dict[str, float]:
    crops = sorted((folder / "crops").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        of_pages, of_crops = Path(scratch, "pages"), Path(scratch, "crops")
        return {
            "add pages": clock("add", folder / "pages", "-c", of_pages, "-j", jobs),
            "add crops": clock("add", folder / "crops", "--crops", "-c", of_crops, "-j", jobs),
            "search for all": clock("search", *crops, "-c", of_crops, "-j", jobs),
            "search for one": clock("search", crops[0], "-c", of_crops, "-j", jobs),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    rounds = [[time_once(options.folder, jobs) for jobs in (1, options.jobs)] for _ in range(ROUNDS)]
    for name in rounds[0][0]:
        one, more = (statistics.median(times[name] for times in taken) for taken in zip(*rounds, strict=True))
        print(
            f"{name:16}{one:6.2f} s with 1 worker, {more:6.2f} s with {options.jobs}: {one / more:.2f} times"
        )


if __name__ == "__main__":
    main()
