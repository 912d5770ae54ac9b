"""The weights that a chart multiplies: a PCFG's, and each token's under its supertags."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows, locate


class WordWeights(NamedTuple):
    """The weight of each token under each of its supertags, as rows of a sparse table."""

    token_row: NDArray[np.int32]
    row_start: NDArray[np.int64]
    tag: NDArray[np.int32]
    weight: NDArray[np.float32]

    def by_token(self) -> Rows:
        return Rows(self.row_start, self.tag, self.weight).take(self.token_row)

    @classmethod
    def of_tokens(cls, rows: Rows) -> WordWeights:
        return cls(np.arange(len(rows), dtype=np.int32), rows.start, rows.column, rows.value)

    def of_sentences(
        self, token_start: NDArray[np.int64], chosen: NDArray[np.intp]
    ) -> tuple[NDArray[np.int64], WordWeights]:
        """The token offsets and weights of some of the sentences."""
        start, tokens = locate(token_start, chosen)
        return start, self._replace(token_row=self.token_row[tokens])


@dataclass(frozen=True)
class Weights:
    """A PCFG's natural-log weights, apart from its words'."""

    productions: NDArray[np.float64]
    root: NDArray[np.float64]
