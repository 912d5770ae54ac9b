"""Many gamma draws at once, several times as fast as numpy, which draws one at a time.

This is Marsaglia and Tsang's method, free of branches.
"""

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from ccgctx._util._common cimport LANES, dispatched, inlined, next_random, unshared
from ccgctx._util._lanewise cimport HALF, ONE, TWO, hashed_uniform, vector_exp, vector_log

cdef enum:
    BLOCK = 1_024


def draw_gammas(uint64_t key, float[::1] shapes):
    """Replace each shape by a draw, which depends only on the key and the shapes."""
    with nogil:
        draw_in_place(key, &shapes[0], shapes.shape[0])


cdef void draw_in_place(uint64_t key, float* shapes, int64_t size) noexcept nogil:
    cdef int64_t block
    for block in range((size + BLOCK - 1) // BLOCK):
        _draw_block(&key, shapes + block * BLOCK, min(size - block * BLOCK, <int64_t>BLOCK))


cdef dispatched _draw_block(uint64_t* state, float* result, int count) noexcept nogil:
    cdef int index, retry
    cdef int pending[BLOCK]
    cdef float shapes[BLOCK]
    cdef float draws[BLOCK]
    for index in range(BLOCK):
        pending[index], shapes[index] = index, 1
    memcpy(shapes, result, count * sizeof(float))
    while count:
        _attempt(next_random(state), shapes, draws, (count + LANES - 1) // LANES * LANES)
        retry = 0
        for index in range(count):
            result[pending[index]] = draws[index]
            pending[retry], shapes[retry] = pending[index], shapes[index]
            retry += draws[index] < 0
        count = retry


cdef inlined _attempt(uint64_t key, const float* shapes, unshared draws, int count) noexcept nogil:
    """One try at each draw; a rejected one is negative. Short loops overlap better than one."""
    cdef int index
    cdef float centre, normal, step, cube, boost, draw
    cdef float margins[BLOCK]
    for index in range(count):
        draws[index] = sqrtf(-TWO * vector_log(hashed_uniform(key, 3 * index)))
    for index in range(count):
        draws[index] *= _sine(hashed_uniform(key, 3 * index + 1))
    for index in range(count):
        margins[index] = vector_log(hashed_uniform(key, 3 * index + 2))
    for index in range(count):
        # Gamma(a) is Gamma(a + 1) times uniform ** (1 / a), which suits every shape.
        centre, normal = shapes[index] + <float>(2.0 / 3.0), draws[index]
        step = ONE + normal / sqrtf(<float>9 * centre)
        cube = step * step * step
        margins[index] -= HALF * normal * normal + centre * (ONE - cube + vector_log(fabsf(cube)))
        draws[index] = centre * cube
    for index in range(count):
        # The margin by which a draw is accepted is itself the logarithm of a fresh uniform.
        boost = vector_exp(-fabsf(margins[index]) / shapes[index])
        draw = fabsf(draws[index]) * boost + <float>1e-37  # never 0, which has no negative
        draws[index] = draw if (draws[index] > 0) & (margins[index] < 0) else -draw


cdef inline float _sine(float fraction) noexcept nogil:
    """The sine at this fraction of the way from -90 to 90 degrees."""
    cdef float angle = (fraction - HALF) * <float>3.14159265
    cdef float series = ONE
    cdef int term
    for term in range(10, 0, -2):
        series = ONE - series * (angle * angle * <float>(1.0 / (term * (term + 1))))
    return angle * series
