"""What it costs to hand out tasks: `python benchmarks/workers.py [--scheduler ADDRESS]`.

Each task is a pause of 20 ms, the length of a short verification, so the figure does not depend on how many
cores there are. It is the share of the workers' time that is spent in the tasks.
"""

import argparse
import time
from contextlib import ExitStack

from oakgall.parallel import start_workers
from oakgall.parallel.cluster import join_cluster
from oakgall.progress import silent

PAUSE = 0.02  # seconds
TASKS = 300  # for each worker


def main(scheduler: str | None, jobs: int) -> None:
    with ExitStack() as running:
        workers = running.enter_context(start_workers(jobs))
        if scheduler:
            workers = running.enter_context(join_cluster(scheduler, workers, silent))
        list(workers.map(time.sleep, [PAUSE] * 50 * workers.jobs))  # so that every process has started
        count = TASKS * workers.jobs
        wall, processor = time.perf_counter(), time.process_time()
        list(workers.map(time.sleep, [PAUSE] * count))
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{workers.jobs} workers are busy for {TASKS * PAUSE / wall:.0%} of the time.")
        print(f"A task costs this process {1000 * processor / count:.2f} ms of processor time.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="a Dask scheduler's address")
    parser.add_argument("--jobs", type=int, default=4, help="local workers, if there is no scheduler")
    main(**vars(parser.parse_args()))
