"""The derivation with the most expected correct heads, among all that samples' parts can form.

Two samples that share a constituent (span, category and head word) may swap what lies inside it,
so a sentence's samples pack into a forest of far more trees. How often the samples build a
constituent in each way estimates the PCFG's posterior. The inside-outside algorithm then brings in
the tree factors, and a last pass picks the best inside for each constituent.
"""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from ccgctx._util._common cimport hashed
from ccgctx.chart._node cimport NO_DEPENDENT, Node

import numpy as np

cdef enum:
    NONE = -1

# One way to build a constituent, as some sample did.
cdef struct Edge:
    uint64_t key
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
    double root_uses
    double log_inside  # of the factors' expected product
    double posterior
    double gain

_EDGE = np.dtype(
    [("key", "u8"), ("node", "i4,i2,i2,i2,i2"), ("links", "i4,i4,i4"), ("weights", "f8,f8,f8")]
)
_CONSTITUENT = np.dtype("u8,i4,i4,f8,f8,f8,f8")


@cython.final
cdef class Consensus:
    """Beside a correct head, a correct supertag and a correct root category have their worth, and
    so has log probability, which breaks ties.

    productions     (productions, 3) each one's parent, left child and right child
    first_terminal  the first production that has no children
    samples, terms  the sampled trees' nodes, and the factors' log weight at each
    *_table         hash tables of the current sentence's edges and constituents, by their keys
    order           those constituents, children before parents
    arcs            (words, words) P(the row's head is the column); the root word heads itself
    roots           (categories,) P(the root has this category)
    """

    cdef const int32_t[:, ::1] productions
    cdef int first_terminal
    cdef double supertag_worth, root_worth, likelihood_worth
    cdef const Node[::1] samples
    cdef const float[::1] terms
    cdef Node[::1] chosen
    cdef Edge[::1] edges
    cdef Constituent[::1] constituents
    cdef int32_t[::1] edge_table, constituent_table, order
    cdef double[:, ::1] arcs
    cdef double[::1] roots
    cdef int edge_count, constituent_count, ordered
    cdef int64_t written
    cdef int table_bits

    def __init__(self, productions, first_terminal, supertag_worth, root_worth, likelihood_worth):
        self.productions, self.first_terminal = productions, first_terminal
        self.supertag_worth, self.root_worth = supertag_worth, root_worth
        self.likelihood_worth = likelihood_worth

    def choose(self, samples, const int64_t[::1] tree_start, int count, terms):
        """The nodes of one tree for each sentence, and where each starts.

        tree_start  where each tree starts in `samples`; each sentence has `count` trees
        """
        cdef int sentence
        sentence_start = tree_start.base[::count]
        sizes = np.diff(sentence_start)
        most_nodes, roots = sizes.max(initial=0), sentence_start[:len(sizes)][sizes > 0]
        longest = samples["end"][roots].max(initial=0)
        # A tree has no edge twice, so it cannot have more nodes than the samples.
        chosen, starts = np.empty_like(samples), np.zeros(len(sizes) + 1, dtype=np.int64)
        cdef int64_t[::1] start = starts
        self.samples, self.terms, self.chosen, self.written = samples, terms, chosen, 0
        self.arcs = np.empty((longest, longest))
        self.roots = np.zeros(np.max(self.productions) + 1)
        self.edges = np.empty(most_nodes, dtype=_EDGE)
        self.constituents = np.empty(most_nodes, dtype=_CONSTITUENT)
        self.order = np.empty(most_nodes, dtype=np.int32)
        self.edge_table, self.constituent_table = np.empty((2, 2 * most_nodes + 2), dtype=np.int32)
        with nogil:
            for sentence in range(start.shape[0] - 1):
                if tree_start[sentence * count] < tree_start[(sentence + 1) * count]:
                    self._pack(&tree_start[sentence * count], count)
                    self._find_posteriors(self.samples[tree_start[sentence * count]].end)
                    self._write(self._best_root())
                start[sentence + 1] = self.written
        return chosen[:self.written].copy(), starts

    cdef void _pack(self, const int64_t* tree_start, int count) noexcept nogil:
        cdef int tree, root, edge
        cdef int64_t index, stop = tree_start[count]
        cdef uint64_t key, place, middle
        cdef Node node, following
        self.table_bits = 1
        while 1LL << self.table_bits <= stop - tree_start[0]:
            self.table_bits += 1
        memset(&self.edge_table[0], NONE, sizeof(int32_t) << self.table_bits)
        memset(&self.constituent_table[0], NONE, sizeof(int32_t) << self.table_bits)
        self.edge_count = self.constituent_count = self.ordered = 0
        for tree in range(count):
            node = self.samples[tree_start[tree]]
            root = self._find(self.productions[node.production, 0], node.start, node.end, node.head)
            self.constituents[root].root_uses += 1
        # A node and where its first child ends say which edge it is, with no walk of the tree.
        for index in range(tree_start[0], stop):
            node, following = self.samples[index], self.samples[min(index + 1, stop - 1)]
            middle = following.end * (node.dependent != NO_DEPENDENT)
            key = _key(node.production, node.start, node.end, node.head) << 16
            key |= middle << 8 | <uint64_t>(node.dependent - NO_DEPENDENT)
            place = hashed(key, self.table_bits)
            while self.edge_table[place] != NONE and self.edges[self.edge_table[place]].key != key:
                place = self._next_place(place)
            if self.edge_table[place] == NONE:
                self.edge_table[place] = self._add_edge(key, node, following)
            edge = self.edge_table[place]
            self.edges[edge].uses += 1
            self.edges[edge].log_weight += self.terms[index]

    cdef int _add_edge(self, uint64_t key, Node node, Node first_child) noexcept nogil:
        cdef const int32_t* rule = &self.productions[node.production, 0]
        cdef int left = NONE, right = NONE
        cdef int built = self._find(rule[0], node.start, node.end, node.head)
        if node.production < self.first_terminal:
            left = self._find(rule[1], node.start, first_child.end, first_child.head)
        if node.dependent != NO_DEPENDENT:
            right = self._find(
                rule[2], first_child.end, node.end, node.head + node.dependent - first_child.head
            )
        self.edges[self.edge_count] = Edge(
            key, node, left, right, self.constituents[built].first_edge, 0, 0, 0
        )
        self.constituents[built].first_edge = self.edge_count
        self.edge_count += 1
        return self.edge_count - 1

    cdef inline int _find(self, int category, int start, int end, int head) noexcept nogil:
        """The constituent, which is added if it is new."""
        cdef uint64_t key = _key(category, start, end, head), place = hashed(key, self.table_bits)
        cdef int32_t* table = &self.constituent_table[0]
        while table[place] != NONE and self.constituents[table[place]].key != key:
            place = self._next_place(place)
        if table[place] == NONE:
            table[place] = self.constituent_count
            self.constituents[self.constituent_count] = Constituent(
                key, NONE, NONE, 0, -INFINITY, 0, -INFINITY
            )
            self.constituent_count += 1
        return table[place]

    cdef inline uint64_t _next_place(self, uint64_t place) noexcept nogil:
        return (place + 1) & ((1ULL << self.table_bits) - 1)

    cdef double _log_inside(self, int built) noexcept nogil:
        """Also sets the shares of the constituent's edges, and appends it to `order`."""
        if built == NONE:
            return 0
        cdef Constituent* constituent = &self.constituents[built]
        cdef Edge* edge
        cdef double peak = -INFINITY, total = 0, uses = 0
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
            total, uses, index = total + edge.share, uses + edge.uses, edge.next
        index = constituent.first_edge
        while index != NONE:
            self.edges[index].share /= total
            index = self.edges[index].next
        constituent.log_inside = peak + log(total / uses)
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
                self.roots[constituent.key >> 24] = 0
        self.arcs[:words, :words] = 0
        for place in range(self.ordered - 1, -1, -1):
            constituent = &self.constituents[self.order[place]]
            index = constituent.first_edge
            posterior = constituent.root_uses / total
            constituent.posterior += posterior
            self.roots[constituent.key >> 24] += posterior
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
                gain += self.root_worth * self.roots[constituent.key >> 24]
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


cdef inline uint64_t _key(uint64_t label, int start, int end, int head) noexcept nogil:
    """A sentence has under 255 words, so each place takes a byte."""
    return label << 24 | head << 16 | start << 8 | end


cdef inline double _positive_exp(double value) noexcept nogil:
    """Never 0, so that every sampled part keeps a finite logarithm; NaN counts as lowest."""
    return exp(value if value > -600 else -600)
