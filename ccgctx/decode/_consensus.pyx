"""The derivation with the most expected correct heads, among all that samples' parts can form.

Two samples that share a constituent (span, category and head word) may swap what lies inside it,
so a sentence's samples pack into a forest of far more trees. How often the samples build a
constituent in each way estimates the PCFG's posterior. The inside-outside algorithm then brings in
the tree factors, and a last pass picks the best inside for each constituent.
"""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint64_t

from ccgctx._util._common cimport next_random
from ccgctx.chart._node cimport NO_DEPENDENT, Node

import numpy as np

cdef enum:
    NONE = -1

# One way to build a constituent, as some sample did.
cdef struct Edge:
    Node node
    int32_t left  # constituents
    int32_t right
    int32_t next  # the following edge of the same constituent
    double uses  # by the samples
    double log_weight  # the factors' term, summed over those uses
    double share  # of its constituent's posterior

cdef struct Constituent:
    uint64_t key
    int32_t first_edge
    int32_t best_edge
    double uses
    double root_uses
    double log_inside  # of the factors' expected product
    double posterior
    double gain

_EDGE = np.dtype([("node", "i4,i2,i2,i2,i2"), ("links", "i4,i4,i4"), ("weights", "f8,f8,f8")])
_CONSTITUENT = np.dtype("u8,i4,i4,f8,f8,f8,f8,f8")


@cython.final
cdef class Consensus:
    """Beside a correct head, a correct supertag and a correct root category have their worth, and
    so has log probability, which breaks ties.

    parent          (productions,) each production's category
    first_terminal  the first production that has no children
    samples, terms  the sampled trees' nodes, and the factors' log weight at each
    table           a hash table of the current sentence's constituents, by their keys
    order           those constituents, children before parents
    arcs            (words, words) P(the row's head is the column); the root word heads itself
    roots           (categories,) P(the root has this category)
    """

    cdef const int32_t[::1] parent
    cdef int first_terminal
    cdef double supertag_worth, root_worth, likelihood_worth
    cdef const Node[::1] samples
    cdef const float[::1] terms
    cdef Node[::1] chosen
    cdef Edge[::1] edges
    cdef Constituent[::1] constituents
    cdef int32_t[::1] table, order
    cdef double[:, ::1] arcs
    cdef double[::1] roots
    cdef int edge_count, constituent_count, ordered
    cdef int64_t read, written
    cdef uint64_t table_mask

    def __init__(self, parent, first_terminal, supertag_worth, root_worth, likelihood_worth):
        self.parent, self.first_terminal = parent, first_terminal
        self.supertag_worth, self.root_worth = supertag_worth, root_worth
        self.likelihood_worth = likelihood_worth

    def choose(self, samples, const int64_t[::1] sentence_start, terms):
        """The nodes of one tree for each sentence, and where each starts.

        sentence_start  (sentences + 1,) where each sentence's samples start in `samples`
        """
        cdef int sentence
        most_nodes = np.diff(sentence_start).max(initial=0)
        longest = samples["end"].max(initial=0)
        # A tree has no edge twice, so it cannot have more nodes than the samples.
        chosen, starts = np.empty_like(samples), np.zeros_like(sentence_start)
        cdef int64_t[::1] start = starts
        self.samples, self.terms, self.chosen, self.written = samples, terms, chosen, 0
        self.arcs = np.empty((longest, longest))
        self.roots = np.zeros(np.max(self.parent) + 1)
        self.edges = np.empty(most_nodes, dtype=_EDGE)
        self.constituents = np.empty(most_nodes, dtype=_CONSTITUENT)
        self.order = np.empty(most_nodes, dtype=np.int32)
        self.table = np.empty(2 * most_nodes + 2, dtype=np.int32)
        with nogil:
            for sentence in range(start.shape[0] - 1):
                if sentence_start[sentence] < sentence_start[sentence + 1]:
                    self._pack(sentence_start[sentence], sentence_start[sentence + 1])
                    self._find_posteriors(self.samples[sentence_start[sentence]].end)
                    self._write(self._best_root())
                start[sentence + 1] = self.written
        return chosen[:self.written], starts

    cdef void _pack(self, int64_t first, int64_t stop) noexcept nogil:
        cdef int root
        self.table_mask = 1
        while self.table_mask < <uint64_t>(stop - first):
            self.table_mask = 2 * self.table_mask + 1
        self.table[:self.table_mask + 1] = NONE
        self.edge_count = self.constituent_count = self.ordered = 0
        self.read = first
        while self.read < stop:
            root = self._pack_subtree()
            self.constituents[root].root_uses += 1

    cdef int _pack_subtree(self) noexcept nogil:
        """Add the subtree at `self.read` to the forest, and return its constituent."""
        cdef Node node = self.samples[self.read]
        cdef double term = self.terms[self.read]
        cdef int left = NONE, right = NONE, built, edge
        self.read += 1
        if node.production < self.first_terminal:
            left = self._pack_subtree()
        if node.dependent != NO_DEPENDENT:
            right = self._pack_subtree()
        built = self._find(node)
        edge = self.constituents[built].first_edge
        while edge != NONE and (self.edges[edge].left != left or self.edges[edge].right != right):
            edge = self.edges[edge].next
        if edge == NONE:
            edge = self.edge_count
            self.edge_count += 1
            self.edges[edge] = Edge(node, left, right, self.constituents[built].first_edge, 0, 0, 0)
            self.constituents[built].first_edge = edge
        self.edges[edge].uses += 1
        self.edges[edge].log_weight += term
        self.constituents[built].uses += 1
        return built

    cdef inline int _find(self, Node node) noexcept nogil:
        cdef uint64_t key = (
            <uint64_t>self.parent[node.production] << 36
            | <uint64_t>node.head << 24 | <uint64_t>node.start << 12 | <uint64_t>node.end
        )
        cdef uint64_t state = key
        cdef uint64_t place = next_random(&state) & self.table_mask
        while self.table[place] != NONE and self.constituents[self.table[place]].key != key:
            place = (place + 1) & self.table_mask
        if self.table[place] == NONE:
            self.table[place] = self.constituent_count
            self.constituents[self.constituent_count] = Constituent(
                key, NONE, NONE, 0, 0, -INFINITY, 0, -INFINITY
            )
            self.constituent_count += 1
        return self.table[place]

    cdef double _log_inside(self, int built) noexcept nogil:
        """Also sets the shares of the constituent's edges, and appends it to `order`."""
        if built == NONE:
            return 0
        cdef Constituent* constituent = &self.constituents[built]
        cdef Edge* edge
        cdef double peak = -INFINITY, total = 0
        cdef int index = constituent.first_edge
        if constituent.log_inside != -INFINITY:
            return constituent.log_inside
        while index != NONE:
            edge = &self.edges[index]
            edge.share = edge.log_weight / edge.uses
            edge.share += self._log_inside(edge.left) + self._log_inside(edge.right)
            peak, index = max(peak, edge.share), edge.next
        index = constituent.first_edge
        while index != NONE:
            edge = &self.edges[index]
            edge.share = edge.uses * _positive_exp(edge.share - peak)
            total, index = total + edge.share, edge.next
        index = constituent.first_edge
        while index != NONE:
            self.edges[index].share /= total
            index = self.edges[index].next
        constituent.log_inside = peak + log(total / constituent.uses)
        self.order[self.ordered] = built
        self.ordered += 1
        return constituent.log_inside

    cdef void _find_posteriors(self, int words) noexcept nogil:
        cdef int built, place, index
        cdef double peak = -INFINITY, total = 0, posterior
        cdef Constituent* constituent
        cdef Edge* edge
        for built in range(self.constituent_count):
            if self.constituents[built].root_uses:
                peak = max(peak, self._log_inside(built))
        for built in range(self.constituent_count):
            constituent = &self.constituents[built]
            if constituent.root_uses:
                constituent.root_uses *= _positive_exp(constituent.log_inside - peak)
                total += constituent.root_uses
                self.roots[constituent.key >> 36] = 0
        self.arcs[:words, :words] = 0
        for place in range(self.ordered - 1, -1, -1):
            constituent = &self.constituents[self.order[place]]
            index = constituent.first_edge
            posterior = constituent.root_uses / total
            constituent.posterior += posterior
            self.roots[constituent.key >> 36] += posterior
            self.arcs[self.edges[index].node.head, self.edges[index].node.head] += posterior
            while index != NONE:
                edge = &self.edges[index]
                posterior = constituent.posterior * edge.share
                if edge.left != NONE:
                    self.constituents[edge.left].posterior += posterior
                if edge.right != NONE:
                    self.constituents[edge.right].posterior += posterior
                    self.arcs[edge.node.dependent, edge.node.head] += posterior
                index = edge.next

    cdef int _best_root(self) noexcept nogil:
        """Find each constituent's edge with the most expected gain inside, then the best root."""
        cdef int place, index, head, root = NONE
        cdef double gain, best_gain = -INFINITY
        cdef Constituent* constituent
        cdef Edge* edge
        for place in range(self.ordered):
            constituent = &self.constituents[self.order[place]]
            index = constituent.first_edge
            head = self.edges[index].node.head
            while index != NONE:
                edge = &self.edges[index]
                gain = self.likelihood_worth * log(edge.share)
                if edge.left == NONE:
                    gain += self.supertag_worth * constituent.posterior * edge.share
                else:
                    gain += self.constituents[edge.left].gain
                if edge.right != NONE:
                    gain += self.constituents[edge.right].gain
                    gain += self.arcs[edge.node.dependent, head]
                if gain > constituent.gain:
                    constituent.gain, constituent.best_edge = gain, index
                index = edge.next
            if constituent.root_uses:
                gain = constituent.gain + self.arcs[head, head]
                gain += self.root_worth * self.roots[constituent.key >> 36]
                gain += self.likelihood_worth * log(constituent.root_uses)
                if gain > best_gain:
                    root, best_gain = self.order[place], gain
        return root

    cdef void _write(self, int built) noexcept nogil:
        cdef Edge edge = self.edges[self.constituents[built].best_edge]
        self.chosen[self.written] = edge.node
        self.written += 1
        if edge.left != NONE:
            self._write(edge.left)
        if edge.right != NONE:
            self._write(edge.right)


cdef inline double _positive_exp(double value) noexcept nogil:
    """Never 0, so that every sampled part keeps a finite logarithm; NaN counts as lowest."""
    return exp(value if value > -600 else -600)
