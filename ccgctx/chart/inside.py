"""The Python side of the chart: arrays for the kernels, and trees back from them."""

from __future__ import annotations

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._inside import Chart, Sentences
from ccgctx._util.sparse import offsets
from ccgctx.chart import _descend
from ccgctx.chart.batch import Batch
from ccgctx.chart.trees import NODE, Trees
from ccgctx.chart.weights import Weights
from ccgctx.grammar._weighted import RULE, Grammar
from ccgctx.grammar.tables import Tables

_per_thread = threading.local()


def thread_chart() -> Chart:
    """Each thread keeps one chart, since fresh memory is slow to touch."""
    if not hasattr(_per_thread, "chart"):
        _per_thread.chart = Chart()
    chart: Chart = _per_thread.chart
    return chart


class Beam(NamedTuple):
    """Prunes a span's categories whose inside weight times merit is `width` times the best's."""

    merit: NDArray[np.float32]
    width: float


def merits(tables: Tables, production_counts: NDArray[np.float64]) -> NDArray[np.float32]:
    """For a `Beam`: a category's frequency stands in for its outside weight."""
    frequency = np.bincount(tables.parent, production_counts, len(tables.categories)) + 0.3
    return np.asarray(frequency / frequency.max(), dtype=np.float32)


class ChartGrammar:
    """A weighted grammar, ready for sampling or for Viterbi on any thread."""

    def __init__(
        self,
        tables: Tables,
        weights: Weights,
        *,
        viterbi: bool = False,
        beam: Beam | None = None,
        two_words: NDArray[np.bool_] | None = None,
    ) -> None:
        """`two_words` marks the productions that may span no more than that."""
        self.tables, self.viterbi = tables, viterbi
        live = np.flatnonzero(weights.productions[: tables.first_terminal] > -np.inf)
        binary, unary = live[tables.arity[live] == 2], live[tables.arity[live] == 1]
        # With each parent's heaviest rules first, sampling seldom looks at the others.
        binary = binary[np.lexsort((-weights.productions[binary], tables.parent[binary]))]
        terminal = np.full(len(tables.categories), -np.inf)
        terminal[: tables.tag_count] = weights.productions[tables.first_terminal :]
        from_log = np.asarray if viterbi else np.exp

        def rules(productions: NDArray[np.intp]) -> NDArray[np.void]:
            table = np.empty(len(productions), dtype=RULE)
            table["parent"], table["left"], table["right"] = tables.productions[productions].T
            table["production"] = productions
            table["two_words"] = False if two_words is None else two_words[productions]
            table["weight"] = from_log(weights.productions[productions])
            return table

        self._kernel = Grammar(
            rules(binary),
            rules(unary),
            tables.head_side,
            from_log(terminal).astype(np.float32),
            from_log(weights.root),
            np.ones(len(terminal), np.float32) if beam is None else beam.merit,
            0 if beam is None else beam.width,
            tables.first_terminal,
            viterbi,
        )

    def descent(self, batch: Batch, chosen: NDArray[np.intp] | None = None) -> _descend.Descent:
        """Bind this thread's chart to some sentences, until it is next bound."""
        rows, token_row = batch.words
        with np.errstate(divide="ignore"):
            weights = np.log(rows.value) if self.viterbi else rows.value
        sentences = Sentences(
            np.arange(len(batch)) if chosen is None else chosen,
            batch.text.token_start,
            token_row,
            rows.start,
            rows.column,
            weights,
            *batch.brackets,
        )
        return _descend.Descent(thread_chart(), self._kernel, sentences)

    def draw(
        self,
        batch: Batch,
        seeds: NDArray[np.uint64] | None = None,
        samples: int = 1,
        chosen: NDArray[np.intp] | None = None,
        spread: bool = False,
    ) -> tuple[Trees, NDArray[np.float64]]:
        """Sampled trees and each sentence's log total weight; or Viterbi trees and their own.

        Only the `chosen` sentences, if given in rising order, get trees. A sentence's samples are
        independent unless `spread`: each is then as likely as before, but together they take each
        constituent's edges in nearly their true shares, so that half as many will do.
        """
        if seeds is None:
            seeds = np.zeros(len(batch), dtype=np.uint64)
        # n words make 2n - 1 spans, each with a chain of unary nodes at most.
        most_nodes = 2 * batch.text.token_start[-1] * (1 + self.tables.longest_unary_chain)
        nodes = np.empty(samples * most_nodes, dtype=NODE)
        sizes = np.zeros((len(batch), samples), dtype=np.int64)
        log_totals = self.descent(batch, chosen).draw(seeds, nodes, sizes, spread)
        start = offsets(sizes.ravel())
        return Trees(self.tables, nodes[: start[-1]], start, samples), log_totals
