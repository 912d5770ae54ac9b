"""Timing whole commands and calls."""

import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds(call, repeats=1):
    """The shortest of some runs, since a busy machine only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory counts its parent's at the fork, so a small process stands between.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def command(*arguments, repeats=1):
    """The wall time and peak memory of a `ccgctx` command, start-up included."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "ccgctx", *map(str, arguments)]
    runs = (subprocess.check_output(line).split() for _ in range(repeats))
    return min(Cost(*map(float, figures)) for figures in runs)


def train_command(dictionary, text, model, *options):
    files = "--dictionary", dictionary, "--text", text, "-o", model
    return command("train", *files, "--tokenized", "--threads", 2, *options)
