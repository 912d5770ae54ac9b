import numpy as np
import pytest
from scipy.special import softmax

from ccgctx._util.sparse import Rows
from ccgctx.words.learned.network import Inputs, Network, Recipe, every_class

UNITS, CLASSES = 32, 19


def test_scores_match_matrix_algebra():
    rng = np.random.default_rng(0)
    shapes = (2, 2 * 7 + 5, UNITS), (2, CLASSES, UNITS), (2, CLASSES)
    network = Network(*(rng.normal(size=shape).astype(np.float32) for shape in shapes))
    table = rng.random((5, 7), dtype=np.float32)
    table[table < 0.4] = 0
    windows = rng.integers(5, size=(30, 2), dtype=np.int32)
    vectors = rng.integers(-127, 128, size=(30, 5), dtype=np.int8)
    hidden = (np.hstack([table[windows].reshape(30, -1), vectors / 128]) @ network.first).clip(0)
    expected = hidden @ network.second.transpose(0, 2, 1) + network.bias[:, None]
    inputs = Inputs(Rows.of_dense(table, table > 0), windows, vectors)
    assert np.array(list(network.all_scores(inputs))) == pytest.approx(expected, abs=1e-3)
    asked = rng.random((30, CLASSES)) < 0.5
    scores = network.scores(inputs, Rows.of_dense(asked.astype(np.float32), asked))
    assert scores == pytest.approx(expected.mean(axis=0)[asked], abs=1e-3)


def fitted(windows, targets, exposure, vectors=None):
    if vectors is None:
        vectors = np.empty((len(windows), 0), dtype=np.int8)
    inputs = Inputs(Rows.of_columns(np.arange(2)), windows, vectors)

    def teach(layers, _, rng):
        order = rng.integers(len(windows), size=20_000)
        examples = np.column_stack([order, np.zeros_like(order), order])
        exposures = np.full(len(windows), exposure, np.float32)
        layers.learn_classes(examples, every_class(CLASSES), targets, exposures)

    recipe, rng = Recipe(2, UNITS, 0.1, 0, 0.1), np.random.default_rng(0)
    network = Network.trained(inputs, 2, np.zeros(CLASSES), recipe, teach, rng, map)
    return softmax(np.mean(list(network.all_scores(inputs)), axis=0), axis=1)


def test_it_learns_what_no_linear_model_can():
    windows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], dtype=np.int32)
    classes = np.array([3, 17, 17, 3])
    assert fitted(windows, Rows.of_columns(classes), 0)[np.arange(4), classes].min() > 0.95


def test_it_learns_from_vectors_alone():
    vectors, classes = np.array([[100, -50], [-80, 90]], dtype=np.int8), np.array([5, 11])
    probabilities = fitted(np.zeros((2, 1), np.int32), Rows.of_columns(classes), 0, vectors)
    assert probabilities[np.arange(2), classes].min() > 0.95


def test_it_recovers_probabilities_from_which_classes_turned_up():
    truth, draws = np.array([0.7, 0.2, 0.07, 0.03]), 6
    present = np.random.default_rng(1).poisson(draws * truth, (3_000, 4)) > 0
    present = present[present.any(axis=1)]
    targets = Rows.of_dense(present.astype(np.float32), present)
    windows = np.zeros((len(present), 1), dtype=np.int32)
    assert fitted(windows, targets, draws)[0, :4] == pytest.approx(truth, abs=0.03)
    assert fitted(windows, targets, 0)[0, 0] < 0.6  # taken as counts, the entries mislead
