import os
import subprocess
import sys

import psutil
import pytest

from oakgall.errors import InputError
from oakgall.parallel import start_workers

PID = "__import__('os').getpid()"


def test_results_keep_the_order_of_the_tasks():
    with start_workers(2) as workers:
        assert list(workers.map(abs, range(0, -50, -1))) == list(range(50))


def test_a_crash_costs_only_its_own_task():
    with start_workers(2) as workers:
        first, crashed, last = workers.attempt(eval, ["1 + 1", "__import__('os')._exit(7)", "2 + 2"])
        assert os.getpid() not in workers.map(eval, [PID])
    assert (first, last) == (2, 4)
    assert isinstance(crashed, InputError)
    assert "exit code 7" in str(crashed)


def test_a_users_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from oakgall.parallel import start_workers\n"
        "with start_workers(2) as workers:\n"
        "    print(sum(workers.map(abs, [-1, -2])))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=120) == "3\n"


def test_no_more_workers_start_than_there_are_tasks_and_none_is_left():
    with start_workers(8) as workers:
        workers.prepare("json")
        before = psutil.Process().children()
        (pid,) = workers.map(eval, [PID])
        assert psutil.Process().children() == before
    assert not psutil.pid_exists(pid)


def test_a_worker_that_is_killed_while_idle_or_once_in_a_task_costs_nothing(tmp_path):
    (fuse := tmp_path / "fuse").touch()
    once = f"import os\nif os.path.exists({str(fuse)!r}): os.remove({str(fuse)!r}); os._exit(1)"
    with start_workers(1) as workers:
        psutil.Process(*workers.map(eval, [PID])).kill()
        assert list(workers.map(abs, [-1])) == [1]
        assert list(workers.map(exec, [once])) == [None]
    assert not fuse.exists()


def test_what_a_task_prints_or_raises_leaves_its_worker_in_order():
    with start_workers(1) as workers:
        tasks = ["__import__('os').write(1, b'noise')", "bytearray(1 << 60)", PID]
        written, greedy, pid = workers.attempt(eval, tasks)
        with pytest.raises(ZeroDivisionError):
            list(workers.map(eval, ["1 / 0"]))
        assert list(workers.map(eval, [PID])) == [pid]
    assert written == 5
    assert "more memory" in str(greedy)


def test_one_map_can_feed_another():
    with start_workers(2) as workers:
        assert list(workers.map(str, workers.local.map(abs, range(0, -50, -1)))) == [*map(str, range(50))]
