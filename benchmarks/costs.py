"""What a command costs from a cold start, its workers included. Linux only."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float  # of the processor
    megabytes: float  # resident in the largest process, with the mapped files that it has touched


def run_oakgall(*arguments: object) -> Cost:
    command = [sys.executable, "-m", "oakgall", *map(str, arguments)]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(f"oakgall {arguments[0]} failed: {errors.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
