"""What a set of trees says about each distribution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed, require
from ccgctx._util.sparse import Rows
from ccgctx.chart.contexts import count_contexts, table_shape
from ccgctx.chart.trees import Trees
from ccgctx.grammar.tables import Tables


@dataclass(frozen=True)
class Counts:
    productions: NDArray[np.float64]
    roots: NDArray[np.float64]
    contexts: Rows
    """Laid out as `ccgctx.chart.contexts` describes."""

    @classmethod
    def of(cls, trees: Trees) -> Counts:
        tables = trees.tables
        productions = np.bincount(trees.nodes["production"], minlength=len(tables.productions))
        roots = np.bincount(trees.roots, minlength=len(tables.categories))
        return cls(productions.astype(np.float64), roots.astype(np.float64), count_contexts(trees))

    @classmethod
    def sum(cls, parts: Sequence[Counts]) -> Counts:
        return cls(
            np.sum([part.productions for part in parts], axis=0),
            np.sum([part.roots for part in parts], axis=0),
            Rows.sum([part.contexts for part in parts]),
        )

    def divided_by(self, divisor: float) -> Counts:
        contexts = self.contexts.with_values(self.contexts.value / divisor)
        return Counts(self.productions / divisor, self.roots / divisor, contexts)

    @property
    def arrays(self) -> Arrays:
        contexts = prefixed("contexts", vars(self.contexts))
        return {"productions": self.productions, "roots": self.roots, **contexts}

    @classmethod
    def of_arrays(cls, arrays: Arrays, tables: Tables) -> Counts:
        """Raises `ValueError` unless the arrays fit the tables."""
        contexts = Rows(**arrays_under("contexts", arrays))
        contexts.check(*table_shape(tables))
        require(arrays["productions"], np.float64, (len(tables.productions),), 0)
        require(arrays["roots"], np.float64, (len(tables.categories),), 0)
        return cls(arrays["productions"], arrays["roots"], contexts)
