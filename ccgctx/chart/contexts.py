"""The supertag-context factor: a weight for the supertag on either side of every node.

A table of contexts has a row for each category's left side, then one for each category's right
side. Its columns are the supertags, and last the edge of the sentence.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed, require
from ccgctx._util.sparse import Rows
from ccgctx.chart import _contexts
from ccgctx.chart.batch import Batch
from ccgctx.chart.trees import Trees
from ccgctx.grammar.tables import Tables


def table_shape(tables: Tables) -> tuple[int, int]:
    return 2 * len(tables.categories), tables.tag_count + 1


def count_contexts(trees: Trees) -> Rows:
    rows, columns = _contexts_of(trees).pairs()
    return Rows.count_pairs(rows, columns, table_shape(trees.tables)[0])


def as_bits(table: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(np.packbits(table, axis=1, bitorder="little"))


@dataclass(frozen=True)
class ContextFactor:
    """Most contexts never occur, and weigh only what the prior says of them."""

    learned: Rows
    """The log weights of the contexts about which the trees say something."""
    combinable: NDArray[np.uint8]
    """Whether the two can combine, for every context, `as_bits`."""
    defaults: NDArray[np.float32]
    """Shape (2, columns): any other context's log weight if they cannot, and if they can."""

    def log_weights(self, trees: Trees, batch: Batch) -> NDArray[np.float32]:
        return _contexts_of(trees).weigh(self)

    @property
    def constants(self) -> Mapping[str, Any]:
        return {}

    @property
    def arrays(self) -> Arrays:
        learned = prefixed("learned", vars(self.learned))
        return {**learned, "combinable": self.combinable, "defaults": self.defaults}

    @classmethod
    def restore(
        cls, stored: Mapping[str, Any], arrays: Arrays, tables: Tables, vector_width: int
    ) -> ContextFactor:
        """Raises `ValueError` unless the arrays are as the kernel will assume."""
        height, width = table_shape(tables)
        learned = Rows(**arrays_under("learned", arrays))
        learned.check(height, width, low=-1e15)
        require(arrays["combinable"], np.uint8, (height, -(-width // 8)))
        require(arrays["defaults"], np.float32, (2, width))
        return cls(learned, arrays["combinable"], arrays["defaults"])


def _contexts_of(trees: Trees) -> _contexts.Contexts:
    tables = trees.tables
    sizes = len(tables.categories), tables.first_terminal, tables.tag_count
    return _contexts.Contexts(trees.nodes, trees.start, tables.parent, *sizes)
