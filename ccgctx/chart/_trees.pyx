"""Copying, comparing and reading trees as arrays. `nodes` and `start` are as in `Trees`."""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp, memcpy

from ccgctx.chart._node cimport Node

import numpy as np


def gather(
    const Node[::1] nodes,
    const int64_t[::1] start,
    const Node[::1] other_nodes,
    const int64_t[::1] other_start,
    const int64_t[::1] trees,
):
    """The nodes of some trees, and where each starts. The other trees are numbered after these."""
    cdef int64_t place, tree, own = start.shape[0] - 1, everything = own + other_start.shape[0] - 1
    cdef const int64_t* bounds
    starts = np.zeros(trees.shape[0] + 1, dtype=np.int64)
    cdef int64_t[::1] new_start = starts
    for place in range(trees.shape[0]):
        tree = trees[place]
        if not 0 <= tree < everything:
            raise IndexError(f"there is no tree {tree}")
        bounds = &start[tree] if tree < own else &other_start[tree - own]
        new_start[place + 1] = new_start[place] + bounds[1] - bounds[0]
    result = np.empty(new_start[trees.shape[0]], dtype=nodes.base.dtype)
    cdef Node[::1] new_nodes = result
    for place in range(trees.shape[0]):
        tree = trees[place]
        if new_start[place] < new_start[place + 1]:
            memcpy(
                &new_nodes[new_start[place]],
                &nodes[start[tree]] if tree < own else &other_nodes[other_start[tree - own]],
                (new_start[place + 1] - new_start[place]) * sizeof(Node),
            )
    return result, starts


def differ(
    const Node[::1] nodes,
    const int64_t[::1] start,
    const Node[::1] other_nodes,
    const int64_t[::1] other_start,
):
    """Whether each tree differs from the other of the same number."""
    cdef int64_t tree, size
    result = np.empty(start.shape[0] - 1, dtype=np.bool_)
    cdef uint8_t[::1] differs = result
    for tree in range(differs.shape[0]):
        size = start[tree + 1] - start[tree]
        differs[tree] = size != other_start[tree + 1] - other_start[tree] or size > 0 and (
            memcmp(&nodes[start[tree]], &other_nodes[other_start[tree]], size * sizeof(Node)) != 0
        )
    return result


def sums(const floating[::1] values, const int64_t[::1] start):
    """For each tree, the sum of its nodes' `values`; -inf if it has no nodes."""
    cdef int64_t tree, index
    cdef double total
    result = np.empty(start.shape[0] - 1)
    cdef double[::1] totals = result
    for tree in range(totals.shape[0]):
        total = 0 if start[tree] < start[tree + 1] else -INFINITY
        for index in range(start[tree], start[tree + 1]):
            total += values[index]
        totals[tree] = total
    return result


def token_supertags(
    const Node[::1] nodes,
    const int64_t[::1] start,
    const int64_t[::1] token_start,
    int first_terminal,
):
    """Each token's supertag in the tree of its sentence; -1 if there is no tree.

    token_start     (trees + 1,) where each tree's tokens begin
    first_terminal  supertag t's production is this plus t
    """
    cdef int64_t tree, index
    result = np.full(token_start[token_start.shape[0] - 1], -1, dtype=np.int32)
    cdef int32_t[::1] tags = result
    for tree in range(start.shape[0] - 1):
        for index in range(start[tree], start[tree + 1]):
            # Pre-order reaches a word's own node last of all that start at it.
            tags[token_start[tree] + nodes[index].start] = nodes[index].production - first_terminal
    return result
