"""Timing commands and calls, of this build and of any git revision beside it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from ccgctx.experiment.tables import markdown_table

ROOT = Path(__file__).resolve().parents[1]
THREADS = 2

# A child's peak memory counts its parent's at the fork, so a small process stands between.
_MEASURE = """
import os, subprocess, sys, threading, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL)
(limit := threading.Timer(float(sys.argv[1]), child.kill)).start()
_, status, usage = os.wait4(child.pid, 0)
limit.cancel()
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(time.perf_counter() - start, megabytes, usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    processor_seconds: float


class Build(NamedTuple):
    name: str
    folder: Path
    """Holds the package."""

    @classmethod
    def of(cls, revision):
        """A git revision, which is built under build/ the first time."""
        git = ["git", "-C", ROOT]
        name = subprocess.check_output([*git, "rev-parse", "--short=7", revision], text=True)
        folder = ROOT / "build" / "revisions" / name.strip()
        if not folder.exists():
            with tempfile.TemporaryDirectory() as scratch:
                source = Path(scratch) / "source.tar"
                subprocess.check_call([*git, "archive", "--prefix=ccgctx/", "-o", source, revision])
                pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
                subprocess.check_call([*pip, "--target", folder, source])
        return cls(folder.name, folder)

    def start(self, *arguments, **options):
        """Python, with this build as `ccgctx`, and with buffered output as users have it."""
        environment = os.environ | {"PYTHONPATH": str(self.folder), "PYTHONUNBUFFERED": ""}
        line = [sys.executable, "-P", *map(str, arguments)]
        return subprocess.Popen(line, env=environment, **options)

    def command(self, *arguments, limit=3_600):
        """The cost of a `ccgctx` command, start-up included. It is killed after `limit` seconds."""
        line = sys.executable, "-P", "-m", "ccgctx", *arguments
        return Cost(*map(float, self._output("-c", _MEASURE, limit, *line).split()))

    def train(self, dictionary, text, model, *options, limit=3_600):
        files = "--dictionary", dictionary, "--text", text, "-o", model
        options = "--tokenized", "--threads", THREADS, *options
        return self.command("train", *files, *options, limit=limit)

    def call(self, function, *arguments):
        """What a function of api_calls.py returns, in a new process."""
        script = Path(__file__).with_name("api_calls.py")
        return json.loads(self._output(script, function, *arguments))

    def _output(self, *arguments):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        output, errors = process.communicate()
        if process.returncode:
            raise ChildProcessError(errors)
        return output


THIS = Build("This build", ROOT)


def command(*arguments, repeats=1):
    return min(THIS.command(*arguments) for _ in range(repeats))


def seconds(call, repeats=1):
    """The shortest of some runs, since a busy machine only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def side_by_side(builds, measure, repeats=1):
    """Rows of a name and each build's median. The builds take turns, so both meet the same machine.

    `measure(build)` yields names and figures; a figure is `None` where the build gives none.
    """
    figures = defaultdict(lambda: [[] for _ in builds])
    for _ in range(repeats):
        for place, build in enumerate(builds):
            for name, figure in measure(build):
                figures[name][place] += [figure] * (figure is not None)
    return [(name, *(median(own) if own else None for own in all)) for name, all in figures.items()]


def show_side_by_side(title, builds, rows):
    """With a second build, each row ends with its figure divided by the first's."""
    names = [build.name for build in builds] + ["Ratio"] * (len(builds) > 1)
    show(
        [title, *names],
        [
            [name, ours, *others, *(theirs and ours and theirs / ours for theirs in others)]
            for name, ours, *others in rows
        ],
    )


def show(titles, rows):
    def cell(value):
        if value is None or isinstance(value, str):
            return "none" if value is None else value
        return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"

    print(markdown_table(titles, [list(map(cell, row)) for row in rows]), flush=True)
