"""Run a command in a process of its own, for its time and memory."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: (
        float  # Of CPU, on one thread: other work on the machine disturbs it less than it does the clock.
    )
    megabytes: float


def python(*arguments: object, cache: Path) -> Cost:
    environment = os.environ | {"DPL_CACHE": str(cache), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
