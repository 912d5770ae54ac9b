"""Counting and scoring trees in their array form. See `ccgctx.chart.trees` for the layout.

Context tables have the shape (2, categories, tags + 1): the left side then the right, and the
last tag stands for the edge of the sentence.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from ccgctx._util._common cimport END, Node

import numpy as np


cdef inline int64_t _read_tags(
    const Node[:, ::1] trees,
    int sample,
    int64_t slot,
    int first_terminal,
    int edge,
    int32_t[::1] tags,
) noexcept nogil:
    """Put word i's supertag at `tags[i + 1]`, between edges; return the index of the tree's END."""
    cdef int64_t index = slot
    tags[0] = edge
    while trees[sample, index].production != END:
        # Pre-order reaches a word's own node last of all that start at it.
        tags[trees[sample, index].start + 1] = trees[sample, index].production - first_terminal
        index += 1
    if index > slot:
        tags[trees[sample, slot].end + 1] = edge
    return index


def score_contexts(
    const Node[:, ::1] trees,
    const int64_t[::1] slots,
    const int32_t[::1] parent,
    int first_terminal,
    const float[:, :, ::1] log_weights,
):
    """The log context factor of each tree, shaped (sentences, samples); -inf for an empty tree."""
    cdef int sentence, sample, category, edge = log_weights.shape[2] - 1
    cdef int64_t index, end
    cdef double total
    cdef Node node
    result = np.empty((slots.shape[0] - 1, trees.shape[0]))
    cdef double[:, ::1] scores = result
    cdef int32_t[::1] tags = _room_for_tags(slots)
    with nogil:
        for sample in range(trees.shape[0]):
            for sentence in range(scores.shape[0]):
                end = _read_tags(trees, sample, slots[sentence], first_terminal, edge, tags)
                total = 0 if end > slots[sentence] else -INFINITY
                for index in range(slots[sentence], end):
                    node = trees[sample, index]
                    category = parent[node.production]
                    total += log_weights[0, category, tags[node.start]]
                    total += log_weights[1, category, tags[node.end + 1]]
                scores[sentence, sample] = total
    return result


def score_rules(
    const Node[:, ::1] trees,
    const int64_t[::1] slots,
    const int64_t[::1] token_start,
    int first_terminal,
    const double[::1] log_weights,
    int32_t[::1] supertags,
):
    """The summed weight of each first tree's productions. Also writes its words' supertags."""
    cdef int sentence
    cdef int64_t index
    cdef Node node
    result = np.zeros(slots.shape[0] - 1)
    cdef double[::1] scores = result
    with nogil:
        for sentence in range(scores.shape[0]):
            for index in range(slots[sentence], slots[sentence + 1]):
                node = trees[0, index]
                if node.production == END:
                    break
                scores[sentence] += log_weights[node.production]
                supertags[token_start[sentence] + node.start] = node.production - first_terminal
    return result


def count(
    const Node[:, ::1] trees,
    const int64_t[::1] slots,
    const int64_t[::1] token_start,
    const int32_t[::1] parent,
    int first_terminal,
    double[::1] productions,
    double[::1] roots,
    float[:, :, ::1] contexts,
    int32_t[::1] supertags,
):
    """Add each sentence's first tree to the three tallies, and write its words' supertags."""
    cdef int sentence, category, word, edge = contexts.shape[2] - 1
    cdef int64_t index, end, slot
    cdef Node node
    cdef int32_t[::1] tags = _room_for_tags(slots)
    with nogil:
        for sentence in range(slots.shape[0] - 1):
            slot = slots[sentence]
            end = _read_tags(trees, 0, slot, first_terminal, edge, tags)
            if end == slot:
                continue
            roots[parent[trees[0, slot].production]] += 1
            for word in range(trees[0, slot].end):
                supertags[token_start[sentence] + word] = tags[word + 1]
            for index in range(slot, end):
                node = trees[0, index]
                category = parent[node.production]
                productions[node.production] += 1
                contexts[0, category, tags[node.start]] += 1
                contexts[1, category, tags[node.end + 1]] += 1


def adopt(
    Node[:, ::1] current,
    const Node[:, ::1] proposals,
    const int64_t[::1] slots,
    const Py_ssize_t[::1] chosen,
):
    """Replace each tree by its chosen proposal, if not negative; return which trees changed."""
    cdef int sentence
    cdef int64_t index
    cdef Node node
    result = np.zeros(chosen.shape[0], dtype=np.uint8)
    cdef uint8_t[::1] changed = result
    with nogil:
        for sentence in range(chosen.shape[0]):
            if chosen[sentence] < 0:
                continue
            for index in range(slots[sentence], slots[sentence + 1]):
                node = proposals[chosen[sentence], index]
                # Productions in pre-order determine the spans too.
                changed[sentence] |= node.production != current[0, index].production
                current[0, index] = node
                if node.production == END:
                    break
    return result.view(np.bool_)


def _room_for_tags(slots):
    return np.empty(np.diff(slots).max(initial=0) + 2, dtype=np.int32)
