"""Scoring each word's possible heads from a network's outputs, and training that network.

An arc's score has three terms:

- how well what the dependent SEEKS matches what the head OFFERS;
- the dependent's taste for that DISTANCE and direction;
- for each word in between, how much what it BLOCKS matches what the dependent will not CROSS.

A word that is its own head is the root, and has only the second term.
"""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from ccgctx._util._common cimport FLUSH_DENORMALS, LANES, dispatched, get_float_mode, set_float_mode
from ccgctx.chart._node cimport NO_DEPENDENT, Node
from ccgctx.words.learned._network cimport Layers, add_lanes, add_scaled, multiply_lanes, softmax

import numpy as np

# Where each part starts among a token's outputs. Like the layout of any stored array, this is
# part of the model file's format.
cdef enum:
    SEEKS = 0
    OFFERS = 32
    BLOCKS = 64
    CROSS_LEFT = 80
    CROSS_RIGHT = 96
    DISTANCE = 112
    MATCH_SIZE = OFFERS - SEEKS
    BLOCK_SIZE = CROSS_LEFT - BLOCKS

# Summed over many words, the third term would otherwise make training diverge.
cdef float BLOCK_SCALE = 0.1  # part of the format too

FIRST_DISTANCE_OUTPUT = DISTANCE


def add_arc_scores(
    const float[:, ::1] outputs,
    const int64_t[::1] token_start,
    const int32_t[::1] distance_class,
    float[::1] scores,
):
    """Add one network's score of every arc.

    outputs         (tokens, outputs) the network's
    token_start     (sentences + 1,)
    distance_class  (2 * reach + 1,) for each offset of a head from its dependent, clipped to reach
    scores          for each token in turn, one for each word of its sentence as its head
    """
    cdef int sentence, dependent, length
    cdef int64_t place = 0
    with nogil:
        for sentence in range(token_start.shape[0] - 1):
            length = token_start[sentence + 1] - token_start[sentence]
            for dependent in range(length):
                _score_heads(
                    &outputs[token_start[sentence], 0], outputs.shape[1], length, dependent,
                    &distance_class[0], distance_class.shape[0] // 2, &scores[place],
                )
                place += length


def weigh_nodes(
    const Node[::1] nodes,
    const int64_t[::1] start,
    int samples,
    const int64_t[::1] token_start,
    const float[::1] arcs,
):
    """Shape (nodes,): the weight of the arc that each node makes; a root's has its own too.

    nodes, start, samples  as in `Trees`
    arcs                   laid out as the `scores` of `add_arc_scores`
    """
    cdef int sentence, length
    cdef int64_t tree, index, place = 0
    cdef Node node
    result = np.zeros(nodes.shape[0], dtype=np.float32)
    cdef float[::1] terms = result
    with nogil:
        for sentence in range(token_start.shape[0] - 1):
            length = token_start[sentence + 1] - token_start[sentence]
            for tree in range(sentence * samples, (sentence + 1) * samples):
                for index in range(start[tree], start[tree + 1]):
                    node = nodes[index]
                    if node.dependent != NO_DEPENDENT:
                        terms[index] = arcs[place + node.dependent * length + node.head]
                    if index == start[tree]:
                        terms[index] += arcs[place + node.head * (length + 1)]
            place += length * length
    return result


def learn_heads(
    Layers layers,
    const int64_t[::1] order,
    const int64_t[::1] token_start,
    const int32_t[::1] heads,
    const int32_t[::1] distance_class,
):
    """One step for each sentence in `order`, on the cross entropy of each word's head.

    heads  (tokens,) counted from 0 within the sentence
    """
    cdef int word, length, width = layers.second.shape[0]
    cdef int reach = distance_class.shape[0] // 2, longest = np.diff(token_start).max(initial=1)
    cdef int64_t step, first
    cdef const int32_t[::1] every = np.arange(width, dtype=np.int32)
    cdef float[:, ::1] hidden = np.empty((longest, layers.units), dtype=np.float32)
    cdef float[:, ::1] outputs = np.empty((longest, width), dtype=np.float32)
    cdef float[:, ::1] errors = np.empty((longest, width), dtype=np.float32)
    cdef float[::1] arcs = np.empty(longest, dtype=np.float32)
    cdef unsigned float_mode = get_float_mode()
    with nogil:
        set_float_mode(float_mode | FLUSH_DENORMALS)
        for step in range(order.shape[0]):
            first = token_start[order[step]]
            length = token_start[order[step] + 1] - first
            layers.next_step()
            errors[:length, :] = 0
            for word in range(length):
                layers.forward(first + word, &hidden[word, 0], &every[0], &outputs[word, 0], width)
            for word in range(length):
                arcs[:length] = 0
                _score_heads(
                    &outputs[0, 0], width, length, word, &distance_class[0], reach, &arcs[0]
                )
                softmax(&arcs[0], length)
                arcs[heads[first + word]] -= 1
                _blame_outputs(
                    &outputs[0, 0], &errors[0, 0], width, length, word, &distance_class[0], reach,
                    &arcs[0],
                )
            for word in range(length):
                layers.backward(first + word, &hidden[word, 0], &every[0], &errors[word, 0], width)
        set_float_mode(float_mode)


cdef inline int _distance_output(const int32_t* classes, int reach, int offset) noexcept nogil:
    return DISTANCE + classes[reach + min(max(offset, -reach), reach)]


cdef dispatched _score_heads(
    const float* outputs, int width, int length, int dependent, const int32_t* classes, int reach,
    float* scores,
) noexcept nogil:
    """Add to `scores`, for each word of a sentence, its score as the head of `dependent`."""
    cdef const float* own = outputs + dependent * width
    cdef const float* other
    cdef int side, direction, cross, head
    cdef float crossed[LANES]
    cdef float products[LANES]
    scores[dependent] += own[_distance_output(classes, reach, 0)]
    for side in range(2):
        direction, cross = 2 * side - 1, CROSS_RIGHT if side else CROSS_LEFT
        head = dependent + direction
        memset(crossed, 0, sizeof(crossed))
        while 0 <= head < length:
            other = outputs + head * width
            multiply_lanes(products, own + SEEKS, other + OFFERS, MATCH_SIZE)
            add_scaled(products, BLOCK_SCALE, crossed, LANES)
            scores[head] += add_lanes(products)
            scores[head] += own[_distance_output(classes, reach, head - dependent)]
            multiply_lanes(products, own + cross, other + BLOCKS, BLOCK_SIZE)
            add_scaled(crossed, 1, products, LANES)
            head += direction


cdef dispatched _blame_outputs(
    const float* outputs, float* errors, int width, int length, int dependent,
    const int32_t* classes, int reach, const float* arc_errors,
) noexcept nogil:
    """Add to `errors` the gradient at the outputs, given that at the scores of `_score_heads`."""
    cdef int own = dependent * width, other, side, cross, head
    cdef float beyond
    errors[own + _distance_output(classes, reach, 0)] += arc_errors[dependent]
    for side in range(2):
        cross, beyond = own + (CROSS_RIGHT if side else CROSS_LEFT), 0
        head = length - 1 if side else 0
        while head != dependent:
            other = head * width
            errors[own + _distance_output(classes, reach, head - dependent)] += arc_errors[head]
            add_scaled(errors + own + SEEKS, arc_errors[head], outputs + other + OFFERS, MATCH_SIZE)
            add_scaled(errors + other + OFFERS, arc_errors[head], outputs + own + SEEKS, MATCH_SIZE)
            add_scaled(errors + cross, beyond, outputs + other + BLOCKS, BLOCK_SIZE)
            add_scaled(errors + other + BLOCKS, beyond, outputs + cross, BLOCK_SIZE)
            beyond += BLOCK_SCALE * arc_errors[head]
            head += -1 if side else 1
