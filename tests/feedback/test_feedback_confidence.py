"""The confidence, with parses whose true chance of being right is known."""

import numpy as np
import pytest
from scipy.special import expit

from ccgctx.feedback import Example, Scored, tokenize
from ccgctx.feedback.confidence import Confidence
from ccgctx.feedback.notation import Notation
from ccgctx.feedback.vocabulary import Reading


def test_an_overconfident_parser_is_brought_to_its_true_accuracy():
    rng = np.random.default_rng(0)
    odds = rng.normal(3, 3, 5_000)
    parses = [Scored(("a",), np.log(expit(some))) for some in odds]
    gold = [
        ("a",) if right else ("b",) for right in rng.random(len(odds)) < expit(0.4 * odds - 0.5)
    ]
    confidence = Confidence().calibrated(parses, gold)
    for some in (-2, 1, 6):
        found = confidence.of(Notation(), (), Scored(("a",), np.log(expit(some))))
        assert found == pytest.approx(expit(0.4 * some - 0.5), abs=0.03)


def test_a_new_value_is_familiar_and_a_new_wording_is_not():
    def pair(wording, value):
        return Reading.of(Example(wording.format(value))).request, tokenize(f"( Play {value} )")

    pairs = [pair(w, v) for w in ("play {}", "put on {} please") for v in "ABCDEFGH"]
    notation = Notation.of(pairs)
    confidence = Confidence().familiar_with(notation, pairs)

    def chance(wording):
        request, form = pair(wording, "Some Long New Name")
        return confidence.of(notation, request, Scored(form, -0.01))

    assert chance("Play {}!") > 0.9
    assert chance("who is the president of {}") < 0.1


def test_a_familiar_wording_without_its_key_word_is_doubted():
    def pair(request, form):
        return Reading.of(Example(request)).request, tokenize(form)

    wordings = "turn off the {} lights", "turn off the light in the {}"
    pairs = [pair(w.format(v), f"( Dark {v} )") for w in wordings for v in "ABCDEFGH"]
    notation = Notation.of(pairs)
    confidence = Confidence().familiar_with(notation, pairs)
    familiar, foreign = (
        confidence.of(notation, *pair(request, "")[:1], Scored(tokenize("( Dark TV )"), -0.01))
        for request in ("turn off the TV light", "turn off the TV")
    )
    assert familiar > 0.5 > foreign
