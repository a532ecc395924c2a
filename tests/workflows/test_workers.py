import os
import subprocess
import sys

from oakgall.errors import InputError
from oakgall.workflows.workers import start_workers


def test_results_keep_the_order_of_the_tasks():
    with start_workers(2) as workers:
        assert list(workers.map(abs, range(0, -50, -1))) == list(range(50))


def test_a_crash_costs_only_its_own_task():
    with start_workers(2) as workers:
        first, crashed, last = workers.attempt(eval, ["1 + 1", "__import__('os')._exit(7)", "2 + 2"])
        assert os.getpid() not in workers.map(eval, ["__import__('os').getpid()"])
    assert (first, last) == (2, 4)
    assert isinstance(crashed, InputError)
    assert "exit code 7" in str(crashed)


def test_a_users_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from oakgall.workflows.workers import start_workers\n"
        "with start_workers(2) as workers:\n"
        "    print(sum(workers.map(abs, [-1, -2])))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=120) == "3\n"
