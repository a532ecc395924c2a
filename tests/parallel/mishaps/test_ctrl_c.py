"""The signal goes to the whole process group, as a terminal sends it. benchmarks/stopping.py times it."""

import os
import signal

import pytest

import oakgall


def stopped(program):
    status, said = program.finish()
    return status == 130 and not said.strip()


# NumPy turns an interruption of its own import into an ImportError.
@pytest.mark.parametrize("module", ["typer", "oakgall.cli.ornaments", "numpy._core._exceptions", "cv2"])
def test_while_add_is_importing(command, book_with, module):
    assert stopped(command("add", book_with(), "--crops", CTRL_C_AT_IMPORT=module))


def test_while_a_worker_is_starting(command, book_with):
    assert stopped(command("add", book_with(), "--crops", AS_WORKER_STARTS="press_ctrl_c"))


def test_while_a_worker_is_stuck_and_the_same_command_then_finishes(command, book_with, collection):
    book = book_with("ctrl-c")
    assert stopped(command("add", book, "--crops", "-c", collection, "-j", 2))
    assert not oakgall.add(book, collection=collection, crops=True, jobs=1).failures
    assert [impression.block for impression in oakgall.impressions(collection=collection)] == [1, 2, 1]


def test_in_a_search_of_one_picture_or_of_many(command, book_with, collection):
    book = book_with("ctrl-c")
    oakgall.add(book, collection=collection, crops=True, jobs=1)
    for copies in (1, 9):
        assert stopped(command("search", *[book / "ctrl-c.png"] * copies, "-c", collection, "-j", 1))


def test_in_an_ink_survey(command, book_with):
    assert stopped(command("ink", "survey", book_with("ctrl-c") / "ctrl-c.png"))


def test_in_the_workbench(command, collection):
    serving = command("serve", "-c", collection, "--port", 0, "--no-browser")
    assert serving.stdout.readline().startswith("http://127.0.0.1:")
    os.killpg(serving.pid, signal.SIGINT)
    status, said = serving.finish()
    assert (status, len(said.strip().splitlines())) == (130, 1)


@pytest.mark.parametrize(
    "work",
    [
        "exec('signal.raise_signal(signal.SIGINT)')",
        "sys.late = Late(); signal.raise_signal(signal.SIGINT)",
    ],
    ids=["within exec", "and again as Python exits"],
)
def test_the_status_holds_wherever_it_lands(start, tmp_path, work):
    (tmp_path / "program.py").write_text(
        "import os, signal, sys\n"
        "from oakgall.cli.stopping import stopping_at_ctrl_c\n"
        "class Late:\n"
        "    def __del__(self, kill=os.kill, me=os.getpid()): kill(me, 2)\n"
        f"with stopping_at_ctrl_c():\n    {work}\n"
    )
    assert stopped(start("-m", "program"))
