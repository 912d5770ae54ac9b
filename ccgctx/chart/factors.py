"""Tree factors: what a tree's weight holds beyond the PCFG, and so beyond the chart's reach.

The chart proposes trees from the PCFG alone. Training accepts or rejects them on the product of the
factors, and parsing reweights them by it.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart.batch import Batch
from ccgctx.chart.trees import Trees


class TreeFactor(Protocol):
    def log_weights(self, trees: Trees, batch: Batch) -> NDArray[np.float32]:
        """A term for each of `trees.nodes`; a tree's log weight is the sum of its terms.

        A term may depend on the whole tree. It should stand at the node that it is about, since
        the parser joins the best parts of different trees. Called on any thread.
        """


def node_log_weights(
    factors: Sequence[TreeFactor], trees: Trees, batch: Batch
) -> NDArray[np.float32]:
    """The terms of the factors' product."""
    total = np.zeros(len(trees.nodes), dtype=np.float32)
    for factor in factors:
        total += factor.log_weights(trees, batch)
    return total
