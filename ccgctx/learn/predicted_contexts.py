"""How often a PCFG by itself would put each supertag beside each category."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, eye_array
from scipy.sparse.linalg import splu

from ccgctx.chart.counts import Counts
from ccgctx.grammar.tables import NO_CHILD, Tables


def predicted_contexts(
    tables: Tables, counts: Counts
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The rows of `counts.contexts` in use, and their expected counts under the fitted PCFG.

    A node's first supertag is its left child's, or its own at a leaf. The supertag before it is
    its left sibling's last, or else the one before its parent. Each is a linear fixed point.
    """
    used = np.flatnonzero(counts.productions)
    uses = counts.productions[used]
    parents, left, right = tables.productions[used].T
    is_leaf, is_binary = left == NO_CHILD, right != NO_CHILD
    left = np.where(is_leaf, parents, left)
    right = np.where(is_binary, right, left)
    # Only the categories in use enter the equations.
    present, places = np.unique([parents, left, right], return_inverse=True)
    parent, first, last = places.reshape(3, -1)
    size, width = len(present), tables.tag_count + 1
    rows = np.concatenate([present, present + len(tables.categories)], dtype=np.intp)
    expected = np.zeros((2, size, width))
    if not size:
        return rows, expected.reshape(0, width)
    # A category is built as often as it is used, unless a gold tree lost a node to a unary cycle.
    placed = np.bincount(first, uses * ~is_leaf, size) + np.bincount(last, uses * is_binary, size)
    frequency = np.maximum(np.bincount(parent, uses, size), placed + counts.roots[present])

    def shares(
        rows: NDArray[np.intp], columns: NDArray[np.intp], of: NDArray[np.bool_]
    ) -> csc_array:
        return csc_array(
            (uses[of] / frequency[rows[of]], (rows[of], columns[of])), shape=(size, size)
        )

    def fixed_point(step: csc_array, constant: NDArray[np.float64]) -> NDArray[np.float64]:
        # The slight excess keeps the system regular whatever the counts.
        return splu(eye_array(size, format="csc") * (1 + 1e-9) - step).solve(constant)

    own_tag = np.zeros((size, width))
    own_tag[parent[is_leaf], present[parent[is_leaf]]] = uses[is_leaf] / frequency[parent[is_leaf]]
    for side, (outer, inner) in enumerate([(first, last), (last, first)]):
        facing_tag = fixed_point(shares(parent, inner, ~is_leaf), own_tag)
        from_sibling = shares(inner, outer, is_binary) @ facing_tag
        from_sibling[:, -1] += counts.roots[present] / frequency
        context = fixed_point(shares(outer, parent, ~is_leaf), from_sibling)
        expected[side] = np.maximum(context, 0) * frequency[:, None]
    return rows, expected.reshape(-1, width)
