"""Signals, failing streams, worker processes and a cluster that goes away."""

import ast
import importlib
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import ccgctx
from ccgctx.experiment import runner

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
ROOT = Path(__file__).parents[1]
GOLD = ROOT / "corpora" / "english" / "gold.auto"


def python(code, folder):
    (folder / "script.py").write_text(code)
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "script.py"], cwd=folder, text=True, **pipes)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGQUIT"])
def test_ending_during_a_write_leaves_the_old_file_and_no_other(tmp_path, name):
    (tmp_path / "out").write_text("old")
    code = f"""
import resource, signal
from ccgctx._util.files import atomic_write
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.{name}, signal.SIG_DFL)
with atomic_write("out") as stream:
    stream.write(b"new")
    signal.raise_signal(signal.{name})
"""
    assert python(code, tmp_path).wait() == -getattr(signal, name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "script.py"]
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("module", ["click", "numpy"])
def test_ctrl_c_at_start_up_is_quiet(tmp_path, module):
    code = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
sys.argv = ["ccgctx", "parse", "model"]
from ccgctx.__main__ import main
main()
"""
    process = python(code, tmp_path)
    assert process.communicate() == ("", "")
    assert process.returncode == -signal.SIGINT


def test_the_lazy_names_are_those_that_type_checkers_see():
    nodes = ast.walk(ast.parse(Path(ccgctx.__file__).read_text("utf-8")))
    declared = {
        alias.name: getattr(importlib.import_module(node.module), alias.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ccgctx")
        for alias in node.names
    }
    assert {name: getattr(ccgctx, name) for name in ccgctx.__all__} == declared


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"convert {GOLD} > /dev/full", "Error: cannot write: the disk is full\n"),
        (f"score {GOLD} {GOLD} > /dev/full", "Error: cannot write: the disk is full\n"),
        ("--help > /dev/full", "Error: cannot write: the disk is full\n"),
        (f"convert {GOLD} >&-", "Error: cannot write: standard output is closed\n"),
        (f"convert {GOLD} -o /dev/null >&-", ""),
        ("convert <&-", "Error: <stdin>: Bad file descriptor\n"),
        (f"convert {GOLD} --format html -o /dev/stdout | true", ""),
    ],
)
def test_failing_streams_give_one_line(line, message):
    if "/dev/full" in line and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    command = ["bash", "-c", f"{shlex.quote(sys.executable)} -m ccgctx {line}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.stderr, result.returncode) == (message, int(bool(message)))


def test_output_has_line_feeds_where_the_platform_would_add_returns(tmp_path):
    code = f"""
import sys
from ccgctx.cli import main
sys.stdout = open("out", "w", newline="\\r\\n")
sys.argv = ["ccgctx", "convert", {str(GOLD)!r}, "--format", "conllu"]
main()
"""
    assert python(code, tmp_path).wait() == 0
    assert set(re.findall(b"\r?\n", (tmp_path / "out").read_bytes())) == {b"\n"}


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_workers_end_with_their_parent(tmp_path, ending):
    code = """
import os, signal, time
from ccgctx.experiment.runner import run_cells
def cell():
    os.write(1, b"+")
    time.sleep(600)
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    run_cells(cell, {"a": {}, "b": {}}, "cells", workers=2)
"""
    process = python(code, tmp_path)
    assert process.stdout.read(2) == "++"
    process.send_signal(getattr(signal, ending))
    # The workers share this pipe, so it closes only when the last of them has gone.
    assert select.select([process.stdout], [], [], 120)[0]
    assert process.communicate()[0] == ""


def doubtful():
    warnings.warn("a doubt", ccgctx.PoorFitWarning, stacklevel=1)


def test_a_workers_warning_reaches_the_caller(tmp_path):
    with pytest.warns(ccgctx.PoorFitWarning, match="a doubt"):
        runner.run_cells(doubtful, {"a": {}, "b": {}}, tmp_path, workers=2)


@pytest.mark.parametrize("edited", ["package/learn.py", "package/default.rules", "cell.py"])
def test_a_kept_cell_is_run_again_once_the_code_changes(tmp_path, monkeypatch, edited):
    (tmp_path / "package").mkdir()
    (tmp_path / "cell.py").write_text("calls = []\ndef run(): calls.append(1)\n")
    monkeypatch.setattr(runner, "_PACKAGE", tmp_path / "package")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "cell", raising=False)
    cell = importlib.import_module("cell")
    for _ in range(2):
        runner.run_cells(cell.run, {"a": {}}, tmp_path / "cells")
    assert len(cell.calls) == 1
    with (tmp_path / edited).open("a") as stream:
        stream.write("# edited\n")
    runner.run_cells(cell.run, {"a": {}}, tmp_path / "cells")
    assert len(cell.calls) == 2


def test_a_scheduler_that_is_killed_gives_one_line(tmp_path):
    pytest.importorskip("distributed")
    code = """
import asyncio, distributed
async def serve():
    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(port=0, **private) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""
    with python(code, tmp_path) as scheduler:
        try:
            address = scheduler.stdout.readline().strip()
            line = ["-m", "ccgctx", "experiment", GOLD, "-o", tmp_path, "--scheduler", address]
            command = subprocess.Popen([sys.executable, *line], stderr=subprocess.PIPE, text=True)
            assert "has no workers" in command.stderr.readline()
        finally:
            scheduler.kill()
    assert re.fullmatch("Error: the Dask scheduler .* stopped; .*\n", command.communicate()[1])
