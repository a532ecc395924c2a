import signal
from collections import Counter
from pathlib import Path


def test_add_killed_at_fifty_moments_ends_like_an_unbroken_run(start, library, contents, tmp_path):
    folder = tmp_path / "runs"
    killing = start(Path(__file__).with_name("killing.py"), library, folder, 50)
    kills = Counter(killing.stdout.read().splitlines())
    assert killing.finish() == (0, "")
    assert kills.total() == 50
    assert min(kills[step] for step in ("Creating", "Reading files", "Finding ornaments", "Matching")) >= 4
    expected, *chains = (contents(run) for run in sorted(folder.glob("[0-9]*")))
    assert len(expected["verdicts"]) > 5
    assert len(chains) > 1
    for chain in chains:
        assert chain == expected


def test_a_busy_worker_does_not_outlive_a_killed_add(command, book_with):
    status, said = command("add", book_with("kill-parent"), "--crops").finish()
    assert (status, "The system ended oakgall" in said) == (1, True)


def test_nothing_outlives_the_process_that_the_user_started(command):
    serving = command("serve", "--no-browser", "--port", 0)
    serving.stdout.readline()
    serving.kill()
    assert serving.finish()[0] == -signal.SIGKILL
