"""Finding and weighing the supertags beside each node. See `ccgctx.chart.contexts`."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from ccgctx.chart._node cimport Node

import numpy as np


def neighbours(const Node[::1] nodes, const int64_t[::1] start, int first_terminal, int edge):
    """Shape (2, nodes): the supertag just before each node's span, and the one just after.

    nodes, start    as in `Trees`
    first_terminal  supertag t's production is this plus t
    edge            stands for a supertag outside the sentence
    """
    cdef int64_t tree, index
    result = np.empty((2, nodes.shape[0]), dtype=np.int32)
    cdef int32_t[:, ::1] beside = result
    # Word i's supertag is at i + 1, between two edges.
    cdef int32_t[::1] tags = np.full(np.diff(start).max(initial=0) + 2, edge, dtype=np.int32)
    with nogil:
        for tree in range(start.shape[0] - 1):
            if start[tree] == start[tree + 1]:
                continue
            for index in range(start[tree], start[tree + 1]):
                # Pre-order reaches a word's own node last of all that start at it.
                tags[nodes[index].start + 1] = nodes[index].production - first_terminal
            tags[nodes[start[tree]].end + 1] = edge
            for index in range(start[tree], start[tree + 1]):
                beside[0, index] = tags[nodes[index].start]
                beside[1, index] = tags[nodes[index].end + 1]
    return result


def weigh(
    const Node[::1] nodes,
    const int32_t[::1] parent,
    const int32_t[:, ::1] beside,
    const int64_t[::1] row_start,
    const int32_t[::1] column,
    const float[::1] value,
    const uint8_t[:, ::1] combinable,
    const float[:, ::1] defaults,
):
    """Shape (nodes,): the sum of each node's left and right log weights.

    parent                    (productions,) each production's category
    beside                    (2, nodes) from `neighbours`
    row_start, column, value  `ContextFactor.learned`, with each row's columns in rising order
    combinable, defaults      as in `ContextFactor`
    """
    cdef int side, row, tag, categories = combinable.shape[0] // 2
    cdef int64_t index, entry, size
    result = np.zeros(nodes.shape[0], dtype=np.float32)
    cdef float[::1] terms = result
    with nogil:
        for side in range(2):
            for index in range(nodes.shape[0]):
                row, tag = side * categories + parent[nodes[index].production], beside[side, index]
                entry, size = row_start[row], row_start[row + 1] - row_start[row]
                while size > 1:  # a binary search that needs no branch
                    entry += size // 2 * (column[entry + size // 2] <= tag)
                    size -= size // 2
                if size and column[entry] == tag:
                    terms[index] += value[entry]
                else:
                    terms[index] += defaults[combinable[row, tag >> 3] >> (tag & 7) & 1, tag]
    return result
