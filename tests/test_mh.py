import numpy as np
import pytest
from scipy.stats import chisquare

from ccgctx import mh


def test_a_poor_proposal_still_gives_the_target():
    rng = np.random.default_rng(0)
    target, proposal = np.array([0.5, 0.3, 0.15, 0.05]), np.array([0.1, 0.1, 0.2, 0.6])
    log_weights = np.log(target / proposal)
    proposed = rng.choice(4, size=(20_000, 60), p=proposal)
    chains = mh.run_chains(np.full(20_000, log_weights[3]), log_weights[proposed], rng)
    assert (chains.final != mh.START).all()
    histogram = np.bincount(proposed[np.arange(20_000), chains.final])
    assert chisquare(histogram, 20_000 * target).pvalue > 1e-3


def test_the_acceptance_rate_is_the_ratio_of_weights():
    proposed = np.full((40_000, 1), np.log(0.3) - 5)
    chains = mh.run_chains(np.full(40_000, -5.0), proposed, np.random.default_rng(0))
    assert chains.acceptance_rate == pytest.approx(0.3, abs=0.01)


def test_zero_and_nan_weights_are_rejected_even_from_a_start_of_zero():
    proposed = [[-np.inf, np.nan, -1e9], [-np.inf, np.nan, np.nan]]
    chains = mh.run_chains([-np.inf, -np.inf], proposed, np.random.default_rng(0))
    assert chains.accepted.tolist() == [[False, False, True], [False, False, False]]
    assert chains.final.tolist() == [2, mh.START]


def test_best_considers_only_accepted_proposals():
    accepted = np.array([[True, False, True], [False, False, False]])
    chains = mh.Chains(accepted, np.array([2, mh.START]))
    assert chains.best([[2.0, 9.0, 1.0], [1.0, 2.0, 3.0]]).tolist() == [0, mh.START]
