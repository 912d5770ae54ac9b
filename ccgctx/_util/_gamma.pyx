"""Many gamma draws at once, several times as fast as numpy, which draws one at a time.

This is Marsaglia and Tsang's method, free of branches.
"""

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int64_t, uint64_t

from ccgctx._util._common cimport LANES, bits_of_float, dispatched, float_from_bits, next_random
from ccgctx._util._lanewise cimport HALF, ONE, TWO, hashed_uniform, vector_exp, vector_log

cdef enum:
    BLOCK = 1_024


def draw_gammas(uint64_t key, float[::1] shapes):
    """Replace each shape by a draw, which depends only on the key and the shapes."""
    cdef int64_t block, first
    cdef int count, index, retry
    cdef int pending[BLOCK]
    cdef float waiting[BLOCK]
    cdef float draws[BLOCK]
    with nogil:
        for index in range(BLOCK):
            waiting[index] = 1
        for block in range((shapes.shape[0] + BLOCK - 1) // BLOCK):
            first = block * BLOCK
            count = min(shapes.shape[0] - first, <int64_t>BLOCK)
            for index in range(count):
                pending[index], waiting[index] = index, shapes[first + index]
            while count:
                _attempt(next_random(&key), waiting, draws, count)
                retry = 0
                for index in range(count):
                    shapes[first + pending[index]] = draws[index]
                    if draws[index] < 0:
                        pending[retry], waiting[retry] = pending[index], waiting[index]
                        retry += 1
                count = retry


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
