"""The network against enumeration of every form that it can write."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

torch = pytest.importorskip("torch")

from ccgctx.feedback import PRESETS, Example, Mention  # noqa: E402
from ccgctx.feedback.notation import Notation  # noqa: E402
from ccgctx.feedback.parser import NeuralParser  # noqa: E402
from ccgctx.feedback.tokens import is_balanced  # noqa: E402
from ccgctx.feedback.vocabulary import Vocabulary  # noqa: E402

LIMIT = 3
NETWORKS = PRESETS | {"format 1": replace(PRESETS["default"], cursors=False)}
# "f" can be generated or copied, and "x" copied from several places.
ROW = Example("x f x", (Mention("person", "m"),), predicted="( x )", feedback="y x")
LONGER = Example("a much longer one ( of another shape )", feedback="and its own longer feedback")
TOKENS = ["(", ")", "f", "x", "m", "y"]
FORMS = [form for n in range(LIMIT + 2) for form in itertools.product(TOKENS, repeat=n)]


@pytest.fixture(params=itertools.product(NETWORKS, [False, True]), ids=str)
def parser(request):
    preset, reads_feedback = request.param
    settings = replace(NETWORKS[preset], embedding_size=8, hidden_size=8, max_form_tokens=LIMIT)
    torch.manual_seed(0)
    blank = NeuralParser(Vocabulary(), settings, Notation(), reads_feedback=reads_feedback)
    return blank.extended([Example("z", parse="( f )")], Notation())


def distribution(parser):
    scores = parser.score([ROW] * len(FORMS), FORMS)
    return {form: p for form, p in zip(FORMS, np.exp(scores), strict=True) if p > 0}


def test_scores_sum_to_one_over_balanced_forms_within_the_limit(parser):
    exact = distribution(parser)
    assert sum(exact.values()) == pytest.approx(1, abs=1e-5)
    assert all(is_balanced(form) and 0 < len(form) <= LIMIT for form in exact)
    assert ("(", "m", ")") in exact
    assert (("y",) in exact) == parser.reads_feedback


def test_sample_frequencies_match_the_scores(parser):
    exact, count = distribution(parser), 30_000
    _, samples = parser.sample([LONGER, ROW], count, np.random.default_rng(0))
    seen = Counter(sample.form for sample in samples)
    common = [form for form in exact if exact[form] * count >= 10]
    observed = [seen[form] for form in common]
    expected = [exact[form] * count for form in common]
    # The rare forms share one bin, which also takes the commonest so that it is never empty.
    top = int(np.argmax(expected))
    observed[top] += count - sum(observed)
    expected[top] += count - sum(expected)
    assert chisquare(observed, expected).pvalue > 0.001
    for form, score in set(samples):
        assert score == pytest.approx(np.log(exact[form]), abs=1e-3)


def test_successive_draws_are_independent(parser):
    [samples] = parser.sample([ROW], 4_000, np.random.default_rng(0))
    repeats = np.mean([a.form == b.form for a, b in itertools.pairwise(samples)])
    assert repeats == pytest.approx(sum(p * p for p in distribution(parser).values()), abs=0.03)


def test_a_wide_beam_finds_the_best_forms(parser):
    exact = distribution(parser)
    _, found = parser.search([LONGER, ROW], count=5, width=200)
    assert [scored.form for scored in found] == sorted(exact, key=exact.get, reverse=True)[:5]


def test_search_finds_the_best_forms_that_are_well_formed_and_not_barred(parser):
    parser.notation = Notation.of([(("x",), ("(", "f", ")")), (("x",), ("f", "x"))] * 3)
    exact = distribution(parser)
    ranked = [
        f for f in sorted(exact, key=exact.get, reverse=True) if parser.is_well_formed(ROW, f)
    ]
    assert 4 < len(ranked) < len(exact) / 2
    _, found = parser.search([LONGER, ROW], count=3, width=200, barred=[(), ranked[:2]])
    assert [scored.form for scored in found] == ranked[2:5]


def test_scores_do_not_depend_on_the_batch(parser):
    form = ("m", "y", "x") if parser.reads_feedback else ("m", "x")
    together = parser.score([LONGER, ROW], [("longer",), form])
    assert together[1] == pytest.approx(parser.score([ROW], [form])[0], abs=1e-4)


def test_an_untrained_parser_closes_brackets_and_strings():
    settings = replace(PRESETS["default"], embedding_size=8, hidden_size=8, max_form_tokens=12)
    row = Example("a ) ] 'b' {", parse='f ( [ "c  (" ] )')
    torch.manual_seed(0)
    parser = NeuralParser(Vocabulary(), settings, Notation()).extended([row], Notation())
    [samples] = parser.sample([row], 500, np.random.default_rng(0))
    assert all(is_balanced(form) and len(form) <= 12 for form, _ in samples)
    assert {"(", "[", '"…'} <= {token for form, _ in samples for token in form}
