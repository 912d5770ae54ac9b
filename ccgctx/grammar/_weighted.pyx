"""A weighted grammar, indexed for filling the chart and for reading trees out of it."""

cimport cython
from libc.stdint cimport int32_t, uint64_t

import numpy as np

RULE = np.dtype(
    [(name, np.int32) for name in ("parent", "left", "right")]
    + [("weight", np.float32), ("production", np.int32), ("two_words", np.int32)]
)
_JOIN = np.dtype([("left", "i4"), ("right", "i4"), ("weight", "f4"), ("run", "i4")])


@cython.final
cdef class RuleSets:
    """For each category, the set of rules that have it as this child, less the set's empty words.

    start       (categories + 1,) where each category's words begin
    word, bits  a word's place in the set, and its 64 bits
    """

    def __init__(self, const int32_t[:] children, int categories):
        cdef const Py_ssize_t[::1] order = np.argsort(children, kind="stable")
        cdef int category, rule, place = 0, count = 0
        self.start = np.zeros(categories + 1, dtype=np.int32)
        self.word = np.empty(order.shape[0], dtype=np.int32)
        self.bits = np.zeros(order.shape[0], dtype=np.uint64)
        for category in range(categories):
            while place < order.shape[0] and children[order[place]] == category:
                rule = order[place]
                count += count == self.start[category] or self.word[count - 1] != rule // 64
                self.word[count - 1] = rule // 64
                self.bits[count - 1] |= 1ULL << rule % 64
                place += 1
            self.start[category + 1] = count


@cython.final
cdef class Grammar:
    """Weighted rules over integer categories. With `viterbi`, all weights are logarithms.

    binary, unary   `RULE` arrays, each parent's rules together; `unary` has children first
    head_side       (productions,) 1 where the right child is the head, otherwise 0
    terminal        (categories,) a factor on each word of that category
    root            (categories,)
    merit, beam     a span drops each category whose value times its merit is at most `beam` times
                    the span's best such product; Viterbi needs merits of 1
    first_terminal  category c's terminal production is this plus c
    tags, roots     the categories that have any weight as a word; as the root
    parents         those that a binary rule builds
    joins           the binary rules in the order of the sets' bits
    run_parent      the parent of each run of them
    long_joins      the set of those that may build more than two words
    """

    def __init__(
        self, binary, unary, head_side, terminal, root, merit, beam, first_terminal, viterbi
    ):
        self.head_side, self.merit, self.beam = head_side, merit, beam
        self.categories = len(root)
        self.binary, self.unary = binary, unary
        self.binary_range = _ranges(self.binary, self.categories)
        self.unary_range = _ranges(self.unary, self.categories)
        self.terminal, self.root = terminal, root
        zero = -np.inf if viterbi else 0
        self.tags, self.roots = np.flatnonzero(terminal > zero), np.flatnonzero(root > zero)
        self.parents = np.flatnonzero(self.binary_range.base[:, 1])
        self.first_terminal, self.viterbi = first_terminal, viterbi
        # Rules of common categories go together, so that a pruned set fills few words.
        left, right = binary["left"], binary["right"]
        self._order_joins(np.argsort(-np.minimum(merit[left], merit[right]), kind="stable"))

    cdef void _order_joins(self, const Py_ssize_t[::1] order) except *:
        cdef int index, run = -1, count = order.shape[0]
        cdef Rule rule
        joins = np.empty(count, dtype=_JOIN)
        self.joins, self.run_parent = joins, np.empty(count + 1, dtype=np.int32)
        self.long_joins = np.zeros(count // 64 + 1, dtype=np.uint64)
        for index in range(count):
            rule = self.binary[order[index]]
            run += run < 0 or rule.parent != self.run_parent[run]
            self.run_parent[run] = rule.parent
            self.joins[index] = Join(rule.left, rule.right, rule.weight, run)
            self.long_joins[index // 64] |= <uint64_t>(not rule.two_words) << index % 64
        self.with_left = RuleSets(joins["left"], self.categories)
        self.with_right = RuleSets(joins["right"], self.categories)


cdef int32_t[:, ::1] _ranges(const Rule[::1] rules, int categories):
    """Where each parent's rules start and stop."""
    cdef int32_t[:, ::1] ranges = np.zeros((categories, 2), dtype=np.int32)
    cdef int index
    for index in range(rules.shape[0]):
        if not ranges[rules[index].parent, 1]:
            ranges[rules[index].parent, 0] = index
        ranges[rules[index].parent, 1] = index + 1
    return ranges
