"""A real Dask scheduler and real workers, each a process on the loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from distributed import Client

import oakgall
from oakgall.collection import replicas
from oakgall.curation.add import match
from oakgall.curation.add.analyse import SentPage
from oakgall.curation.add.offers import OfferedPage
from oakgall.errors import UnseenError
from oakgall.files import sha256_of
from oakgall.parallel import cluster, start_workers
from oakgall.parallel.cluster import join_cluster
from oakgall.progress import silent
from oakgall.sources.books import Scan

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


class Dask:
    def __init__(self, start, folder):
        self._start, self._file = start, folder / "scheduler.json"
        self._settings = {"stderr": subprocess.DEVNULL, "ADDRESSES": folder / "dask-addresses"}
        self.scheduler = self._run(
            "scheduler", "--port", 0, "--scheduler-file", self._file, WITHOUT="oakgall"
        )
        self.address = eventually(self._address)

    def worker(self, threads=1, **settings):
        return self._run("worker", self.address, "--no-nanny", "--nthreads", threads, **settings)

    def ask(self, question):
        with Client(self.address, set_as_default=False) as client:
            return question(client)

    def _run(self, *arguments, **settings):
        return self._start("-m", "dask", *arguments, *ON_LOOPBACK, **self._settings, **settings)

    def _address(self):
        with suppress(OSError, ValueError):
            return json.loads(self._file.read_text())["address"]


@pytest.fixture
def dask(start, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERS_TIMEOUT_S", 60)
    return Dask(start, tmp_path)


@pytest.fixture
def add(dask, collection):
    return lambda source, **options: oakgall.add(
        source, collection=collection, jobs=1, scheduler=dask.address, **options
    )


def once(step, done, action):
    """Return a watcher of progress that acts when a step has come so far."""
    actions = [action]
    return lambda *now: now[:2] == (step, done) and actions and actions.pop()()


def test_a_cluster_gives_the_local_collection_and_keeps_nothing(
    dask, command, library, unbroken, contents, collection, tmp_path
):
    worker, log = dask.worker(threads=2), tmp_path / "addresses"
    adding = command("add", library, "-c", collection, "--scheduler", dask.address, ADDRESSES=log)
    status, said = adding.finish()
    assert (status, said[:12]) == (0, "Read 9 pages")
    assert contents(collection) == unbroken
    port = dask.address.rpartition(":")[2]
    assert [line.partition(" ")[2] for line in set(log.read_text().splitlines())] == [
        f"socket.connect 127.0.0.1 {port}"
    ]
    executed = dask.ask(lambda client: client.run(lambda dask_worker: dask_worker.state.executed_count))
    assert sum(executed.values()) > 9
    assert len(worker.processes()) == 1


def test_a_worker_that_is_killed_half_way_changes_nothing(dask, add, library, unbroken, contents, collection):
    workers = [dask.worker(), dask.worker()]
    dask.ask(lambda client: client.wait_for_workers(2))

    while_reading = once("Finding ornaments", 3, lambda: workers.append(dask.worker()) or workers[0].kill())
    while_matching = once("Matching", 0, workers[1].kill)
    added = add(library, progress=lambda *now: (while_reading(*now), while_matching(*now)))
    assert not added.failures
    assert contents(collection) == unbroken
    assert [worker.finish()[0] for worker in workers[:2]] == [-signal.SIGKILL] * 2


def test_tasks_follow_the_size_of_the_cluster_in_batches_and_are_forgotten(dask):
    dask.worker()
    with start_workers(1) as local, join_cluster(dask.address, local, silent) as workers:
        assert list(workers.map(abs, range(0, -2000, -1))) == list(range(2000))
        executed = dask.ask(lambda client: client.run(lambda dask_worker: dask_worker.state.executed_count))
        assert sum(executed.values()) < 500
        eventually(lambda: not dask.ask(lambda client: client.who_has()))
        assert workers.jobs == 1
        second = dask.worker(threads=2)
        eventually(lambda: list(workers.map(abs, [1])) and workers.jobs == 3)
        second.kill()
        eventually(lambda: list(workers.map(abs, [1])) and workers.jobs == 1)


def test_a_file_is_blamed_only_if_it_fails_here_too_and_costs_no_worker(dask, add, book_with, collection):
    worker, book = dask.worker(), book_with("crash", "short")
    (book / "short.png").write_bytes((book / "short.png").read_bytes()[:3000])
    added = add(book, crops=True)  # nothing is planted in this process, so its own workers do not crash
    assert (added.pages, [failure.source for failure in added.failures]) == (3, [str(book / "short.png")])
    assert worker.poll() is None


def test_workers_that_cannot_see_the_scans_cost_no_page(dask, add, book_with, contents, collection):
    dask.worker(BLIND=1)
    with pytest.raises(oakgall.ClusterError, match=r"does not see the scans .*a\.png cannot be opened"):
        add(book_with(), crops=True)
    assert not contents(collection)["pages"]
    assert oakgall.add(book_with(), crops=True, collection=collection, jobs=1).pages == 2


def test_another_file_under_the_same_path_is_noticed(tmp_path):
    (file := tmp_path / "f1.png").write_bytes(b"this")
    sent = SentPage.of(OfferedPage(scan := Scan(str(file), "f1", sha256_of(file), 1), 0, None, ""))
    sent.check_copy()
    for other in (
        replace(sent, size=5),
        replace(sent, page=replace(sent.page, scan=replace(scan, digest="other"))),
    ):
        with pytest.raises(UnseenError, match="not the file"):
            other.check_copy()


def test_workers_with_another_oakgall_or_none_are_refused(dask, add, book_with, tmp_path):
    shutil.copytree(Path(oakgall.__file__).parent, tmp_path / "retrained/oakgall")
    with (tmp_path / "retrained/oakgall/vision/learned/codes.npz").open("ab") as codes:
        codes.write(b"\0")
    (record := tmp_path / "later/oakgall-99.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: oakgall\nVersion: 99\n")
    for settings, message in (
        ({"FIRST_ON_PATH": tmp_path / "retrained"}, "detector and codes .* but this machine has"),
        ({"FIRST_ON_PATH": tmp_path / "later"}, "has oakgall 99 .* but this machine has"),
        ({"WITHOUT": "oakgall"}, "Check that its workers have oakgall"),
    ):
        worker = dask.worker(**settings)
        with pytest.raises(oakgall.ClusterError, match=message):
            add(book_with(), crops=True)
        worker.destroy()


def test_a_lost_scheduler_loses_nothing(dask, add, library, unbroken, contents, collection, monkeypatch):
    dask.worker()
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT_S", 5)
    with pytest.raises(oakgall.ClusterError, match=f"The scheduler at {dask.address} was lost"):
        add(library, progress=once("Finding ornaments", 2, dask.scheduler.kill))
    oakgall.add(library, collection=collection, jobs=1)
    assert contents(collection) == unbroken


def test_ctrl_c_stops_the_wait_for_a_stuck_worker(dask, command, book_with):
    worker = dask.worker()
    adding = command("add", book_with("hang"), "--crops", "--scheduler", dask.address)
    eventually(lambda: len(worker.processes()) > 1)
    os.killpg(adding.pid, signal.SIGINT)
    status, said = adding.finish()
    assert (status, said.strip()) == (130, "")


def test_a_cluster_without_workers_is_not_waited_on_for_ever(dask, add, book_with, collection, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERS_TIMEOUT_S", 1)
    with pytest.raises(oakgall.ClusterError, match="has had no worker"):
        add(book_with())
    assert oakgall.books(collection=collection) == []


@pytest.mark.slow
def test_an_address_where_no_scheduler_answers(book_with, collection, monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT_S", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(oakgall.ClusterError, match="No Dask scheduler answers"):
            oakgall.add(book_with(), collection=collection, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
    assert not collection.exists()


@pytest.mark.parametrize("address", ["", "127.0.0.1", "pigeon://127.0.0.1:1"])
def test_what_is_no_address(address, tmp_path, collection):
    with pytest.raises(oakgall.UsageError, match="such as tcp://"):
        oakgall.add(tmp_path, collection=collection, scheduler=address)


def test_the_missing_extra_is_named(command, tmp_path):
    status, said = command("add", tmp_path, "--scheduler", "127.0.0.1:1", WITHOUT="distributed").finish()
    assert status == 2
    assert "`cluster` extra" in said


def test_an_adaptive_cluster_is_given_the_tasks_that_bring_its_first_worker(dask):
    def adapt():
        eventually(lambda: dask.ask(lambda client: client.sync(client.scheduler.adaptive_target)))
        dask.worker()

    with ThreadPoolExecutor() as beside, start_workers(1) as local:
        adapting = beside.submit(adapt)
        with join_cluster(dask.address, local, silent) as workers:
            assert list(workers.map(abs, [-1])) == [1]
        adapting.result()


def test_workers_shortlist_in_copies_of_the_index_and_one_that_comes_late_catches_up(
    dask, add, library, contents, collection, tmp_path, monkeypatch
):
    monkeypatch.setattr(match, "MIN_BATCH", 4)
    monkeypatch.setattr(replicas, "PIECE_ROWS", 500)
    oakgall.add(library, collection=tmp_path / "local", jobs=1)
    monkeypatch.setattr(cluster.DaskWorkers, "_second_opinion", lambda *given: pytest.fail(f"{given[3]}"))

    def join(count):
        dask.worker()
        dask.ask(lambda client: client.wait_for_workers(count))

    join(1)
    add(library, progress=once("Matching", 8, lambda: join(2)))
    assert contents(collection) == contents(tmp_path / "local")
    folders = dask.ask(lambda client: client.run(lambda dask_worker: dask_worker.local_directory)).values()
    assert [list(Path(folder).glob("oakgall-*")) for folder in folders] == [[], []]
