"""The context model: which supertags stand just left and just right of each category."""

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart.counts import Counts
from ccgctx.grammar.category import CONJ
from ccgctx.grammar.combinability import combinability
from ccgctx.grammar.tables import Tables
from ccgctx.settings import Context, Settings

CONCENTRATION = 1_000.0
RELATIVE_CONCENTRATION = 2.0
SIGMA = 1e5


def prior_means(
    tables: Tables, log_pcat: NDArray[np.float64], context: Context
) -> NDArray[np.float64]:
    """Shape (2, categories, categories + 1), not normalised; the last column is the edge."""
    size = len(tables.categories)
    base = np.full(size + 1, 1 / size)
    if context == "combinable-simple":
        base[:-1] = np.exp(log_pcat)  # the edge has no PCAT, and keeps the mean of them
    if context == "uniform":
        return np.broadcast_to(base, (2, size, size + 1))
    combines = combinability(tables.categories)
    return np.where(np.stack([combines.T[:-1], combines[:-1]]), SIGMA * base, base)


class ContextPrior:
    """The published model: a Dirichlet over all known categories, for each category and side."""

    def __init__(self, tables: Tables, log_pcat: NDArray[np.float64], context: Context) -> None:
        means = prior_means(tables, log_pcat, context)
        # Only supertags and the edge are ever observed; the rest is lumped, in the last column.
        leftover = means[:, :, tables.tag_count : -1].sum(axis=2, keepdims=True)
        self._pseudo_counts = CONCENTRATION * np.concatenate(
            [means[:, :, : tables.tag_count], means[:, :, -1:], leftover], axis=2
        )

    def log_weights(
        self, counts: Counts, live: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> NDArray[np.float32]:
        """A posterior draw for the `live` categories or, without `rng`, the posterior mean."""
        shapes = self._pseudo_counts[:, live]
        shapes[:, :, :-1] += counts.contexts[:, live]
        draws = shapes if rng is None else rng.standard_gamma(shapes)
        table = np.zeros(counts.contexts.shape, dtype=np.float32)
        with np.errstate(divide="ignore"):
            table[:, live] = np.log(draws[:, :, :-1] / draws.sum(axis=2, keepdims=True))
        return table


class RelativeContextPrior:
    """The default: how much more often a context occurs than the PCFG already predicts.

    The published factor counts each supertag's frequency again at every node beside it. This one
    is 1 wherever the PCFG is right. Each ratio has a gamma prior, whose mean is that of the
    published prior scaled so that a combinable context has 1.
    """

    def __init__(
        self, tables: Tables, log_pcat: NDArray[np.float64], context: Context, power: float
    ) -> None:
        self._tables, self._power = tables, power
        means = prior_means(tables, log_pcat, context)
        means = np.delete(means, slice(tables.tag_count, -1), axis=2)
        self._pseudo_counts = RELATIVE_CONCENTRATION * means / means.max(axis=2, keepdims=True)
        # Combinability knows only application and composition, but these have rules of their own.
        joins = [category.is_punctuation or category is CONJ for category in tables.categories]
        self._pseudo_counts[:, joins] = RELATIVE_CONCENTRATION
        self._pseudo_counts[:, :, [*joins[: tables.tag_count], False]] = RELATIVE_CONCENTRATION

    def log_weights(
        self, counts: Counts, live: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> NDArray[np.float32]:
        """The posterior mean of each ratio, raised to the power."""
        from ccgctx.learn.predicted_contexts import predicted_contexts  # scipy is slow to import

        expected = predicted_contexts(self._tables, counts)
        ratio = (counts.contexts + self._pseudo_counts) / (expected + RELATIVE_CONCENTRATION)
        return np.asarray(self._power * np.log(np.maximum(ratio, 1e-30)), dtype=np.float32)


def context_prior(
    tables: Tables, log_pcat: NDArray[np.float64], settings: Settings
) -> ContextPrior | RelativeContextPrior | None:
    if settings.context == "none":
        return None
    if settings.context_power is None:
        return ContextPrior(tables, log_pcat, settings.context)
    return RelativeContextPrior(tables, log_pcat, settings.context, settings.context_power)
