"""A model of each format, and a log that 0.1.0 wrote, with what the models made of it."""

import dataclasses
import json
import sys
from pathlib import Path

import pytest

from ccgctx import feedback

KEPT = Path(__file__).parents[1] / "models"
pytestmark = [
    pytest.mark.usefixtures("one_torch_thread"),
    pytest.mark.parametrize("version", [1, 2]),
]


def assert_parses_as_it_did(path, version):
    model, log = feedback.Model.load(path), feedback.read_log(KEPT / "feedback-1.log.jsonl")
    lines = (KEPT / f"feedback-{version}.parses.jsonl").read_text("utf-8").splitlines()
    parses, revised, scores, *more = zip(
        *(json.loads(line).values() for line in lines), strict=True
    )
    assert (model.parse(log), model.revise(log)) == (list(parses), list(revised))
    found = model.feedback_parser.score(log, list(map(feedback.tokenize, revised)))
    assert found.tolist() == pytest.approx(scores, abs=1e-3)
    for confidences in more:
        assert [a.confidence for a in model.answer(log)] == pytest.approx(confidences, abs=1e-3)


def test_a_kept_model_parses_as_it_did_and_can_be_saved_again(tmp_path, version):
    assert_parses_as_it_did(KEPT / f"feedback-{version}.model", version)
    feedback.Model.load(KEPT / f"feedback-{version}.model").save(tmp_path / "model")
    assert_parses_as_it_did(tmp_path / "model", version)


def test_a_kept_model_can_learn_from_a_log(feedback_files, version):
    model = feedback.Model.load(KEPT / f"feedback-{version}.model")
    for parser in model.parsers:
        parser.settings = dataclasses.replace(parser.settings, seed_epochs=1, log_epochs=1)
    confirmed = feedback.Example("anything", predicted="( Novel )", confirmed=True)
    examples = feedback.read_examples(feedback_files[0])[:3]
    assert (
        "Novel" in feedback.learn_from_log(model, examples, [confirmed]).model.task_parser.symbols
    )


def test_no_default_or_constant_decides_a_saved_models_parses(tmp_path, monkeypatch, version):
    def edited(value):
        return not value if isinstance(value, bool) else value * 2

    feedback.Model.load(KEPT / f"feedback-{version}.model").save(tmp_path / "model")
    defaults = tuple(map(edited, dataclasses.astuple(feedback.Settings())))
    monkeypatch.setattr(feedback.Settings.__init__, "__defaults__", defaults)
    # These number the parts and columns of the network's input; they are not quantities.
    indices = {"UNKNOWN", "UTTERANCE", "MENTIONS", "FEEDBACK", "PREDICTED", "_VERSION"}
    indices |= {"OUTPUT", "WORD", "SHAPE", "KIND", "PART", "RECURS", "NAME", "AFFIXES", "STEMS"}
    indices |= {"ALIGNMENT", "CURSOR", "WRITTEN", "SUITS", "NOT_COPIED", "STEPS_PER_DEVIATION"}
    changed = []
    reading = "confidence model notation parser tokens vocabulary"
    reading += " networks.paper networks.links networks.cursors"
    for name in reading.split():
        module = sys.modules[f"ccgctx.feedback.{name}"]
        for constant, value in vars(module).items():
            if constant.isupper() and type(value) in (int, float) and constant not in indices:
                monkeypatch.setattr(module, constant, edited(value))
                changed.append(constant)
    assert changed
    assert_parses_as_it_did(KEPT / f"feedback-{version}.model", version)
    assert_parses_as_it_did(tmp_path / "model", version)
