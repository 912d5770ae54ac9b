"""The derivation with the most expected correct heads, among all that samples' parts can form.

Two samples that share a constituent (span, category and head word) may swap what lies inside it.
One pass from short spans to long ones picks the best inside for each constituent.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from ccgctx._util._common cimport END, Node, next_random

import numpy as np

cdef enum:
    NONE = -1

# Beside a correct head: what a correct supertag is worth, and log probability, which breaks ties.
cdef double SUPERTAG_WORTH = 0.1
cdef double LIKELIHOOD_WORTH = 1e-4

# A distinct way to build a constituent, as some sample did.
cdef struct Step:
    Node node
    int32_t built  # constituents, as places in the hash table
    int32_t left
    int32_t right
    int32_t head  # words
    int32_t dependent
    int32_t next  # the following step of the same constituent
    double support  # the weight of the samples that took this step

cdef struct Constituent:
    uint64_t key
    int32_t first_step
    int32_t best_step
    double gain
    double support
    double root_support

_STEP = np.dtype([("node", "i4,i2,i2"), ("links", "i4,i4,i4,i4,i4,i4"), ("support", "f8")])
_CONSTITUENT = np.dtype("u8,i4,i4,f8,f8,f8")


@cython.final
cdef class Consensus:
    """`parent`, `arity` and `head_side` describe each production."""

    cdef const int32_t[::1] parent
    cdef const int8_t[::1] arity, head_side
    cdef const Node[:, ::1] samples
    cdef Node[:, ::1] chosen
    cdef Step[::1] steps
    cdef Constituent[::1] table
    cdef double[:, ::1] arcs
    cdef int step_count, head
    cdef int64_t index
    cdef uint64_t table_mask

    def __init__(self, parent, arity, head_side):
        self.parent, self.arity, self.head_side = parent, arity, head_side

    def choose(self, samples, const int64_t[::1] slots, const double[:, ::1] weights):
        """One tree for each sentence. `weights` is (sentences, samples); each row sums to 1."""
        cdef int sentence
        longest = samples[0, slots[:slots.shape[0] - 1]]
        longest = longest["end"][longest["production"] != END].max(initial=0)
        most_nodes = int(np.diff(slots).max(initial=0)) * len(samples)
        chosen = np.empty_like(samples[:1])
        self.samples, self.chosen = samples, chosen
        self.arcs = np.empty((longest, longest))
        self.steps = np.empty(most_nodes + 1, dtype=_STEP)
        self.table = np.empty(2 * most_nodes + 2, dtype=_CONSTITUENT)
        with nogil:
            for sentence in range(weights.shape[0]):
                self._choose(slots[sentence], slots[sentence + 1], weights[sentence])
        return chosen

    cdef void _choose(self, int64_t slot, int64_t limit, const double[::1] weights) noexcept nogil:
        cdef int sample, step, built, root = NONE, words = self.samples[0, slot].end
        cdef uint64_t place
        cdef double gain, best_gain = -INFINITY
        self.index = slot
        if self.samples[0, slot].production != END:
            self.table_mask = 1
            while self.table_mask < <uint64_t>((limit - slot) * weights.shape[0]):
                self.table_mask = 2 * self.table_mask + 1
            for place in range(self.table_mask + 1):
                self.table[place].key = 0
            self.arcs[:words, :words] = 0
            self.step_count = 0
            for sample in range(weights.shape[0]):
                self.index = slot
                built = self._record(sample, weights[sample])
                self.table[built].root_support += weights[sample]
                self.arcs[self.head, self.head] += weights[sample]  # the root heads itself
            for step in range(self.step_count):
                built = self.steps[step].built
                if self.table[built].root_support:
                    gain = self._gain(built)
                    gain += LIKELIHOOD_WORTH * log(self.table[built].root_support)
                    gain += self.arcs[self.steps[step].head, self.steps[step].head]
                    if gain > best_gain:
                        root, best_gain = built, gain
            self.index = slot
            self._write(root)
        self.chosen[0, self.index].production = END

    cdef int _record(self, int sample, double weight) noexcept nogil:
        """Read the subtree at `self.index`; return its constituent and leave its `self.head`."""
        cdef Node node = self.samples[sample, self.index]
        cdef int left = NONE, right = NONE, dependent = NONE, left_head, built, step
        self.index += 1
        self.head = node.start
        if self.arity[node.production] > 0:
            left = self._record(sample, weight)
        if self.arity[node.production] > 1:
            left_head = self.head
            right = self._record(sample, weight)
            if self.head_side[node.production]:
                dependent = left_head
            else:
                dependent, self.head = self.head, left_head
            self.arcs[dependent, self.head] += weight
        built = self._find(node)
        step = self.table[built].first_step
        while step != NONE and (self.steps[step].left != left or self.steps[step].right != right):
            step = self.steps[step].next
        if step == NONE:
            step = self.step_count
            self.step_count += 1
            self.steps[step] = Step(
                node, built, left, right, self.head, dependent, self.table[built].first_step, 0
            )
            self.table[built].first_step = step
        self.steps[step].support += weight
        self.table[built].support += weight
        return built

    cdef inline int _find(self, Node node) noexcept nogil:
        cdef uint64_t key = (
            <uint64_t>self.parent[node.production] << 36
            | <uint64_t>self.head << 24 | <uint64_t>node.start << 12 | <uint64_t>node.end
        )
        cdef uint64_t state = key
        cdef uint64_t place = next_random(&state) & self.table_mask
        while self.table[place].key != key:
            if self.table[place].key == 0:
                self.table[place] = Constituent(key, NONE, NONE, 0, 0, 0)
            else:
                place = (place + 1) & self.table_mask
        return place

    cdef double _gain(self, int built) noexcept nogil:
        """The most expected correct heads and supertags inside a constituent."""
        cdef int index = self.table[built].first_step
        cdef Step step
        cdef double gain
        if self.table[built].best_step != NONE:
            return self.table[built].gain
        self.table[built].gain = -INFINITY
        while index != NONE:
            step = self.steps[index]
            gain = SUPERTAG_WORTH * step.support if step.left == NONE else self._gain(step.left)
            if step.right != NONE:
                gain += self._gain(step.right) + self.arcs[step.dependent, step.head]
            gain += LIKELIHOOD_WORTH * log(step.support / self.table[built].support)
            if gain > self.table[built].gain:
                self.table[built].gain, self.table[built].best_step = gain, index
            index = step.next
        return self.table[built].gain

    cdef void _write(self, int built) noexcept nogil:
        cdef Step step = self.steps[self.table[built].best_step]
        self.chosen[0, self.index] = step.node
        self.index += 1
        if step.left != NONE:
            self._write(step.left)
        if step.right != NONE:
            self._write(step.right)
