"""Metropolis-Hastings: the one place where a proposal is accepted or rejected.

The target is the proposal distribution times a weight, so the acceptance ratio is a ratio of
weights. Callers keep their own states; this module sees only log weights, for a batch of
independent chains.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

START = -1
"""Stands for a chain's starting state where the index of a proposal is expected."""


@dataclass(frozen=True)
class Chains:
    """Where a batch of chains went."""

    accepted: NDArray[np.bool_]
    """Shape (chains, steps): whether each proposal was accepted."""
    final: NDArray[np.intp]
    """Shape (chains,): the proposal at which each chain ended, or `START`."""

    @property
    def acceptance_rate(self) -> float:
        return float(self.accepted.mean()) if self.accepted.size else 0.0

    @property
    def states(self) -> NDArray[np.intp]:
        """Shape (chains, steps): the proposal at which each chain stood after each step."""
        steps = np.where(self.accepted, np.arange(self.accepted.shape[1]), START)
        return np.maximum.accumulate(steps, axis=1)

    def best(self, scores: ArrayLike) -> NDArray[np.intp]:
        """Each chain's accepted proposal with the highest score, or `START` if it took none."""
        best = np.where(self.accepted, scores, -np.inf).argmax(axis=1)
        return np.where(self.accepted.any(axis=1), best, START)


def run_chains(
    start_log_weights: ArrayLike, proposal_log_weights: ArrayLike, rng: np.random.Generator
) -> Chains:
    """Offer each chain its proposals in turn.

    `start_log_weights` has shape (chains,) and `proposal_log_weights` (chains, steps). Each
    proposal must be independent of the state that it would replace, or come from it by a move that
    is reversible under the proposal distribution. A proposal of weight zero or NaN is rejected; a
    chain that starts at weight zero takes any other.
    """
    current = np.array(start_log_weights, dtype=np.float64)
    proposals = np.asarray(proposal_log_weights, dtype=np.float64)
    # u < w'/w  is  log w' - log u > log w,  which stays defined when a weight is zero.
    bids = proposals + rng.standard_exponential(proposals.shape)
    accepted = np.empty(proposals.shape, dtype=np.bool_)
    final = np.full(len(current), START, dtype=np.intp)
    for step in range(proposals.shape[1]):
        accepted[:, step] = accept = bids[:, step] > current
        np.copyto(current, proposals[:, step], where=accept)
        np.copyto(final, step, where=accept)
    return Chains(accepted, final)
