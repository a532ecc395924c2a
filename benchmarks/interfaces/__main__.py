"""Time commands, library calls and workbench views on a small and a large synthetic input. Linux only.

    python benchmarks/interfaces [PATTERN] [--only commands|calls|views] [--slow]

The collections have 500 and 50,000 impressions, and the captures 1.5 and 13 megapixels. Times are the
processor's. `cores` is processor time over time on the clock, and means little on a busy machine.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from measuring import Cost, read_images, run_calls, run_command, run_views
from preparing import prepare
from tasks import TASKS, Task
from views import VIEWS

SIZES = {"small": (500, 1), "large": (50_000, 3)}  # impressions, and the pictures' enlargement
MAX_MEGABYTES = 2000
INTERFACES = ("commands", "calls", "views")

Costs = dict[str, dict[str, Cost]]  # by entry, then by size


def apart(work: Callable, *arguments: object):
    """Work in another process. A command's peak memory starts from that of this one, which stays lean."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *arguments).result()


def measure(interface: str, wanted: Callable[[str], object], tasks: list[Task], root: Path) -> Costs:
    costs: Costs = {}
    for size in SIZES:
        # Each starts from the same collection, since decisions and removals change it.
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            folder = Path(shutil.copytree(root / size, Path(scratch, size), ignore=lambda *_: ["scans"]))
            own = [task for task in tasks if size == "small" or not task.small_only]
            if interface == "commands":
                found = {task.name: run_command(task.command, folder) for task in own if task.command}
            elif interface == "calls":
                found = apart(run_calls, [TASKS.index(task) for task in own if task.function], folder)
            else:
                views = [view for view in VIEWS if size == "small" or not view.small_only]
                chosen = any(wanted(view.name) for view in views)
                asked = [view for view in views if wanted(view.name) or view.needed]
                found = apart(run_views, asked, folder) if chosen else {}
        for name in filter(wanted, found):
            costs.setdefault(name, {})[size] = found[name]
    return costs


def show(title: str, costs: Costs, yardsticks: dict[str, dict[str, Cost]]) -> None:
    """`yardsticks` are further columns: an entry's largest run over that cost."""
    heading = "small s  large s  large/small  small MB  large MB  cores"
    print(f"\n{heading}", *(f"{yardstick:>8}" for yardstick in yardsticks), f" {title}")
    for name, sizes in costs.items():
        small, last = sizes["small"], list(sizes.values())[-1]
        large = [f"{last.seconds:.3f}", f"{last.seconds / small.seconds:.1f}", f"{last.megabytes:.0f}"]
        seconds, growth, megabytes = large if "large" in sizes else "---"
        ratios = [
            f"{last.seconds / yardstick[name].seconds:.1f}" if name in yardstick else "-"
            for yardstick in yardsticks.values()
        ]
        times = f"{small.seconds:7.3f}  {seconds:>7}  {growth:>11}"
        memory = f"{small.megabytes:8.0f}  {megabytes:>8}  {last.seconds / last.clock:5.1f}"
        print(f"{times}  {memory}", *(f"{ratio:>8}" for ratio in ratios), f" {name}")


def main(options: argparse.Namespace, root: Path) -> None:
    for size, (impressions, times) in SIZES.items():
        if not (root / size).exists():
            print(f"{size}: {apart(prepare, root / size, impressions, times)}", flush=True)
    wanted = re.compile(options.pattern).search
    tasks = [task for task in TASKS if wanted(task.name) and (options.slow or not task.slow)]
    costs = {interface: measure(interface, wanted, tasks, root) for interface in options.only or INTERFACES}
    readings = {
        kind: apart(read_images, kind, root / "large") for kind in {task.reads for task in tasks} - {""}
    }
    reading = {"/reading": {task.name: readings[task.reads] for task in tasks if task.reads}}
    calls = {"/call": {name: list(sizes.values())[-1] for name, sizes in costs.get("calls", {}).items()}}
    yardsticks = {"commands": calls | reading, "calls": reading, "views": {}}
    for interface, found in costs.items():
        show(interface, found, yardsticks[interface])
    every = [cost for found in costs.values() for sizes in found.values() for cost in sizes.values()]
    if not every:
        raise SystemExit(f"No entry matches {options.pattern}.")
    if (peak := max(cost.megabytes for cost in every)) > MAX_MEGABYTES:
        raise SystemExit(f"The peak is {peak:.0f} MB, and the target is {MAX_MEGABYTES}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the entries' names")
    parser.add_argument("--only", action="append", choices=INTERFACES)
    parser.add_argument(
        "--slow", action="store_true", help="add the common block's wear, the great printer and the demo"
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs here for the next run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(given, (given.keep or Path(temporary)).absolute())
