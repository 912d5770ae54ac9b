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

    def by_token(self) -> Rows:
        return self.rows.take(self.token_row)


@dataclass(frozen=True)
class Weights:
    """A PCFG's natural-log weights, apart from its words'."""

    productions: NDArray[np.float64]
    root: NDArray[np.float64]
