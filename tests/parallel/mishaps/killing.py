"""Run `add` and kill it at seeded moments: `python killing.py LIBRARY FOLDER KILLS`.

A moment is the start of an SQL statement or of an operation on one of the collection's files, since between
two of them nothing on the disk changes. Each run is forked from this process, which spares it the imports.
It prints the step of each kill. The unbroken run is FOLDER/0, and each chain of kills has the next number.
"""

import importlib
import json
import os
import random
import signal
import sqlite3
import sys
from collections import Counter
from itertools import count
from pathlib import Path

import oakgall
from oakgall.curation.add import match

importlib.import_module("oakgall.curation.add.steps")  # before any fork
match.MAX_BATCH = 5  # so that a small library is matched in several commits


class Moments:
    def __init__(self, folder, passed, fatal):
        """Die at the `fatal` moment, not counting those of the `passed` steps."""
        self.folder, self.passed, self.fatal = str(folder), passed, fatal
        self.step, self.seen = "Creating", Counter()

    def tick(self, *_):
        if self.step not in self.passed:
            if self.seen.total() == self.fatal:
                print(self.step, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)
            self.seen[self.step] += 1

    def progress(self, step, done, total):
        self.step = step

    def audit(self, event, arguments):
        if event in ("open", "os.rename", "os.remove", "os.mkdir") and self.folder in str(arguments[0]):
            self.tick()

    def connect(self, *arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(self.tick)
        return connection


def add(library, folder, passed=(), fatal=None):
    """Return whether the run was killed."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    moments = Moments(folder, passed, fatal)
    sys.addaudithook(moments.audit)
    sqlite3.connect = moments.connect
    assert not oakgall.add(library, collection=folder, jobs=1, progress=moments.progress).failures
    folder.with_name("moments.json").write_text(json.dumps(moments.seen))
    os._exit(0)


def main(library, folder, kills):
    add(library, folder / "0")
    lengths = json.loads((folder / "moments.json").read_text())
    chance = random.Random(8)
    for chain in count(1):
        for place, length in enumerate(lengths.values()):
            # A run takes up where the last one stopped, so each has less of the step left.
            for share in (1, 0.5, 0.25):
                if kills:
                    fatal = int(chance.random() * share * length)
                    kills -= add(library, folder / str(chain), list(lengths)[:place], fatal)
        add(library, folder / str(chain))
        if not kills:
            return


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
