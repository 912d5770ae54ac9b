"""Gamma draws for words that may take any category.

Such words times all categories are too many numbers to keep, so each word's row is a function of
a key and can be drawn again wherever it is needed. numpy's generators can neither jump to a row
cheaply nor draw a vector at a time; this is Marsaglia and Tsang's method, free of branches.
"""

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint64_t

from ccgctx._util._common cimport LANES, bits_of_float, dispatched, float_from_bits, next_random
from ccgctx._util._lanewise cimport HALF, ONE, TWO, hashed_uniform, vector_exp, vector_log

import numpy as np


def draw_rows(
    uint64_t key,
    const int32_t[::1] words,
    const float[::1] frequency,
    const float[::1] base,
    const float[::1] slope,
    const int64_t[::1] seen_start,
    const int32_t[::1] seen_column,
):
    """A row of draws for each of `words`, with shapes `base + frequency[word] * slope`.

    Each entry of `seen_column[seen_start[word]:seen_start[word + 1]]` adds 1 to a shape.
    """
    cdef int row, column, word, columns = base.shape[0]
    cdef int padded = (columns + LANES - 1) // LANES * LANES
    cdef int64_t entry
    cdef uint64_t state
    result = np.empty((words.shape[0], columns), dtype=np.float32)
    cdef float[:, ::1] rows = result
    cdef float[::1] shapes = np.ones(padded + LANES, dtype=np.float32)
    cdef float[::1] draws = np.empty(padded + LANES, dtype=np.float32)
    cdef int32_t[::1] pending = np.empty(padded + 1, dtype=np.int32)
    cdef int count, index, retry
    with nogil:
        for row in range(words.shape[0]):
            word = words[row]
            state = key ^ <uint64_t>word * 0xD1342543DE82EF95ULL
            state = next_random(&state)
            for column in range(columns):
                shapes[column] = base[column] + frequency[word] * slope[column]
                pending[column] = column
            for entry in range(seen_start[word], seen_start[word + 1]):
                shapes[seen_column[entry]] += 1
            count = columns
            while count:
                _attempt(next_random(&state), &shapes[0], &draws[0], count)
                retry = 0
                for index in range(count):
                    rows[row, pending[index]] = draws[index]
                    pending[retry], shapes[retry] = pending[index], shapes[index]
                    retry += draws[index] < 0
                count = retry
    return result


cdef dispatched _attempt(uint64_t key, const float* shapes, float* draws, int count) noexcept nogil:
    """One try at each draw; a rejected one is negative."""
    cdef int index
    cdef float centre, normal, step, cube, slack, boost, draw
    cdef bint accepted
    for index in range((count + LANES - 1) // LANES * LANES):
        # Gamma(a) is Gamma(a + 1) times uniform ** (1 / a), which suits every shape.
        centre = shapes[index] + <float>(2.0 / 3.0)
        normal = sqrtf(-TWO * vector_log(hashed_uniform(key, 4 * index)))
        normal *= _sine(hashed_uniform(key, 4 * index + 1))
        step = ONE + normal / sqrtf(<float>9 * centre)
        cube = step * step * step
        slack = HALF * normal * normal + centre * (ONE - cube + vector_log(fabsf(cube)))
        accepted = (step > 0) & (vector_log(hashed_uniform(key, 4 * index + 2)) < slack)
        boost = vector_exp(vector_log(hashed_uniform(key, 4 * index + 3)) / shapes[index])
        draw = centre * cube * boost + <float>1e-37  # never 0, which has no negative
        draws[index] = float_from_bits(bits_of_float(draw) | (accepted - 1) << 31)


cdef inline float _sine(float fraction) noexcept nogil:
    """The sine at this fraction of the way from -90 to 90 degrees."""
    cdef float angle = (fraction - HALF) * <float>3.14159265
    cdef float series = ONE
    cdef int term
    for term in range(10, 0, -2):
        series = ONE - series * (angle * angle * <float>(1.0 / (term * (term + 1))))
    return angle * series
