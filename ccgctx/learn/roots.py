"""The distribution over root categories."""

import numpy as np
from numpy.typing import NDArray

from ccgctx.grammar.roots import RootKind, root_kind
from ccgctx.grammar.tables import Tables
from ccgctx.learn.dirichlet import Dirichlets

CONCENTRATION = 1.0
KIND_SHARES = {
    RootKind.SENTENCE: 0.7,
    RootKind.NOUN_PHRASE: 0.15,
    RootKind.SUBJECTLESS: 0.15,
    RootKind.OTHER_PHRASE: 3e-3,
    RootKind.MODIFIER: 1e-3,
    RootKind.INCOMPLETE: 1e-6,
    RootKind.TYPE_RAISED: 0.0,
}
KIND_SHARES_WORTH = 20.0
"""In gold trees, which alone can move the shares."""


class PublishedRoots:
    """The paper's: one Dirichlet over all categories."""

    def __init__(self, log_pcat: NDArray[np.float64]) -> None:
        group = np.zeros(len(log_pcat), dtype=np.intp)
        self._prior = Dirichlets.of(group, log_pcat, np.array([CONCENTRATION]))

    def log_weights(
        self, counts: NDArray[np.float64], rng: np.random.Generator | None
    ) -> NDArray[np.float64]:
        """A posterior draw or, without `rng`, the posterior mean."""
        return self._prior.log_mean(counts) if rng is None else self._prior.log_draw(counts, rng)


class CompleteRoots:
    """Each kind of root has a fixed share, and the sampled trees divide it among its categories.

    Left free, training settles on whichever root makes the PCFG likeliest: a raised noun phrase, a
    sentence that lacks its object, or a sentence whatever the words.
    """

    def __init__(
        self, tables: Tables, log_pcat: NDArray[np.float64], gold_roots: NDArray[np.float64]
    ) -> None:
        kinds = list(KIND_SHARES)
        self._kind = np.array([kinds.index(root_kind(each)) for each in tables.categories])
        log_totals = np.full(len(kinds), -np.inf)
        np.logaddexp.at(log_totals, self._kind, log_pcat)
        concentrations = np.full(len(kinds), CONCENTRATION)
        self._within = Dirichlets.of(self._kind, log_pcat - log_totals[self._kind], concentrations)
        shares = KIND_SHARES_WORTH * np.array([*KIND_SHARES.values()])
        shares += np.bincount(self._kind, gold_roots, len(kinds))
        with np.errstate(divide="ignore"):
            self._log_shares = np.log(shares / shares.sum())
        unary = tables.productions[tables.arity == 1, :2]
        self._disguises = [pair for pair in unary.tolist() if tables.categories[pair[0]].depth]

    def log_weights(
        self, counts: NDArray[np.float64], rng: np.random.Generator | None
    ) -> NDArray[np.float64]:
        """Always the posterior mean, since a draw would shut out each root that no tree has yet."""
        weights: NDArray[np.float64] = self._log_shares[self._kind] + self._within.log_mean(counts)
        # A phrase is never a worse root than the modifier that a unary rule makes of it.
        for parent, child in reversed(self._disguises):
            if weights[child] > -np.inf:
                weights[child] = max(weights[child], weights[parent])
        return weights
