"""The simulator, and the division of rows for the experiment."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from ccgctx import feedback
from ccgctx._util.errors import InputError
from ccgctx.feedback import Design, Example, tokenize
from ccgctx.feedback.experiment.tagger import Frame


@pytest.fixture(scope="module")
def rows(feedback_files):
    return feedback.read_examples(feedback_files[0]) + feedback.read_examples(feedback_files[2])


@pytest.fixture(scope="module")
def simulated(rows):
    return feedback.simulate_feedback(rows[:120], rows[120:] * 15)[1]


@pytest.fixture
def experiment():
    pytest.importorskip("torch")
    return pytest.importorskip("ccgctx.feedback.experiment.runs")


def test_simulated_feedback_has_the_papers_noise(simulated):
    def share(right, confirmed):
        return np.mean(
            [(r.predicted == r.parse, r.confirmed) == (right, confirmed) for r, _ in simulated]
        )

    assert share(right=True, confirmed=False) == pytest.approx(0.04, abs=0.01)
    assert share(right=False, confirmed=True) == pytest.approx(0.01, abs=0.005)
    assert share(right=False, confirmed=False) == pytest.approx(0.9, abs=0.02)
    assert all((count == 0) == row.confirmed and count <= 3 for row, count in simulated)


def test_simulated_feedback_leaves_right_slots_unsaid(simulated):
    checked = 0
    for row, _ in simulated:
        gold, shown = (set(Frame.of(parse).slots) for parse in (row.parse, row.predicted))
        disputed = {word for slot in gold ^ shown for word in slot.value}
        for slot in gold & shown if gold != shown else ():
            if slot.value[0].istitle() and slot.value[0] not in disputed:
                assert slot.value[0] not in tokenize(row.feedback)
                checked += 1
    assert checked > 100


def test_simulated_feedback_never_dictates_a_whole_form():
    seed = [Example(f"play {n}", parse=f"( Play ( song {n} ) )") for n in "abcde"]
    unlike = [Example("hot in Oslo", parse="( Forecast ( heat hot ) ( city Oslo ) )")] * 100
    for row, _ in feedback.simulate_feedback(seed, unlike)[1]:
        assert not {"forecast", "hot", "Oslo"} <= set(tokenize(row.feedback))


def test_the_simulator_refuses_other_shapes_of_form():
    with pytest.raises(InputError, match="SELECT a"):
        feedback.simulate_feedback([Example("u", parse="SELECT a")] * 5, [])


@pytest.mark.parametrize("key", ["parse", "utterance"])
def test_parts_share_no_group_and_the_test_rows_are_fixed(experiment, rows, key):
    if key == "utterance":
        rows = [Example(row.utterance, row.mentions, row.parse) for row in rows]
    design = Design(20, (10, 60), 50, 30)
    first, second = (experiment.split_rows(rows * 2, design, seed) for seed in (0, 1))
    tuning = experiment.split_rows(rows * 2, replace(design, development=True), 0)
    parts = [first.examples, first.log, first.held_out, tuning.held_out]
    assert list(map(len, parts)) == [20, 60, 50, 30]
    for one, other in itertools.combinations(parts, 2):
        assert not {getattr(row, key) for row in one} & {getattr(row, key) for row in other}
    assert [row.parse for row in first.held_out] == [row.parse for row in second.held_out]
    assert [row.parse for row in first.examples] != [row.parse for row in second.examples]


def test_too_few_rows_are_refused(experiment, rows):
    with pytest.raises(InputError, match="needs 3,985 rows"):
        experiment.split_rows(rows, Design(), 0)


def test_shuffling_moves_only_the_feedback(experiment, rows):
    shuffled = experiment.shuffle_feedback(rows, np.random.default_rng(0))
    assert sorted(row.feedback for row in shuffled) == sorted(row.feedback for row in rows)
    assert all(replace(a, feedback=b.feedback) == b for a, b in zip(shuffled, rows, strict=True))
    assert np.mean([a == b for a, b in zip(shuffled, rows, strict=True) if not a.confirmed]) < 0.05
