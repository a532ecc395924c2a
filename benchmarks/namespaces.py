"""Add crops on a cluster of three hosts, cut one worker's link half-way, and compare with a local run.

The hosts are network namespaces, in which the collection's folder is hidden. The script moves into one of its
own too, so nothing reaches the machine's network. It needs Linux, root and iproute2.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

import oakgall
from oakgall.parallel.cluster import DaskWorkers

UNSHARED = "OAKGALL_UNSHARED"
PREFIX = f"og{os.getpid()}"
NETWORK = "10.213.77"
SCHEDULER = f"tcp://{NETWORK}.2:8786"
HOSTS = {"head": 2, "one": 3, "two": 4}


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def hosts() -> Iterator[None]:
    with ExitStack() as made:
        ip("link set lo up")
        ip(f"link add {PREFIX} type bridge")
        made.callback(ip, f"link delete {PREFIX}")
        ip(f"address add {NETWORK}.1/24 dev {PREFIX}")
        ip(f"link set {PREFIX} up")
        for host, number in HOSTS.items():
            name = PREFIX + host
            ip(f"netns add {name}")
            made.callback(ip, f"netns delete {name}")
            ip(f"link add {name} type veth peer name eth0 netns {name}")
            ip(f"link set {name} master {PREFIX} up")
            ip(f"-n {name} address add {NETWORK}.{number}/24 dev eth0")
            ip(f"-n {name} link set eth0 up")
            ip(f"-n {name} link set lo up")
        yield


@contextmanager
def dask_on(host: str, hidden: Path, *arguments: str) -> Iterator[None]:
    dask = [sys.executable, "-m", "dask", *arguments, "--host", f"{NETWORK}.{HOSTS[host]}", "--no-dashboard"]
    script = f"mount -t tmpfs none {shlex.quote(str(hidden))} && exec {shlex.join(dask)}"
    with subprocess.Popen(
        ["ip", "netns", "exec", PREFIX + host, "sh", "-c", script], stderr=subprocess.DEVNULL
    ) as running:
        try:
            yield
        finally:
            running.kill()


def blocks_of(collection: Path) -> list[tuple[int, int]]:
    return [(impression.id, impression.block) for impression in oakgall.impressions(collection=collection)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crops", type=Path)
    crops, cut, done_here = parser.parse_args().crops, [], []

    def cut_half_way(step: str, done: int, total: int) -> None:
        if step == "Matching" and done >= total / 2 and not cut:
            ip(f"link set {PREFIX}two down")
            cut.append(done)

    second_opinion = DaskWorkers._second_opinion
    DaskWorkers._second_opinion = lambda *given: done_here.append(1) or second_opinion(*given)
    with tempfile.TemporaryDirectory() as scratch, hosts(), ExitStack() as running:
        hidden = Path(scratch)
        running.enter_context(dask_on("head", hidden, "scheduler"))
        for host in ("one", "two"):
            running.enter_context(dask_on(host, hidden, "worker", SCHEDULER, "--no-nanny", "--nthreads", "1"))
        with Client(SCHEDULER, timeout=60) as client:
            client.wait_for_workers(2)
        start = time.monotonic()
        oakgall.add(
            crops, crops=True, collection=hidden / "cluster", scheduler=SCHEDULER, progress=cut_half_way
        )
        print(f"{time.monotonic() - start:.0f} s, with the link cut at impression {cut[0]}")
        print(f"{len(done_here)} tasks had to be done on this machine")
        oakgall.add(crops, crops=True, collection=hidden / "local")
        if blocks_of(hidden / "cluster") != blocks_of(hidden / "local"):
            raise SystemExit("The blocks differ from those of a local run.")
        print(f"All {len(blocks_of(hidden / 'local'))} impressions are in the blocks of a local run")


if __name__ == "__main__":
    if not os.environ.get(UNSHARED):
        os.execvpe("unshare", ["unshare", "--net", sys.executable, *sys.argv], os.environ | {UNSHARED: "1"})
    main()
