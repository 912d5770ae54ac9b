"""Reading trees out of the chart from the top down: samples, or the Viterbi tree."""

cimport cython
from libc.math cimport INFINITY, M_LN2, log
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ccgctx._inside cimport Chart, Sentences
from ccgctx._util._common cimport lowest_bit, next_random
from ccgctx.chart._node cimport NO_DEPENDENT, Node
from ccgctx.grammar._weighted cimport Grammar, Rule

from functools import reduce
from itertools import product

import numpy as np

cdef enum:
    NONE = -1
    UNVISITED = -2
    MOST_EDGES = 500_000  # kept from one sample for the next

# One way to build a constituent. A unary edge has no right child, a word has neither.
cdef struct Edge:
    Node node  # with the heads of a word's node
    int32_t right_is_head
    int32_t left  # categories
    int32_t right
    int32_t split
    int32_t left_child  # constituents
    int32_t right_child
    int32_t next  # the constituent's following edge
    double score  # Viterbi's, or the total weight of the constituent's edges up to this one

# Successive numbers from 0 to 1, in units of 2 ** -32.
cdef struct Draws:
    uint32_t last
    uint32_t step

# A category over a span, with its edges as far as anyone has needed them.
cdef struct Constituent:
    int32_t category
    int16_t start
    int16_t length
    int32_t next  # another constituent of the same span
    int32_t first_edge
    int32_t last_edge
    int32_t next_rule  # the first binary rule whose edges are not listed yet
    Draws draws
    double inside
    double listed  # the total weight of the listed edges

_EDGE = np.dtype([("node", "i4,i2,i2,i2,i2"), ("links", "i4,i4,i4,i4,i4,i4,i4"), ("score", "f8")])
_CONSTITUENT = np.dtype("i4,i2,i2,i4,i4,i4,i4,u4,u4,f8,f8")

# Adding one of these over and over covers the unit interval evenly, since no fraction is near it:
# their continued fractions have only ones and twos.
cdef uint32_t EVEN_STEPS[16]
for number, terms in enumerate(product((1, 2), repeat=4)):
    fraction = reduce(lambda rest, term: 1 / (term + rest), [*terms * 8, 2], 0)
    EVEN_STEPS[number] = int(fraction * 2**32)


@cython.final
cdef class Descent:
    """Fills `chart` for these sentences, a batch at a time, and reads it.

    A sentence's samples mostly visit the same constituents, so their edges are listed only once.

    constituents, edges  those of the sentence being read
    spans                (words * words,) one constituent of each span
    roots, root_scores   the sentence's possible roots; their Viterbi scores or running total weight
    nodes                where the trees are being written
    """

    cdef Chart chart
    cdef Grammar grammar
    cdef Constituent[::1] constituents
    cdef Edge[::1] edges
    cdef Node[::1] nodes
    cdef double[::1] root_scores
    cdef int32_t[::1] roots, spans
    cdef int root_count, constituent_count, edge_count
    cdef int member  # the sentence being read, within its batch
    cdef uint64_t random_state
    cdef bint spread
    cdef Draws root_draws

    def __init__(self, Chart chart, Grammar grammar, Sentences sentences):
        chart.prepare(grammar, sentences)
        self.chart, self.grammar = chart, grammar
        self.constituents, self.edges = np.empty(256, _CONSTITUENT), np.empty(1024, _EDGE)
        self.spans = np.empty(chart.rows.shape[0] ** 2, dtype=np.int32)
        self.root_scores = np.empty(grammar.categories)
        self.roots = np.empty(grammar.categories, dtype=np.int32)

    def draw(self, const uint64_t[::1] seeds, Node[::1] nodes, int64_t[:, ::1] sizes, bint spread):
        """Write the chosen sentences' trees one after another.

        seeds   (sentences,) of each sentence's random stream
        nodes   written: each tree's nodes in pre-order; there must be room for the largest trees
        sizes   (sentences, samples) written: each tree's number of nodes, if there is a tree
        spread  whether each constituent's draws step evenly from a random start, or are independent

        Returns each sentence's log total weight or, with Viterbi, its best tree's log weight.
        """
        cdef int first = 0, batch, member, sentence, sample, root
        cdef int64_t start = 0, end
        totals = np.full(seeds.shape[0], -np.inf)
        cdef double[::1] log_totals = totals
        self.nodes, self.spread = nodes, spread
        with nogil:
            while first < self.chart.sentences.chosen.shape[0]:
                batch = self.chart.fill(first)
                for member in range(batch):
                    sentence = self.chart.sentences.chosen[first + member]
                    self.member, self.random_state = member, seeds[sentence]
                    log_totals[sentence] = self._list_roots()
                    self._forget()
                    self.root_draws = self._new_draws()
                    for sample in range(sizes.shape[1] if self.root_count else 0):
                        if self.edge_count > MOST_EDGES:
                            self._forget()
                        root = self._visit(self._choose_root(), 0, self.chart.words)
                        end = self._expand(root, start)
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
        self._forget()
        self._list_edges(self._visit(category, start, end - start), INFINITY)
        edges = self.edges.base[:self.edge_count].tolist()
        return [(node[0], *links[1:4], score) for node, links, score in edges]

    cdef inline void _forget(self) noexcept nogil:
        self.constituent_count = self.edge_count = 0
        memset(&self.spans[0], NONE, self.chart.words * self.chart.words * sizeof(int32_t))

    cdef double _list_roots(self) noexcept nogil:
        """Keep each root's Viterbi score or the running sum of weights; return the log total."""
        cdef int index, category, words = self.chart.words
        cdef double inside, weight, total = self.chart.zero
        self.root_count = 0
        for index in range(self.grammar.roots.shape[0]):
            category = self.grammar.roots[index]
            weight = self.grammar.root[category]
            inside = self.chart.value(category, words, self.member)
            if self.grammar.viterbi:
                self.root_scores[self.root_count] = inside + weight
                total = max(total, inside + weight)
            else:
                total += inside * weight
                self.root_scores[self.root_count] = total
            self.roots[self.root_count] = category
            self.root_count += inside != self.chart.zero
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
            threshold = self._uniform(&self.root_draws) * self.root_scores[self.root_count - 1]
            for index in range(self.root_count - 1):
                chosen += self.root_scores[index] <= threshold
        return self.roots[chosen]

    cdef int64_t _expand(self, int built, int64_t index) except -1 nogil:
        """Write a subtree from `index` on, and return the index after it."""
        cdef const Edge* edge = self._choose_edge(built)
        cdef int left = edge.left_child, right = edge.right_child
        cdef bint right_is_head = edge.right_is_head
        cdef int16_t left_head, right_head
        cdef int64_t middle, end
        self.nodes[index] = edge.node
        if left == NONE:
            return index + 1
        middle = self._expand(left, index + 1)
        left_head = self.nodes[index].head = self.nodes[index + 1].head
        if right == NONE:
            return middle
        end = self._expand(right, middle)
        right_head = self.nodes[middle].head
        self.nodes[index].head = right_head if right_is_head else left_head
        self.nodes[index].dependent = left_head if right_is_head else right_head
        return end

    cdef inline const Edge* _choose_edge(self, int built) except NULL nogil:
        """The edge, with its children visited."""
        cdef int chosen
        cdef double threshold
        if self.grammar.viterbi:
            chosen = self._best_edge(built)
        else:
            # The edges' weights sum to the inside value, so listing can stop at the sampled one.
            threshold = self._uniform(&self.constituents[built].draws)
            threshold *= self.constituents[built].inside
            if self.constituents[built].listed <= threshold:
                self._list_edges(built, threshold)
            chosen = self.constituents[built].first_edge
            while self.edges[chosen].score <= threshold and self.edges[chosen].next != NONE:
                chosen = self.edges[chosen].next
        if self.edges[chosen].left_child == UNVISITED:
            self._visit_children(chosen)
        return &self.edges[chosen]

    cdef int _best_edge(self, int built) except -1 nogil:
        self._list_edges(built, INFINITY)
        cdef int index = self.constituents[built].first_edge, best = index
        while index != NONE:
            if <float>self.edges[index].score > <float>self.edges[best].score:
                best = index
            index = self.edges[index].next
        return best

    cdef int _visit_children(self, int chosen) except -1 nogil:
        cdef Edge edge = self.edges[chosen]  # a copy, since visiting may move the edges
        cdef int middle = edge.node.start + edge.split
        edge.left_child = self._visit(edge.left, edge.node.start, edge.split)
        if edge.right != NONE:
            edge.right_child = self._visit(edge.right, middle, edge.node.end - middle)
        self.edges[chosen] = edge
        return 0

    cdef int _visit(self, int category, int start, int length) except -1 nogil:
        """The constituent's number. A new one starts with its word and its unary edges listed."""
        cdef int32_t* span = &self.spans[start * self.chart.words + length - 1]
        cdef int index, built = span[0], position = start * self.chart.batch + self.member
        cdef int first = self.grammar.unary_range[category, 0]
        cdef int stop = self.grammar.unary_range[category, 1]
        cdef double score, inside
        cdef const Rule* rule
        while built != NONE:
            if self.constituents[built].category == category:
                return built
            built = self.constituents[built].next
        built, inside = self.constituent_count, self.chart.value(category, length, position)
        if built == self.constituents.shape[0]:
            with gil:
                self.constituents = np.tile(self.constituents.base, 2)
        self.constituents[built] = Constituent(
            category, start, length, span[0], NONE, NONE,
            self.grammar.binary_range[category, length == 1], self._new_draws(), inside, 0,
        )
        span[0] = built
        self.constituent_count += 1
        if length == 1:
            score = inside if first == stop else self._word_score(category, start)
            self._add_edge(built, self.grammar.first_terminal + category, NONE, NONE, 0, score)
        for index in range(first, stop):
            rule = &self.grammar.unary[index]
            score = self.chart.value(rule.left, length, position)
            score = score + rule.weight if self.grammar.viterbi else score * rule.weight
            self._add_edge(built, rule.production, rule.left, NONE, length, score)
        return built

    cdef double _word_score(self, int category, int start) noexcept nogil:
        """What the word itself, apart from unary rules, gives to this category."""
        cdef int row = self.chart.sentences.row(self.chart.first + self.member, start)
        cdef int32_t exponent = self._exponent(1, start * self.chart.batch + self.member)
        cdef int64_t entry
        cdef float weight, factor = self.grammar.terminal[category]
        for entry in range(
            self.chart.sentences.row_start[row], self.chart.sentences.row_start[row + 1]
        ):
            if self.chart.sentences.category[entry] == category:
                weight = self.chart.sentences.weight[entry]
                if self.grammar.viterbi:
                    return weight + factor
                return weight * factor * _wide_power_of_two(-exponent)
        return self.chart.zero

    cdef int _list_edges(self, int built, double enough) except -1 nogil:
        """List further binary rules' edges, until the constituent's weigh more than `enough`."""
        cdef Constituent* constituent = &self.constituents[built]
        cdef int stop = self.grammar.binary_range[constituent.category, 1]
        cdef int word, split, index, count, length = constituent.length
        cdef int position = constituent.start * self.chart.batch + self.member
        cdef int32_t exponent = self._exponent(length, position)
        cdef uint64_t splits
        cdef double score, left, right
        cdef const Rule* rule
        cdef int found_split[64]
        cdef double found_score[64]
        while constituent.next_rule < stop and constituent.listed <= enough:
            rule = &self.grammar.binary[constituent.next_rule]
            constituent.next_rule += 1
            if rule.two_words and length > 2:
                continue
            for word in range(length // 64 + 1):
                splits, count = self.chart.lengths[word, rule.left], 0
                if word == length // 64:
                    splits &= (1ULL << length % 64) - 1
                # Most splits give nothing, at random, so they are sifted without a branch.
                while splits:
                    split = 64 * word + lowest_bit(splits)
                    splits &= splits - 1
                    left = self.chart.value(rule.left, split, position)
                    right = self.chart.value(
                        rule.right, length - split, position + split * self.chart.batch
                    )
                    score = left + right if self.grammar.viterbi else left * right
                    found_split[count], found_score[count] = split, score
                    count += score > self.chart.zero
                for index in range(count):
                    split, score = found_split[index], found_score[index]
                    if self.grammar.viterbi:
                        score += rule.weight
                    else:
                        score *= rule.weight * _wide_power_of_two(
                            self._exponent(split, position)
                            + self._exponent(length - split, position + split * self.chart.batch)
                            - exponent
                        )
                    self._add_edge(built, rule.production, rule.left, rule.right, split, score)
        return 0

    cdef inline int _add_edge(
        self, int built, int production, int left, int right, int split, double score
    ) except -1 nogil:
        cdef Constituent* constituent = &self.constituents[built]
        if not score > self.chart.zero:
            return 0
        if self.edge_count == self.edges.shape[0]:
            with gil:
                self.edges = np.tile(self.edges.base, 2)
        if not self.grammar.viterbi:
            constituent.listed += score
            score = constituent.listed
        cdef int start = constituent.start, end = start + constituent.length
        self.edges[self.edge_count] = Edge(
            Node(production, start, end, start, NO_DEPENDENT), self.grammar.head_side[production],
            left, right, split, NONE if left == NONE else UNVISITED, NONE, NONE, score,
        )
        if constituent.last_edge == NONE:
            constituent.first_edge = self.edge_count
        else:
            self.edges[constituent.last_edge].next = self.edge_count
        constituent.last_edge = self.edge_count
        self.edge_count += 1
        return 0

    cdef inline int32_t _exponent(self, int length, int position) noexcept nogil:
        return self.chart.exponents[self.chart.span_offset[length] + position]

    cdef inline Draws _new_draws(self) noexcept nogil:
        cdef uint64_t bits = next_random(&self.random_state)
        return Draws(bits >> 32, EVEN_STEPS[bits % 16])

    cdef inline double _uniform(self, Draws* draws) noexcept nogil:
        draws.last += draws.step if self.spread else next_random(&self.random_state)
        return draws.last * (1.0 / 4294967296.0)


cdef inline double _wide_power_of_two(int64_t exponent) noexcept nogil:
    """With a double's range, no edge that the chart counted can vanish on the way down."""
    cdef int64_t bits = min(max(exponent + 1023, 0), 2046) << 52
    cdef double value = 0
    memcpy(&value, &bits, sizeof(double))
    return value
