import numpy as np
import pytest
from scipy.special import softmax

from ccgctx._util.sparse import Rows
from ccgctx.words.learned.network import Examples, Network, Schedule

UNITS, CLASSES = 32, 19


def test_logits_match_matrix_algebra():
    rng = np.random.default_rng(0)
    network = Network.random(2, 7, UNITS, rng.dirichlet([1] * CLASSES), rng)
    table = rng.random((5, 7), dtype=np.float32) * 20
    table[table < 8] = 0
    windows = rng.integers(5, size=(30, 2), dtype=np.int32)
    hidden = np.einsum("epf,mpfu->meu", table[windows], network.first[..., :UNITS]).clip(0)
    expected = (hidden @ network.second[:, :UNITS] + network.second[:, None, UNITS]).mean(axis=0)
    logits = network.logits(Rows.of_dense(table, table > 0), windows)
    assert logits == pytest.approx(expected, abs=1e-4)


def fitted(windows, targets, exposure):
    rng = np.random.default_rng(0)
    features = Rows.of_columns(np.arange(2))
    network = Network.random(windows.shape[1], 2, UNITS, np.full(CLASSES, 1 / CLASSES), rng)
    examples = Examples(features, windows, targets, np.full(len(windows), exposure, np.float32))
    trained = network.trained(
        examples, np.arange(len(windows)), 20_000, Schedule(0.1, 0, 0.1), rng, map
    )
    return softmax(trained.logits(features, windows), axis=1)


def test_it_learns_what_no_linear_model_can():
    windows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], dtype=np.int32)
    classes = np.array([3, 17, 17, 3])
    assert fitted(windows, Rows.of_columns(classes), 0)[np.arange(4), classes].min() > 0.95


def test_it_recovers_probabilities_from_which_classes_turned_up():
    truth, draws = np.array([0.7, 0.2, 0.07, 0.03]), 6
    present = np.random.default_rng(1).poisson(draws * truth, (3_000, 4)) > 0
    present = present[present.any(axis=1)]
    targets = Rows.of_dense(present.astype(np.float32), present)
    windows = np.zeros((len(present), 1), dtype=np.int32)
    assert fitted(windows, targets, draws)[0, :4] == pytest.approx(truth, abs=0.03)
    assert fitted(windows, targets, 0)[0, 0] < 0.6  # taken as counts, the entries mislead
