"""A local proposal: a tree with one subtree taken from another sample of the same sentence.

Where the two trees share a constituent (span, category and head word), they may swap what lies
inside it. The swap keeps the product of their PCFG probabilities, and undoes itself. The shared
constituents with different insides are the same before and after, and one of them is chosen
uniformly. So, as with a whole tree, only the tree factors enter the acceptance ratio.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t

from ccgctx._util._common cimport next_random
from ccgctx.chart._node cimport Node

import numpy as np


def graft(
    const Node[::1] own,
    const int64_t[::1] own_start,
    const Node[::1] donor,
    const int64_t[::1] donor_start,
    const int32_t[::1] parent,
    uint64_t seed,
):
    """The nodes of each sentence's new tree, and where each starts. There is none for a sentence
    whose two trees have nothing to swap.

    own, own_start      one tree for each sentence, as in `Trees`
    donor, donor_start  another
    parent              (productions,) each production's category
    """
    cdef int64_t sentence, first, second, other, cut, insert, choices, written = 0
    result = np.empty(own.shape[0] + donor.shape[0], dtype=np.asarray(own).dtype)
    starts = np.zeros_like(own_start)
    cdef Node[::1] nodes = result
    cdef int64_t[::1] start = starts
    with nogil:
        for sentence in range(start.shape[0] - 1):
            choices = cut = insert = 0
            second = donor_start[sentence]
            # Both trees are in order of their spans, so one pass pairs the equal ones.
            for first in range(own_start[sentence], own_start[sentence + 1]):
                while second < donor_start[sentence + 1] and _precedes(donor[second], own[first]):
                    second += 1
                for other in range(second, donor_start[sentence + 1]):
                    if _precedes(own[first], donor[other]):
                        break
                    if (
                        parent[own[first].production] == parent[donor[other].production]
                        and own[first].head == donor[other].head
                        and _differ(own, first, own_start[sentence + 1], donor, other)
                    ):
                        choices += 1
                        if next_random(&seed) % choices == 0:
                            cut, insert = first, other
            if choices:
                written = _copy(own, own_start[sentence], cut, nodes, written)
                other = _subtree_end(donor, insert, donor_start[sentence + 1])
                written = _copy(donor, insert, other, nodes, written)
                first = _subtree_end(own, cut, own_start[sentence + 1])
                written = _copy(own, first, own_start[sentence + 1], nodes, written)
            start[sentence + 1] = written
    return result[:written], starts


cdef inline bint _precedes(Node first, Node second) noexcept nogil:
    return first.start < second.start or (first.start == second.start and first.end > second.end)


cdef inline int64_t _subtree_end(const Node[::1] nodes, int64_t top, int64_t limit) noexcept nogil:
    cdef int64_t end = top + 1
    while end < limit and nodes[end].start < nodes[top].end:
        end += 1
    return end


cdef inline bint _differ(
    const Node[::1] own, int64_t top, int64_t limit, const Node[::1] donor, int64_t other
) noexcept nogil:
    """Productions in pre-order determine a subtree, so neither can be a prefix of the other."""
    cdef int64_t index = top
    while index < limit and own[index].start < own[top].end:
        if own[index].production != donor[other + index - top].production:
            return True
        index += 1
    return False


cdef inline int64_t _copy(
    const Node[::1] source, int64_t first, int64_t stop, Node[::1] target, int64_t written
) noexcept nogil:
    cdef int64_t index
    for index in range(first, stop):
        target[written + index - first] = source[index]
    return written + stop - first
