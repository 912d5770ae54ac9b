"""The guard on inputs, devices and pipes, standard input, and encodings."""

import gzip
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ccgctx
from ccgctx.cli import cli

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "tests" / "models"
QUICK = "--preset paper --burn-in 0 --sweeps 1"
GRID = f"{QUICK} --context none --seeds 1 --workers 1"
FEEDBACK = pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and links")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = (ROOT / "corpora/english/gold.auto").read_text("utf-8").splitlines(keepends=True)
    Path("bank").mkdir()
    for name in ("gold.auto", "bank/a.auto", "bank/z.auto"):
        Path(name).write_text("".join(gold[:40]), "utf-8")
    Path("words.tsv").write_text("the\tNP/N\ncafé\tN\nopens\tS\\NP\n", "utf-8")
    Path("raw.txt").write_text("the café opens\n", "utf-8")
    Path("my.rules").write_text("forward-application\nbackward-application\n")
    shutil.copy(MODELS / "paper-1.model", "ccg.model")
    shutil.copy(MODELS / "feedback-1.model", "feedback.model")
    shutil.copy(MODELS / "feedback-1.log.jsonl", "log.jsonl")
    shutil.copy(ROOT / "corpora/feedback/seed.jsonl", "seed.jsonl")
    return tmp_path


def run(line, input=None):
    return CliRunner().invoke(cli, shlex.split(line), input, catch_exceptions=False)


def shell(script):
    script = f'ccgctx() {{ {shlex.quote(sys.executable)} -m ccgctx "$@"; }}; {script}'
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True)


# A command, the files that it reads, and the file that it writes when `{}` is `out`.
WRITERS = [
    ("dictionary gold.auto bank -o {}", "gold.auto bank/a.auto bank/z.auto", "out"),
    ("dictionary bank gold.auto --tokens 20 -o {}", "gold.auto bank/a.auto bank/z.auto", "out"),
    ("convert bank --format auto -o {}", "bank/a.auto bank/z.auto", "out"),
    (
        "train --dictionary words.tsv --text raw.txt --trees bank --rules my.rules -o {}",
        "words.tsv raw.txt bank/z.auto my.rules",
        "out",
    ),
    (f"train --trees gold.auto {QUICK} -o {{}}", "gold.auto", "out.checkpoint"),
    ("suggest ccg.model raw.txt -o {}", "ccg.model raw.txt", "out"),
    (f"experiment bank --text raw.txt --test gold.auto {GRID} -o {{}}", "raw.txt", "out/table.md"),
    pytest.param(
        "feedback train --examples seed.jsonl --log log.jsonl -o {}",
        "seed.jsonl log.jsonl",
        "out",
        marks=FEEDBACK,
    ),
    pytest.param("feedback chat feedback.model --log {}", "feedback.model", "out", marks=FEEDBACK),
    pytest.param(
        "feedback attention feedback.model log.jsonl -o {}.svg",
        "feedback.model log.jsonl",
        "out.svg",
        marks=FEEDBACK,
    ),
    pytest.param(
        "feedback experiment seed.jsonl --system seed-only --seeds 1 --seed-rows 5 --log-rows 5 "
        "--test-rows 5 --development-rows 5 --seed-epochs 1 --log-epochs 1 --workers 1 -o {}",
        "seed.jsonl",
        "out/runs.csv",
        marks=FEEDBACK,
    ),
]
_fresh = itertools.count()


@posix_only
@pytest.mark.parametrize(("line", "inputs", "written"), WRITERS)
@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_no_command_changes_a_file_that_it_read(folder, line, inputs, written, data):
    before = {name: Path(name).read_bytes() for name in inputs.split()}
    victim = Path(data.draw(st.sampled_from(inputs.split()))).absolute()
    stem = f"out{next(_fresh)}"
    target = Path(written.replace("out", stem))
    target.parent.mkdir(exist_ok=True)
    alias = data.draw(st.sampled_from(["symbolic link", "hard link", "input is the link"]))
    if alias == "input is the link":
        victim.rename(target)
        victim.symlink_to(target.absolute())
    elif alias == "hard link":
        target.hardlink_to(victim.resolve())
    else:
        target.symlink_to(victim)
    spelling = data.draw(st.sampled_from(["{}", "./bank/../{}", f"{folder}/{{}}"]))
    result = run(line.format(spelling.format(stem)))
    assert result.exit_code != 0
    assert re.search("overwrite an input|exists already", result.stderr)
    assert {name: Path(name).read_bytes() for name in before} == before


def test_a_model_may_be_kept_in_the_treebanks_folder(folder):
    for _ in range(2):
        assert run(f"train --trees bank {QUICK} -o bank/my.model").exit_code == 0


@posix_only
def test_redirected_streams_are_guarded_too(folder):
    before = Path("gold.auto").read_bytes()
    result = shell("ccgctx convert -o gold.auto < gold.auto; ccgctx convert gold.auto >> gold.auto")
    assert result.stderr.count("overwrite an input") == 2
    assert Path("gold.auto").read_bytes() == before


@posix_only
def test_devices_and_pipes_are_written_to(folder):
    entries = run("dictionary gold.auto").stdout
    result = shell(
        "echo kept > log; ccgctx dictionary gold.auto -o /dev/stdout >> log;"
        f"ccgctx train --trees bank {QUICK} -o /dev/stdout | ccgctx inspect -"
    )
    assert Path("log").read_text("utf-8") == f"kept\n{entries}"
    assert result.stdout.startswith("Dictionary: ")
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text("utf-8")))
    reader.start()
    run("dictionary gold.auto -o pipe")
    reader.join()
    assert received == [entries]
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("dictionary {}", "gold.auto"),
        ("convert {}", "gold.auto"),
        ("parse ccg.model {}", "raw.txt"),
        ("parse {} raw.txt", "ccg.model"),
        ("evaluate ccg.model {}", "gold.auto"),
        ("score {} gold.auto", "gold.auto"),
        ("score gold.auto gold.auto --against {}", "gold.auto"),
        ("score gold.auto gold.auto --dictionary {}", "words.tsv"),
        ("suggest ccg.model {}", "raw.txt"),
        (f"train --dictionary {{}} --text raw.txt {QUICK} -o -", "words.tsv"),
        (f"train --dictionary words.tsv --text {{}} {QUICK} -o -", "raw.txt"),
        (f"train --trees {{}} {QUICK} -o -", "gold.auto"),
        (f"experiment {{}} {GRID} -o out", "gold.auto"),
        pytest.param("feedback evaluate feedback.model {}", "seed.jsonl", marks=FEEDBACK),
        pytest.param("feedback parse feedback.model {}", "raw.txt", marks=FEEDBACK),
    ],
)
def test_standard_input_and_compressed_files(folder, line, name):
    content = Path(name).read_bytes()
    expected = run(line.format(name)).stdout_bytes
    assert expected
    assert run(line.format("-"), content).stdout_bytes == expected
    if name != "ccg.model":
        Path(f"{name}.GZ").write_bytes(gzip.compress(content))
        assert run(line.format(f"{name}.GZ")).stdout_bytes == expected


def test_standard_input_is_read_once(folder):
    result = run("train --dictionary - --text - -o model", "the\tNP/N\n")
    assert "only one of a command's files can be standard input" in result.stderr


def test_following_the_advice_on_encodings_gives_the_clean_result(folder):
    train = f"train --dictionary 'my words.tsv' --text raw.txt {QUICK} -o -"
    shutil.copy("words.tsv", "my words.tsv")
    clean = run(train).stdout_bytes
    Path("my words.tsv").write_text(Path("words.tsv").read_text("utf-8"), "cp1252")
    advice = re.search("--encoding .*", run(train).stderr)[0].replace("NAME", "cp1252")
    assert run(f"{train} {advice}").stdout_bytes == clean
    assert run(f"{train} --encoding cp1252 --encoding raw.txt=utf-8").stdout_bytes == clean

    garbled = run(f"{train} --encoding cp1252")
    assert (garbled.exit_code, garbled.stdout) == (1, "")
    assert "raw.txt, line 1: this is UTF-8" in garbled.stderr

    Path("raw.txt").write_text("the café opens\n", "cp1252")
    assert run(f"{train} --encoding cp1252").stdout_bytes == clean
    assert run(f"{train} --encoding .=cp1252").stdout_bytes == clean
    assert "there is no file 'typo'" in run(f"{train} --encoding typo=cp1252").stderr


def test_text_that_is_utf8_by_chance_can_still_be_read(folder):
    parse = "parse ccg.model raw.txt --tokenized --format tokens --encoding"
    Path("raw.txt").write_text("一\n我们\n", "gbk")
    assert run(f"{parse} gbk").stdout == "一\n我们\n"
    Path("raw.txt").write_text("一\n", "gbk")
    assert run(f"{parse} raw.txt=gbk").stdout == "一\n"
    assert list(ccgctx.read_text("raw.txt", encoding="gbk")) == [(1, ["一"])]


def test_long_lines_are_reported_and_not_counted(folder):
    paragraph = "the café opens " * 100 + "\n"
    Path("mixed.txt").write_text(f"{paragraph}The dog barked .\n", "utf-8")
    Path("long.txt").write_text(paragraph, "utf-8")
    for line in ("suggest ccg.model {}", f"experiment bank --text {{}} --test bank {GRID} -o out"):
        result = run(line.format("mixed.txt"))
        assert "Warning: Left out 1 of 2 raw sentences: over 250 tokens" in result.stderr
        assert "every sentence is over 250 tokens" in run(line.format("long.txt")).stderr
    assert " 4 raw tokens" in result.stdout
