import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import oakgall
from oakgall.specimens.printed.library import make_library
from oakgall.specimens.saving import write_specimen_books

TABLES = ("books", "pages", "impressions", "pictures", "unmatched_pictures", "verdicts")


class Program(subprocess.Popen):
    """A Python program in a process group of its own, as a terminal would run it."""

    def finish(self):
        """Return its status and what it said, once none of its processes is left."""
        _, said = self.communicate(timeout=300)
        deadline = time.monotonic() + 60
        while self.processes():
            assert time.monotonic() < deadline, f"left running: {self.processes()}"
            time.sleep(0.05)
        assert "Traceback" not in (said or ""), said
        return self.returncode, said

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getpgid(process.pid) == self.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def destroy(self):
        with self:
            if self.processes():
                os.killpg(self.pid, signal.SIGKILL)


@pytest.fixture(scope="session", autouse=True)
def _posix():
    if os.name != "posix":
        pytest.skip("needs POSIX signals and process groups")


@pytest.fixture
def start(tmp_path):
    """Start Python with planted/sitecustomize.py, to which the settings speak."""
    started = []

    def start_program(*arguments, stderr=subprocess.PIPE, **settings):
        path = [str(Path(__file__).parent / "planted"), *filter(None, [os.environ.get("PYTHONPATH")])]
        settings = {"PYTHONPATH": os.pathsep.join(path), **settings}
        program = Program(
            [sys.executable, *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in settings.items()},
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )
        started.append(program)
        return program

    yield start_program
    for program in started:
        program.destroy()


@pytest.fixture
def command(start):
    return lambda *arguments, **settings: start("-m", "oakgall", *arguments, **settings)


@pytest.fixture(scope="session")
def contents():
    """Return every row that `add` writes, of a collection that is sound."""

    def read(folder):
        with closing(sqlite3.connect(folder / "oakgall.sqlite")) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not connection.execute("PRAGMA foreign_key_check").fetchall()
            return {table: sorted(connection.execute(f"SELECT * FROM {table}")) for table in TABLES}

    return read


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A folder of three specimen books from one shop."""
    folder = tmp_path_factory.mktemp("library")
    write_specimen_books(folder, make_library(np.random.default_rng(8), 1, 3, 3)).unlink()
    return folder


@pytest.fixture(scope="session")
def unbroken(library, contents, tmp_path_factory):
    """What a local `add` of the library gives when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("unbroken")
    oakgall.add(library, collection=folder, jobs=1)
    assert any(len(block.books) == 3 for block in oakgall.blocks(collection=folder))
    return contents(folder)


@pytest.fixture
def book_with(crop_book):
    """Return a book of two impressions of a block, and files whose names ask for mishaps."""
    return lambda *mishaps: crop_book(
        "book", a=(1, 0), z=(1, 1), **{name: (2, pull) for pull, name in enumerate(mishaps)}
    )
