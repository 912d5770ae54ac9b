"""Learning the context factor: which supertags stand just left and just right of each category."""

import numpy as np
from numpy.typing import NDArray

from ccgctx._util._gamma import draw_gammas
from ccgctx._util.sparse import Rows, offsets
from ccgctx.chart.contexts import ContextFactor, as_bits, table_shape
from ccgctx.chart.counts import Counts
from ccgctx.grammar.category import CONJ
from ccgctx.grammar.combinability import combinability
from ccgctx.grammar.tables import Tables
from ccgctx.settings import Context, Settings

CONCENTRATION = 1_000.0
RELATIVE_CONCENTRATION = 2.0
SIGMA = 1e5
"""How much likelier the prior takes a context to be if the two categories can combine."""


def prior_parts(
    tables: Tables, log_pcat: NDArray[np.float64], context: Context
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """A mean for each neighbour, and the contexts in which it is multiplied by `SIGMA`.

    The columns are all the categories, not only the supertags, and then the edge.
    """
    size = len(tables.categories)
    base = np.full(size + 1, 1 / size)
    if context == "combinable-simple":
        base[:-1] = np.exp(log_pcat)  # the edge has no PCAT, and keeps the mean of them
    if context == "uniform":
        return base, np.zeros((2 * size, size + 1), dtype=np.bool_)
    combines = combinability(tables.categories)
    return base, np.concatenate([combines.T[:-1], combines[:-1]])


class PublishedContexts:
    """The paper's: a Dirichlet over all known categories, for each category and side."""

    def __init__(self, tables: Tables, log_pcat: NDArray[np.float64], settings: Settings) -> None:
        base, combines = prior_parts(tables, log_pcat, settings.context)
        unseen = slice(tables.tag_count, -1)
        # Only supertags and the edge are ever observed; the other outcomes are lumped into one.
        bonus = np.einsum("rc,c->r", combines[:, unseen], base[unseen])
        self._leftover = CONCENTRATION * (base[unseen].sum() + (SIGMA - 1) * bonus)
        self._base = np.float32(CONCENTRATION) * np.delete(base, unseen).astype(np.float32)
        self._combines = np.delete(combines, unseen, axis=1)
        self._bits, self._power = as_bits(self._combines), settings.context_power

    def factor(
        self, counts: Counts, live: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> ContextFactor:
        """A posterior draw for the `live` categories or, without `rng`, the posterior mean."""
        is_live, width = np.tile(live, 2), len(self._base)
        rows = np.flatnonzero(is_live)
        draws, seen = np.empty((len(rows), width + 1), np.float32), counts.contexts.take(rows)
        np.multiply(self._combines[rows], (SIGMA - 1) * self._base, out=draws[:, :-1])
        draws[:, :-1] += self._base
        draws[:, -1] = self._leftover[rows]
        draws[seen.row, seen.column] += seen.value
        if rng is not None:
            draw_gammas(int(rng.integers(2**63)), draws.ravel())
        with np.errstate(divide="ignore"):
            table = np.log(draws[:, :-1])
            table -= np.log(draws.sum(axis=1, keepdims=True))
        table *= self._power
        del draws  # with thousands of categories, each of these takes hundreds of megabytes
        columns = np.tile(np.arange(width, dtype=np.int32), len(rows))
        learned = Rows(offsets(is_live * width), columns, table.ravel())
        return ContextFactor(learned, self._bits, np.zeros((2, width), dtype=np.float32))


class RelativeContexts:
    """The default: how much more often a context occurs than the PCFG already predicts.

    The published factor counts each supertag's frequency again at every node beside it. This one
    is 1 wherever the PCFG is right. Each ratio has a gamma prior, whose mean is that of the
    published prior scaled so that a combinable context has 1.
    """

    def __init__(self, tables: Tables, log_pcat: NDArray[np.float64], settings: Settings) -> None:
        from ccgctx.learn.predicted_contexts import predicted_contexts  # scipy is slow to import

        self._predicted = predicted_contexts
        self._tables, self._power = tables, settings.context_power
        base, combines = prior_parts(tables, log_pcat, settings.context)
        observable = np.r_[: tables.tag_count, len(tables.categories)]
        base, combines = base[observable] / base[observable].max(), combines[:, observable]
        combines[~combines.any(axis=1)] = True
        # Combinability knows only application and composition, but these have rules of their own.
        joins = np.array([each.is_punctuation or each is CONJ for each in tables.categories])
        joining_tags = np.flatnonzero(joins[: tables.tag_count])
        combines[np.tile(joins, 2)] = combines[:, joining_tags] = True
        base[joining_tags] = 1
        self._combines, self._bits = combines, as_bits(combines)
        self._means = np.array([base / SIGMA, base])

    def factor(
        self, counts: Counts, live: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> ContextFactor:
        """The posterior mean of each ratio, raised to the power."""
        used, expected = self._predicted(self._tables, counts)
        height, width = table_shape(self._tables)
        observed = counts.contexts.take(used).dense(width)
        # Elsewhere the counts would move the prior by under a hundredth.
        informed = (observed > 0) | (expected > RELATIVE_CONCENTRATION / 100)
        rows, columns = np.nonzero(informed)
        means = self._means[self._combines[used[rows], columns].astype(np.intp), columns]
        ratios = observed[informed] + RELATIVE_CONCENTRATION * means
        ratios /= expected[informed] + RELATIVE_CONCENTRATION
        learned = Rows.tally(used[rows], columns, self._log_weights(ratios), height)
        return ContextFactor(learned, self._bits, self._log_weights(self._means))

    def _log_weights(self, ratios: NDArray[np.floating]) -> NDArray[np.float32]:
        return np.asarray(self._power * np.log(np.maximum(ratios, 1e-30)), dtype=np.float32)
