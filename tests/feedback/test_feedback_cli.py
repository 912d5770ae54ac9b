"""The commands, as a user runs them."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from ccgctx import feedback
from ccgctx.cli import cli
from ccgctx.feedback import Example, Mention

REQUEST = "open the messages signed by him"


def run(*arguments, stdin=None, code=0):
    result = CliRunner().invoke(
        cli, ["feedback", *map(str, arguments)], stdin, catch_exceptions=False
    )
    assert result.exit_code == code, result.output
    return result


def test_without_torch_help_works_and_commands_say_what_to_install():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from ccgctx.cli import cli\n"
        "cli(['feedback', '--help'], standalone_mode=False)\n"
        "cli(['feedback', 'parse', 'model'])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "chat" in result.stdout
    assert (
        result.stderr == "Error: the feedback parser needs torch: pip install 'ccgctx[feedback]'\n"
    )


def test_parse_and_evaluate(feedback_files, feedback_model_file):
    parsed = run("parse", feedback_model_file, feedback_files[2]).stdout.splitlines()
    gold = [row.parse for row in feedback.read_examples(feedback_files[2])]
    scores = json.loads(run("evaluate", feedback_model_file, feedback_files[2], "--json").stdout)
    assert scores["accuracy"] == 100 * sum(a == b for a, b in zip(parsed, gold, strict=True)) / 200
    assert 30 < scores["accuracy"] < 100
    assert run("parse", feedback_model_file, stdin="").stdout == ""


def test_parse_says_what_it_does_not_know(assistant, tmp_path):
    assistant.save(model := tmp_path / "model")
    requests = ["call Ada", "bake twelve lemon tarts quickly"]
    text = "\n".join(requests)
    plain = run("parse", model, stdin=text)
    assert "1 of 2 requests, and guessed (output line 2)" in plain.stderr
    known, guess = plain.stdout.splitlines()
    assert run("parse", model, "--threshold", 0.5, stdin=text).stdout == f"{known}\n?\n"

    log = [Example(requests[0], predicted=known), Example(requests[1], (), "", guess, "", True)]
    feedback.write_examples(tmp_path / "log", log)
    result = run("parse", model, "--json", "--log", tmp_path / "log", stdin=text)
    first, second = map(json.loads, result.stdout.splitlines())
    assert first["parse"] != known
    assert (second["parse"], second["confidence"], second["known"]) == (guess, 1, True)


def test_train_says_that_it_simulates_missing_feedback(tmp_path):
    feedback.write_examples(tmp_path / "seed", [Example("call Ada", parse="call(Ada)")])
    result = run("train", "--examples", tmp_path / "seed", "--seed-epochs", 1, "-o", tmp_path / "m")
    assert "simulated" in result.stderr


def test_chat_writes_a_log_that_train_reads(feedback_files, feedback_model_file, tmp_path):
    log, model = tmp_path / "log.jsonl", tmp_path / "model"
    turns = [
        "/oops",
        "a " * 300,
        "/mention person Zora Quill",
        REQUEST,
        "Zora Quill is the recipient",
        "Yes.",
        "/forget",
        "mail",
        "no",
        "",
    ]
    output = run("chat", feedback_model_file, "--log", log, stdin="\n".join(turns)).stdout
    assert output.count("Error: ") == 2
    corrected, confirmed, rejected = feedback.read_log(log)
    assert (corrected.utterance, corrected.feedback) == (REQUEST, turns[4])
    assert corrected.mentions == (Mention("person", "Zora Quill"),)
    assert f"parse: {corrected.predicted}" in output
    assert confirmed.confirmed
    assert f"revised: {confirmed.predicted}" in output
    assert (rejected.mentions, rejected.feedback, rejected.confirmed) == ((), "", False)

    options = ["--examples", feedback_files[0], "--log", log, "--seed-epochs", 1, "--log-epochs", 1]
    assert "3 log rows" in run("train", *options, "-o", model).stderr
    assert "zora" in feedback.Model.load(model).task_parser.vocabulary.words
    assert "overwrite an input" in run("train", *options, "-o", log, code=1).stderr


def test_a_correction_is_logged_before_a_crash(feedback_model, tmp_path, monkeypatch):
    monkeypatch.setattr(type(feedback_model), "revise", lambda *_: sys.exit(1))
    turns = iter([REQUEST, "not by him"])
    with pytest.raises(SystemExit):
        feedback.chat(feedback_model, tmp_path / "log", lambda _: next(turns))
    assert [row.feedback for row in feedback.read_log(tmp_path / "log")] == ["not by him"]


def test_chat_refuses_a_log_that_it_cannot_write(feedback_model_file, tmp_path):
    result = run("chat", feedback_model_file, "--log", tmp_path, stdin=REQUEST, code=1)
    assert "cannot write" in result.stderr
    assert not result.stdout


def test_the_attention_picture_keeps_text_as_text(feedback_model_file, tmp_path):
    pytest.importorskip("matplotlib")
    feedback.write_examples(
        tmp_path / "log", [Example("a <> 東京", (Mention("$x^$", "b"),), "", "c", "d")]
    )
    run("attention", feedback_model_file, tmp_path / "log", "-o", tmp_path / "picture.svg")
    texts = {element.text for element in ElementTree.parse(tmp_path / "picture.svg").iter()}
    assert {"<>", "東京", "<type $x^$>", "c", "d"} <= texts


def test_the_example_overwrites_nothing(tmp_path):
    (tmp_path / "log.jsonl").write_text("mine")
    assert "already exists" in run("example", tmp_path, code=1).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.usefixtures("few_simulated_rows")
def test_the_experiment_runs_every_system_and_keeps_its_cells(feedback_files, tmp_path):
    pytest.importorskip("matplotlib")
    rows = feedback.read_examples(feedback_files[2])
    feedback.write_examples(
        tmp_path / "data", [Example(r.utterance, r.mentions, r.parse) for r in rows]
    )
    options = (
        "--seeds 1 --seed-rows 5 --log-rows 3 --test-rows 4 --development-rows 1 "
        "--seed-epochs 3 --log-epochs 1 --workers 1"
    )
    arguments = ["experiment", tmp_path / "data", "-o", tmp_path, *options.split()]
    tables = run(*arguments).stdout
    assert "simulated" in tables
    runs = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [row["system"] for row in runs] == [*feedback.SYSTEMS, "shuffled", "seed-only", "gold"]
    assert {path.stem for path in tmp_path.glob("*.svg")} == {
        "learning-curve",
        "log-accuracy",
        "corrections",
    }
    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "cells").iterdir()}
    assert run(*arguments).stdout == tables
    assert {path: path.stat().st_mtime_ns for path in written} == written
