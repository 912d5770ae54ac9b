"""Gamma draws for words that may take any category.

Such words times all categories are too many numbers to keep, so each word's row is a function of
a key and can be drawn again wherever it is needed. numpy's generators can neither jump to a row
cheaply nor draw a vector at a time; this is Marsaglia and Tsang's method, free of branches.
"""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ccgctx._common cimport (
    LANES, bits_of_float, dispatched, float_from_bits, next_random, power_of_two,
)

import numpy as np

cdef float LN2 = 0.69314718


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
            state = key + <uint64_t>word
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
    cdef float shape, centre, normal, step, cube, boost, slack
    for index in range((count + LANES - 1) // LANES * LANES):
        # Gamma(a) is Gamma(a + 1) times uniform ** (1 / a), which suits every shape.
        shape = shapes[index]
        centre = shape + <float>(2.0 / 3.0)
        normal = sqrtf(-2 * _log(_uniform(key, 4 * index))) * _sine(_uniform(key, 4 * index + 1))
        step = 1 + normal / sqrtf(9 * centre)
        cube = step * step * step
        slack = normal * normal / 2 + centre * (1 - cube + _log(max(cube, <float>1e-30)))
        boost = _exp(_log(_uniform(key, 4 * index + 2)) / shape)
        draws[index] = centre * cube * boost if (
            (step > 0) & (_log(_uniform(key, 4 * index + 3)) < slack)
        ) else -1


cdef inline float _uniform(uint64_t key, uint32_t counter) noexcept nogil:
    """A hash of the key and the counter, strictly between 0 and 1."""
    cdef uint32_t bits = <uint32_t>key + counter * 0x9E3779B9U
    bits = (bits ^ (bits >> 16)) * 0x7FEB352DU ^ <uint32_t>(key >> 32)
    bits = (bits ^ (bits >> 15)) * 0x846CA68BU
    bits = (bits ^ (bits >> 16)) * 0x7FEB352DU
    return (<int32_t>(bits >> 9) + <float>0.5) * <float>(1.0 / 8388608.0)


cdef inline float _log(float value) noexcept nogil:
    # Split off a power of two, leaving m near 1; then ln m = 2 artanh((m - 1) / (m + 1)).
    cdef int32_t exponent = (bits_of_float(value) - 0x3F3504F3) >> 23
    cdef float mantissa = float_from_bits(bits_of_float(value) - exponent * (1 << 23))
    cdef float ratio = (mantissa - 1) / (mantissa + 1)
    cdef float square = ratio * ratio
    return exponent * LN2 + 2 * ratio * (
        1 + square * (<float>(1.0 / 3.0) + square * (<float>0.2 + square * <float>(1.0 / 7.0)))
    )


cdef inline float _exp(float value) noexcept nogil:
    """For values of at most 0."""
    value = max(value, <float>-100)
    cdef int32_t exponent = <int32_t>(value / LN2 - <float>0.5)
    cdef float rest = value - exponent * LN2
    cdef float series = 1
    cdef int term
    for term in range(6, 0, -1):
        series = 1 + series * rest * <float>(1.0 / term)
    return series * power_of_two(exponent)


cdef inline float _sine(float fraction) noexcept nogil:
    """The sine at this fraction of the way from -90 to 90 degrees."""
    cdef float angle = (fraction - <float>0.5) * <float>3.14159265
    cdef float series = 1
    cdef int term
    for term in range(10, 0, -2):
        series = 1 - series * angle * angle * <float>(1.0 / (term * (term + 1)))
    return angle * series
