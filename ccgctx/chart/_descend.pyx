"""Reading trees out of the chart from the top down: samples, or the Viterbi tree."""

cimport cython
from libc.math cimport INFINITY, M_LN2, log
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from ccgctx._inside cimport Chart, Grammar, Rule, Sentences
from ccgctx._util._common cimport lowest_bit, next_random
from ccgctx.chart._node cimport NO_DEPENDENT, Node

import numpy as np

cdef enum:
    NO_CHILD = -1

# One way to build a constituent. A unary edge has no right child, a word has neither.
cdef struct Edge:
    int32_t production
    int32_t left
    int32_t right
    int32_t split
    float score

EDGE = np.dtype(
    [(name, np.int32) for name in ("production", "left", "right", "split")]
    + [("score", np.float32)]
)


@cython.final
cdef class Descent:
    """Fills `chart` for these sentences, a batch at a time, and reads it.

    edges               the ways to build the constituent last asked about
    roots, root_scores  the sentence's possible roots; their Viterbi scores or running total weight
    nodes               where the trees are being written
    """

    cdef Chart chart
    cdef Grammar grammar
    cdef Edge[::1] edges
    cdef Node[::1] nodes
    cdef double[::1] root_scores
    cdef int32_t[::1] roots
    cdef int root_count
    cdef int member  # the sentence being read, within its batch
    cdef uint64_t random_state

    def __init__(self, Chart chart, Grammar grammar, Sentences sentences):
        chart.prepare(grammar, sentences)
        self.chart, self.grammar = chart, grammar
        most_rules = np.diff(grammar.binary_range).max()
        self.edges = np.empty(
            most_rules * chart.right_offset.shape[0] + grammar.unary.shape[0] + 1, dtype=EDGE
        )
        self.root_scores = np.empty(grammar.categories)
        self.roots = np.empty(grammar.categories, dtype=np.int32)

    def draw(self, const uint64_t[::1] seeds, Node[::1] nodes, int64_t[:, ::1] sizes):
        """Write the chosen sentences' trees one after another.

        seeds  (sentences,) of each sentence's random stream
        nodes  written: each tree's nodes in pre-order; there must be room for the largest trees
        sizes  (sentences, samples) written: each tree's number of nodes, if there is a tree

        Returns each sentence's log total weight or, with Viterbi, its best tree's log weight.
        """
        cdef int first = 0, batch, member, sentence, sample
        cdef int64_t start = 0, end
        totals = np.full(seeds.shape[0], -np.inf)
        cdef double[::1] log_totals = totals
        self.nodes = nodes
        with nogil:
            while first < self.chart.sentences.chosen.shape[0]:
                batch = self.chart.fill(first)
                for member in range(batch):
                    sentence = self.chart.sentences.chosen[first + member]
                    self.member, self.random_state = member, seeds[sentence]
                    log_totals[sentence] = self._list_roots()
                    for sample in range(sizes.shape[1] if self.root_count else 0):
                        end = self._expand(self._choose_root(), 0, self.chart.words, start)
                        sizes[sentence, sample] = end - start
                        start = end
                first += batch
        return totals

    def open(self, int sentence):
        """Fill a Viterbi chart for `list_edges`; return the root categories and their scores."""
        with nogil:
            self.chart.fill(sentence)
            self.member = 0
            self._list_roots()
        return np.array(self.roots[:self.root_count]), np.array(self.root_scores[:self.root_count])

    def list_edges(self, int category, int start, int end):
        """Every way to build a constituent, as (production, left, right, split, best score)."""
        cdef int count = self._list_edges(category, start, end - start, INFINITY)
        return np.asarray(self.edges)[:count].tolist()

    cdef double _list_roots(self) noexcept nogil:
        """Keep each root's Viterbi score or the running sum of weights; return the log total."""
        cdef int category, words = self.chart.words
        cdef double inside, weight, total = self.chart.zero
        self.root_count = 0
        for category in range(self.grammar.categories):
            weight = self.grammar.root[category]
            if weight == self.chart.zero or not self.chart.is_live(category, words):
                continue
            inside = self.chart.values[self.chart.row(category, words) + self.member]
            if inside == self.chart.zero:
                continue
            if self.grammar.viterbi:
                self.root_scores[self.root_count] = inside + weight
                total = max(total, inside + weight)
            else:
                total += inside * weight
                self.root_scores[self.root_count] = total
            self.roots[self.root_count] = category
            self.root_count += 1
        if self.grammar.viterbi:
            return total
        return log(total) + M_LN2 * self._exponent(words, self.member)

    cdef int _choose_root(self) noexcept nogil:
        cdef int index, chosen = 0
        cdef double threshold
        if self.grammar.viterbi:
            for index in range(self.root_count):
                if self.root_scores[index] > self.root_scores[chosen]:
                    chosen = index
        else:
            threshold = self._uniform() * self.root_scores[self.root_count - 1]
            while chosen < self.root_count - 1 and self.root_scores[chosen] <= threshold:
                chosen += 1
        return self.roots[chosen]

    cdef int64_t _expand(self, int category, int start, int length, int64_t index) noexcept nogil:
        """Write a subtree from `index` on, and return the index after it."""
        cdef Edge edge = self._choose_edge(category, start, length)
        cdef int head = start, dependent = NO_DEPENDENT
        cdef int64_t middle, end = index + 1
        if edge.left != NO_CHILD:
            end = self._expand(edge.left, start, edge.split, end)
            head = self.nodes[index + 1].head
        if edge.right != NO_CHILD:
            middle = end
            end = self._expand(edge.right, start + edge.split, length - edge.split, middle)
            dependent = self.nodes[middle].head
            if self.grammar.head_side[edge.production]:
                head, dependent = dependent, head
        self.nodes[index] = Node(edge.production, start, start + length, head, dependent)
        return end

    cdef inline Edge _choose_edge(self, int category, int start, int length) noexcept nogil:
        cdef int index, chosen = 0
        cdef float inside
        if self.grammar.viterbi:
            for index in range(self._list_edges(category, start, length, INFINITY)):
                if self.edges[index].score > self.edges[chosen].score:
                    chosen = index
        else:
            # The edges' weights sum to the inside value, so listing can stop at the sampled one.
            inside = self.chart.values[
                self.chart.row(category, length) + start * self.chart.batch + self.member
            ]
            chosen = self._list_edges(category, start, length, self._uniform() * inside) - 1
        return self.edges[chosen]

    cdef int _list_edges(self, int category, int start, int length, double enough) noexcept nogil:
        """List edges of nonzero weight until their sum passes `enough`; return how many."""
        cdef int position = start * self.chart.batch + self.member
        cdef int index, word, split, right_position, count = 0
        cdef int32_t exponent = self._exponent(length, position)
        cdef bint viterbi = self.grammar.viterbi
        cdef uint64_t splits
        cdef double score, left, right, zero = self.chart.zero
        cdef Rule rule
        if length == 1 and self.chart.is_live(category, 0):
            score = self.chart.values[self.chart.row(category, 0) + position]
            if score > zero:
                score = score if viterbi else score * _wide_power_of_two(-exponent)
                self.edges[0] = Edge(
                    self.grammar.first_terminal + category, NO_CHILD, NO_CHILD, 0, score
                )
                count = 1
                enough -= score
                if enough < 0:
                    return count
        for index in range(
            self.grammar.unary_range[category, 0], self.grammar.unary_range[category, 1]
        ):
            rule = self.grammar.unary[index]
            if self.chart.is_live(rule.left, length):
                left = self.chart.values[self.chart.row(rule.left, length) + position]
                if left > zero:
                    score = left + rule.weight if viterbi else left * rule.weight
                    self.edges[count] = Edge(rule.production, rule.left, NO_CHILD, length, score)
                    count += 1
                    enough -= score
                    if enough < 0:
                        return count
        if length == 1:
            return count
        for index in range(
            self.grammar.binary_range[category, 0], self.grammar.binary_range[category, 1]
        ):
            rule = self.grammar.binary[index]
            if not self.chart.seen[rule.right] or length > rule.longest:
                continue
            for word in range(self.chart.mask_size):
                splits = self.chart.lengths[word, rule.left]
                if word == 0:
                    splits &= ~1ULL  # the words' own row is no child
                while splits:
                    split = 64 * word + lowest_bit(splits)
                    splits &= splits - 1
                    if split >= length:
                        break
                    if not self.chart.is_live(rule.right, length - split):
                        continue
                    right_position = position + split * self.chart.batch
                    left = self.chart.values[self.chart.row(rule.left, split) + position]
                    right = self.chart.values[
                        self.chart.row(rule.right, length - split) + right_position
                    ]
                    if viterbi:
                        score = left + right + rule.weight
                    else:
                        score = left * right * rule.weight * _wide_power_of_two(
                            self._exponent(split, position)
                            + self._exponent(length - split, right_position)
                            - exponent
                        )
                    self.edges[count] = Edge(rule.production, rule.left, rule.right, split, score)
                    count += score > zero
                    if not viterbi:
                        enough -= score
                        if enough < 0:
                            return count
        return count

    cdef inline int32_t _exponent(self, int length, int position) noexcept nogil:
        return self.chart.exponents[self.chart.row_offset[length] + position]

    cdef inline double _uniform(self) noexcept nogil:
        return (next_random(&self.random_state) >> 11) * (1.0 / 9007199254740992.0)


cdef inline double _wide_power_of_two(int64_t exponent) noexcept nogil:
    """With a double's range, no edge that the chart counted can vanish on the way down."""
    cdef int64_t bits = min(max(exponent + 1023, 0), 2046) << 52
    cdef double value = 0
    memcpy(&value, &bits, sizeof(double))
    return value
