"""The best projective dependency tree with one root, by Eisner's (1996) algorithm."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

import numpy as np


def best_heads(const float[::1] arcs, const int64_t[::1] token_start):
    """Shape (tokens,): each word's head, from 0 within its sentence; the root is its own.

    arcs  for each token in turn, the score of each word of its sentence as its head
    """
    cdef Chart chart = Chart(np.diff(token_start).max(initial=1))
    cdef int sentence, length
    cdef int64_t place = 0
    result = np.zeros(token_start[token_start.shape[0] - 1], dtype=np.int32)
    cdef int32_t[::1] heads = result
    with nogil:
        for sentence in range(token_start.shape[0] - 1):
            length = token_start[sentence + 1] - token_start[sentence]
            chart.fill(&arcs[place], length)
            chart.read(&arcs[place], length, &heads[token_start[sentence]])
            place += length * length
    return result


@cython.final
cdef class Chart:
    """Each table is indexed by a span's head, and then by its other end.

    complete    the best score of the head with all its dependents as far as that end
    incomplete  the best score of the span, given that the other end depends on the head
    *_split     where the two parts of that best one meet
    """

    cdef float[:, ::1] complete, incomplete
    cdef int32_t[:, ::1] complete_split, incomplete_split

    def __init__(self, longest):
        self.complete, self.incomplete = np.zeros((2, longest, longest), dtype=np.float32)
        self.complete_split, self.incomplete_split = np.zeros((2, longest, longest), dtype=np.int32)

    cdef void fill(self, const float* arcs, int length) noexcept nogil:
        cdef int width, first, last, middle, split
        cdef float best, score
        for width in range(1, length):
            for first in range(length - width):
                last, best, split = first + width, -INFINITY, first
                for middle in range(first, last):
                    score = self.complete[first, middle] + self.complete[last, middle + 1]
                    if score > best:
                        best, split = score, middle
                self.incomplete[first, last] = best + arcs[last * length + first]
                self.incomplete[last, first] = best + arcs[first * length + last]
                self.incomplete_split[first, last] = split
                self._complete(first, last, first + 1, last + 1)
                self._complete(last, first, first, last)

    cdef inline void _complete(self, int head, int end, int start, int stop) noexcept nogil:
        """The head's outermost dependent lies from `start` up to `stop`."""
        cdef int dependent, split = start
        cdef float score, best = -INFINITY
        for dependent in range(start, stop):
            score = self.incomplete[head, dependent] + self.complete[dependent, end]
            if score > best:
                best, split = score, dependent
        self.complete[head, end], self.complete_split[head, end] = best, split

    cdef void read(self, const float* arcs, int length, int32_t* heads) noexcept nogil:
        cdef int word, root = 0
        cdef float score, best = -INFINITY
        for word in range(length):
            score = self.complete[word, 0] + self.complete[word, length - 1]
            score += arcs[word * (length + 1)]
            if score > best:
                best, root = score, word
        heads[root] = root
        self._read_span(root, 0, heads)
        self._read_span(root, length - 1, heads)

    cdef void _read_span(self, int head, int end, int32_t* heads) noexcept nogil:
        if head == end:
            return
        cdef int dependent = self.complete_split[head, end]
        cdef int first = min(head, dependent), last = max(head, dependent)
        heads[dependent] = head
        self._read_span(first, self.incomplete_split[first, last], heads)
        self._read_span(last, self.incomplete_split[first, last] + 1, heads)
        self._read_span(dependent, end, heads)
