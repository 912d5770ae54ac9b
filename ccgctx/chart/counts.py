"""What a set of trees says about each distribution."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart import _trees
from ccgctx.chart.trees import Trees
from ccgctx.grammar.tables import Tables


@dataclass
class Counts:
    productions: NDArray[np.float64]
    roots: NDArray[np.float64]
    contexts: NDArray[np.float32]
    """Shape (2, categories, supertags + 1): left then right; the last column is the edge."""

    @classmethod
    def zeros(cls, tables: Tables) -> Counts:
        size = len(tables.categories)
        contexts = np.zeros((2, size, tables.tag_count + 1), dtype=np.float32)
        return cls(np.zeros(len(tables.productions)), np.zeros(size), contexts)

    def add_trees(
        self,
        tables: Tables,
        trees: Trees,
        token_start: NDArray[np.int64],
        supertags: NDArray[np.int32],
    ) -> None:
        """Count `trees`, and write each of their tokens' supertag into `supertags`."""
        _trees.count(
            trees.nodes,
            trees.slots,
            token_start,
            tables.parent,
            tables.first_terminal,
            self.productions,
            self.roots,
            self.contexts,
            supertags,
        )

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.productions + other.productions,
            self.roots + other.roots,
            self.contexts + other.contexts,
        )

    def __mul__(self, factor: float) -> Counts:
        return Counts(
            self.productions * factor, self.roots * factor, self.contexts * np.float32(factor)
        )
