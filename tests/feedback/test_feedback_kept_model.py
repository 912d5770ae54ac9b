"""A model and a log that 0.1.0 wrote, with what 0.1.0 made of them."""

import dataclasses
import json
import sys
from pathlib import Path

import pytest

from ccgctx import feedback

KEPT = Path(__file__).parents[1] / "models"
pytestmark = pytest.mark.usefixtures("one_torch_thread")


def assert_parses_as_it_did(path):
    model, log = feedback.Model.load(path), feedback.read_log(KEPT / "feedback-1.log.jsonl")
    lines = (KEPT / "feedback-1.parses.jsonl").read_text("utf-8").splitlines()
    parses, revised, scores = zip(*(json.loads(line).values() for line in lines), strict=True)
    assert (model.parse(log), model.revise(log)) == (list(parses), list(revised))
    found = model.feedback_parser.score(log, list(map(feedback.tokenize, revised)))
    assert found.tolist() == pytest.approx(scores, abs=1e-3)


def test_a_format_1_model_parses_as_it_did_and_can_be_saved_again(tmp_path):
    assert_parses_as_it_did(KEPT / "feedback-1.model")
    feedback.Model.load(KEPT / "feedback-1.model").save(tmp_path / "model")
    assert_parses_as_it_did(tmp_path / "model")


def test_no_default_or_constant_decides_a_saved_models_parses(tmp_path, monkeypatch):
    def edited(value):
        return not value if isinstance(value, bool) else value * 2

    feedback.Model.load(KEPT / "feedback-1.model").save(tmp_path / "model")
    defaults = tuple(map(edited, dataclasses.astuple(feedback.Settings())))
    monkeypatch.setattr(feedback.Settings.__init__, "__defaults__", defaults)
    # These number the parts and columns of the network's input; they are not quantities.
    indices = {"UNKNOWN", "UTTERANCE", "MENTIONS", "FEEDBACK", "PREDICTED", "_VERSION"}
    indices |= {"OUTPUT", "WORD", "SHAPE", "KIND", "PART", "RECURS", "NAME"}
    changed = []
    for name in ("links", "model", "network", "parser", "tokens", "vocabulary"):
        module = sys.modules[f"ccgctx.feedback.{name}"]
        for constant, value in vars(module).items():
            if constant.isupper() and type(value) in (int, float) and constant not in indices:
                monkeypatch.setattr(module, constant, edited(value))
                changed.append(constant)
    assert changed
    assert_parses_as_it_did(KEPT / "feedback-1.model")
    assert_parses_as_it_did(tmp_path / "model")
