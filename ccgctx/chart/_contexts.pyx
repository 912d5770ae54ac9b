"""Finding and weighing the supertags beside each node. See `ccgctx.chart.contexts`."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from ccgctx._util._common cimport CACHE_BITS, CACHE_SLOTS, hashed
from ccgctx.chart._node cimport Node

import numpy as np


@cython.final
cdef class Contexts:
    """The contexts of some trees' nodes, as (row, column) of a table of contexts.

    nodes, start    as in `Trees`
    parent          (productions,) each production's category
    first_terminal  supertag t's production is this plus t
    edge            stands for a supertag outside the sentence
    tags            those of the tree being read; word i's is at i + 1, between two edges
    """

    cdef const Node[::1] nodes
    cdef const int64_t[::1] start
    cdef const int32_t[::1] parent
    cdef int32_t[::1] tags
    cdef int categories, first_terminal, edge

    def __init__(self, nodes, start, parent, categories, first_terminal, edge):
        cdef int64_t tree, largest = 0
        self.nodes, self.start, self.parent = nodes, start, parent
        self.categories, self.first_terminal, self.edge = categories, first_terminal, edge
        for tree in range(self.start.shape[0] - 1):
            largest = max(largest, self.start[tree + 1] - self.start[tree])
        self.tags = np.empty(largest + 2, dtype=np.int32)

    cdef inline const int32_t* _read_tags(self, int64_t tree) noexcept nogil:
        cdef int64_t index, first = self.start[tree], stop = self.start[tree + 1]
        cdef int32_t* tags = &self.tags[0]
        cdef int first_terminal = self.first_terminal
        for index in range(first, stop):
            # Pre-order reaches a word's own node last of all that start at it.
            tags[self.nodes[index].start + 1] = self.nodes[index].production - first_terminal
        if first < stop:
            tags[0] = tags[self.nodes[first].end + 1] = self.edge
        return tags

    def pairs(self):
        """Shape (2, 2 * nodes): the rows and the columns."""
        cdef int64_t tree, index
        cdef const int32_t* tags
        cdef Node node
        result = np.empty((2, 2 * self.nodes.shape[0]), dtype=np.int32)
        cdef int32_t[:, ::1] pairs = result
        with nogil:
            for tree in range(self.start.shape[0] - 1):
                tags = self._read_tags(tree)
                for index in range(self.start[tree], self.start[tree + 1]):
                    node = self.nodes[index]
                    pairs[0, 2 * index] = self.parent[node.production]
                    pairs[1, 2 * index] = tags[node.start]
                    pairs[0, 2 * index + 1] = self.parent[node.production] + self.categories
                    pairs[1, 2 * index + 1] = tags[node.end + 1]
        return result

    def weigh(self, factor):
        """Shape (nodes,): the sum of each node's two log weights in a `ContextFactor`."""
        cdef _Table table = _Table(factor)
        cdef int64_t tree, index
        cdef int category
        cdef const int32_t* tags
        cdef Node node
        result = np.empty(self.nodes.shape[0], dtype=np.float32)
        cdef float[::1] terms = result
        with nogil:
            for tree in range(self.start.shape[0] - 1):
                tags = self._read_tags(tree)
                for index in range(self.start[tree], self.start[tree + 1]):
                    node = self.nodes[index]
                    category = self.parent[node.production]
                    terms[index] = table.weight(category, tags[node.start]) + table.weight(
                        category + self.categories, tags[node.end + 1]
                    )
        return result


@cython.final
cdef class _Table:
    """A `ContextFactor`'s weights. Trees repeat their contexts, so the last found are kept."""

    cdef const int64_t[::1] row_start
    cdef const int32_t[::1] column
    cdef const float[::1] value
    cdef const uint8_t[:, ::1] combinable
    cdef const float[:, ::1] defaults
    cdef int64_t kept_key[CACHE_SLOTS]
    cdef float kept_weight[CACHE_SLOTS]

    def __init__(self, factor):
        learned = factor.learned
        self.row_start, self.column, self.value = learned.start, learned.column, learned.value
        self.combinable, self.defaults = factor.combinable, factor.defaults
        memset(self.kept_key, -1, sizeof(self.kept_key))

    cdef inline float weight(self, int64_t row, int tag) noexcept nogil:
        cdef int64_t key = row << 32 | tag
        cdef int slot = hashed(key, CACHE_BITS)
        if self.kept_key[slot] != key:
            self.kept_key[slot], self.kept_weight[slot] = key, self._find(row, tag)
        return self.kept_weight[slot]

    cdef float _find(self, int64_t row, int tag) noexcept nogil:
        cdef int64_t entry = self.row_start[row], size = self.row_start[row + 1] - entry
        if size == self.defaults.shape[1]:
            return self.value[entry + tag]
        while size > 1:  # a binary search that needs no branch
            entry += size // 2 * (self.column[entry + size // 2] <= tag)
            size -= size // 2
        if size and self.column[entry] == tag:
            return self.value[entry]
        return self.defaults[self.combinable[row, tag >> 3] >> (tag & 7) & 1, tag]
