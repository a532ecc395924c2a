"""Whatever ends a command, it says why."""

import subprocess
import sys

import pytest

# The real program, with a decoder that fails as it is told to.
PROGRAM = """
import os, signal, sys
import oakgall.sources.images.reading as reading
from oakgall.__main__ import main
failure = sys.argv.pop(1)
reading._decode = lambda *_: exec(failure)
main()
"""


@pytest.mark.slow
@pytest.mark.skipif(
    sys.platform == "win32", reason="the program is started afresh there, without this decoder"
)
@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crashed on"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "memory"),
        ("raise MemoryError", "memory"),
    ],
)
def test_a_crash_or_lack_of_memory_gives_a_message(failure, message, crop_book):
    file = crop_book("a", f1=(1, 0)) / "f1.png"
    command = [sys.executable, "-c", PROGRAM, failure, "compare", file, file]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert "SIGKILL" in failure or file.name in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="arguments are text there, and never bytes")
def test_a_note_in_latin_1_is_refused_with_a_message(run, crop_book):
    run("add", "--crops", crop_book("a", f1=(1, 0)))
    done = run("decide", "note", 1, "fêlé".encode("latin-1").decode(errors="surrogateescape"))
    assert (done.returncode, "not in UTF-8" in done.stderr) == (2, True)
