"""The Python side of the chart: arrays for the kernels, and trees back from them."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import _inside
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx._util.sparse import offsets
from ccgctx.chart import _descend
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights, WordWeights
from ccgctx.grammar.tables import Tables

Span = tuple[int, int]

_per_thread = threading.local()


def thread_chart() -> _inside.Chart:
    """Each thread keeps one chart, since fresh memory is slow to touch."""
    if not hasattr(_per_thread, "chart"):
        _per_thread.chart = _inside.Chart()
    chart: _inside.Chart = _per_thread.chart
    return chart


class Brackets(NamedTuple):
    """The spans of each sentence that no constituent may cross."""

    start: NDArray[np.int64]
    spans: NDArray[np.int32]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[Span]]) -> Brackets:
        spans = np.array([span for spans in sentences for span in spans], dtype=np.int32)
        return cls(offsets([len(spans) for spans in sentences]), spans.reshape(-1, 2))


class Beam(NamedTuple):
    """Prunes a span's categories whose inside weight times merit is `width` times the best's."""

    merit: NDArray[np.float32]
    width: float

    @classmethod
    def of(cls, tables: Tables, production_counts: NDArray[np.float64], width: float) -> Beam:
        """A category's frequency stands in for its outside weight."""
        frequency = np.bincount(tables.parent, production_counts, len(tables.categories)) + 0.3
        return cls((frequency / frequency.max()).astype(np.float32), width)


class ChartGrammar:
    """A weighted grammar, ready for sampling or for Viterbi on any thread."""

    def __init__(
        self,
        tables: Tables,
        weights: Weights,
        *,
        viterbi: bool = False,
        beam: Beam | None = None,
        longest: NDArray[np.int32] | None = None,
    ) -> None:
        """`longest` limits the number of words that each production may span."""
        self.tables, self.viterbi = tables, viterbi
        live = np.flatnonzero(weights.productions[: tables.first_terminal] > -np.inf)
        binary, unary = live[tables.arity[live] == 2], live[tables.arity[live] == 1]
        # With each parent's heaviest rules first, sampling seldom looks at the others.
        binary = binary[np.lexsort((-weights.productions[binary], tables.parent[binary]))]
        terminal = np.full(len(tables.categories), -np.inf)
        terminal[: tables.tag_count] = weights.productions[tables.first_terminal :]
        from_log = np.asarray if viterbi else np.exp

        def rules(productions: NDArray[np.intp]) -> NDArray[np.void]:
            table = np.empty(len(productions), dtype=_inside.RULE)
            table["parent"], table["left"], table["right"] = tables.productions[productions].T
            table["production"] = productions
            table["longest"] = MAX_SENTENCE_TOKENS if longest is None else longest[productions]
            table["weight"] = from_log(weights.productions[productions])
            return table

        self._kernel = _inside.Grammar(
            rules(binary),
            rules(unary),
            from_log(terminal).astype(np.float32),
            from_log(weights.root),
            np.ones(len(terminal), np.float32) if beam is None else beam.merit,
            0 if beam is None else beam.width,
            tables.first_terminal,
            viterbi,
        )

    def descent(
        self,
        token_start: NDArray[np.int64],
        words: WordWeights,
        brackets: Brackets | None = None,
        chosen: NDArray[np.intp] | None = None,
    ) -> _descend.Descent:
        """Bind this thread's chart to some sentences, until it is next bound."""
        if self.viterbi:
            with np.errstate(divide="ignore"):
                words = words._replace(weight=np.log(words.weight))
        if brackets is None:
            brackets = Brackets(np.zeros_like(token_start), np.empty((0, 2), dtype=np.int32))
        if chosen is None:
            chosen = np.arange(len(token_start) - 1)
        sentences = _inside.Sentences(chosen, token_start, *words, *brackets)
        return _descend.Descent(thread_chart(), self._kernel, sentences)

    def draw(
        self,
        token_start: NDArray[np.int64],
        words: WordWeights,
        seeds: NDArray[np.uint64] | None = None,
        samples: int = 1,
        brackets: Brackets | None = None,
        chosen: NDArray[np.intp] | None = None,
    ) -> tuple[Trees, NDArray[np.float64]]:
        """Sampled trees and each sentence's log total weight; or Viterbi trees and their own.

        Only the `chosen` sentences, if given, get trees.
        """
        if seeds is None:
            seeds = np.zeros(len(token_start) - 1, dtype=np.uint64)
        trees = Trees.empty(self.tables, token_start, samples)
        log_totals = self.descent(token_start, words, brackets, chosen).draw(
            seeds, trees.slots, trees.nodes
        )
        return trees, log_totals
