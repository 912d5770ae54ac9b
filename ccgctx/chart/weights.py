"""The weights that a chart multiplies: a PCFG's, and each token's under its supertags."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows


class WordWeights(NamedTuple):
    """The weight of each token under each of its supertags. Tokens may share a row."""

    rows: Rows
    token_row: NDArray[np.int32]

    @classmethod
    def of_tokens(cls, rows: Rows) -> WordWeights:
        return cls(rows, np.arange(len(rows), dtype=np.int32))

    def replaced(self, tokens: NDArray[np.intp], rows: Rows) -> WordWeights:
        """With one of `rows` for each of these tokens."""
        if not len(tokens):
            return self
        token_row = self.token_row.copy()
        token_row[tokens] = len(self.rows) + np.arange(len(tokens))
        return WordWeights(Rows.stack([self.rows, rows]), token_row)

    def by_token(self) -> Rows:
        return self.rows.take(self.token_row)


@dataclass(frozen=True)
class Weights:
    """A PCFG's natural-log weights, apart from its words'."""

    productions: NDArray[np.float64]
    root: NDArray[np.float64]
