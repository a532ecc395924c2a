"""Measure what a decision costs, with its backup, as the log grows, and what a check of that log costs.

The log is synthetic: notes on one blank crop, beside which the timed decisions name another.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image

import oakgall
from oakgall.collection import Collection
from oakgall.collection.decisions import append_decision
from oakgall.paths import BACKUP_FILE

SIZES = (100, 100_000)
TIMED = 20  # decisions


def measure(folder: Path, size: int) -> None:
    for number in (1, 2):
        Image.new("L", (100, 100), 100 * number).save(folder / f"{number}.png")
    oakgall.add(folder, collection=(collection := folder / "collection"), crops=True, jobs=1)
    say = oakgall.decide(collection=collection)
    first = say.note(1, "cracked at the top left")
    with Collection(collection).changing() as opened:
        for number in range(size):
            append_decision(opened, replace(first, key=f"{number:032x}", number=0))
    say.name(2, "ivy")  # which brings the backup up to date
    start = time.process_time()
    for _ in range(TIMED):
        say.name(2, "ivy")
    decided = time.process_time()
    assert oakgall.check(collection=collection, jobs=1).is_sound
    print(
        f"{size:,} decisions: {1000 * (decided - start) / TIMED:.1f} ms of CPU for one more, "
        f"{time.process_time() - decided:.1f} s for a check, "
        f"{(collection / BACKUP_FILE).stat().st_size / 1e6:.1f} MB of backup"
    )


if __name__ == "__main__":
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size)
