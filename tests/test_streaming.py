"""Answering through a pipe, and stopping on Ctrl-C. A fault here shows as a wait without end."""

import gzip
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from ccgctx import InputError
from ccgctx._util.arrivals import as_they_arrive

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
LINES = [b"The old man bought a lantern .\n", b"The teacher walked .\n"]


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("streaming") / "model"
    trained("default").save(path)
    return path


@contextmanager
def running(*arguments, cwd=None):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=buffered,
        cwd=cwd,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        (deadline := threading.Timer(120, process.kill)).start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def test_each_line_is_answered_before_the_next_is_sent(model):
    with running("-m", "ccgctx", "parse", model, "--format", "tokens") as process:
        for line in LINES:
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read() == b"Interrupted.\n"


def test_a_fast_pipe_gives_what_a_file_gives_up_to_a_bad_line(model, command, tmp_path):
    (tmp_path / "text").write_bytes(text := b"".join(LINES * 300))
    with running("-m", "ccgctx", "parse", model) as process:
        output, errors = process.communicate(text + b"caf\xe9\n")
    assert output.decode() == command("parse", model, "text").stdout
    assert errors.startswith(b"Error: <stdin>, line 601: not utf-8")


def test_compressed_standard_input_is_named_as_such(model):
    with running("-m", "ccgctx", "parse", model) as process:
        assert b"compressed with gzip" in process.communicate(gzip.compress(LINES[0]))[1]


def test_what_has_arrived_is_one_run_and_an_error_comes_last():
    sent, asked = threading.Event(), threading.Event()

    def items():
        yield from "abc"
        sent.set()
        asked.wait()
        yield "d"
        raise InputError("bad")

    runs = as_they_arrive(items())
    first = next(runs)
    sent.wait()
    assert list(first) == ["a", "b", "c"]
    asked.set()
    rest = []
    with pytest.raises(InputError, match="bad"):
        rest.extend(item for run in runs for item in run)
    assert rest == ["d"]


@pytest.mark.parametrize("where", ["endless()", "pool.submit(endless).result()"])
def test_ctrl_c_does_not_wait_for_a_kernel_and_leaves_no_file(tmp_path, where):
    code = f"""
import hashlib, os, sys
from ccgctx._util.files import atomic_write
from ccgctx._util.threads import thread_pool
from ccgctx.__main__ import main
from ccgctx.cli import treebanks

def endless():
    os.write(1, b"started\\n")
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 2**20)

def convert(**_):
    with atomic_write("out"), thread_pool(1) as pool:
        {where}

treebanks.convert.callback = convert
sys.argv = ["ccgctx", "convert"]
main()
"""
    with running("-c", code, cwd=tmp_path) as process:
        assert process.stdout.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read() == b"Interrupted.\n"
    assert not list(tmp_path.iterdir())
