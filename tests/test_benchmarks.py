"""The benchmarks are too slow to run here, but must not fall behind the code that they measure."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="several benchmarks need POSIX")


def printed_by(program, folder):
    return subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True).strip()


@pytest.mark.slow
def test_each_can_be_imported():
    names = sorted(script.stem for script in BENCHMARKS.glob("*.py"))
    assert printed_by(f"import {', '.join(names)}; print(growth.SIZES[0])", BENCHMARKS) == "500"
    program = "import filling, measuring, preparing, tasks, views; print(bool(tasks.TASKS and views.VIEWS))"
    assert printed_by(program, BENCHMARKS / "interfaces") == "True"
