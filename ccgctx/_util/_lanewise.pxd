# Single-precision functions without branches or calls, so that loops over them vectorise.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from ccgctx._util._common cimport bits_of_float, float_from_bits, power_of_two

# Cython writes every literal as a double, which would halve the lanes.
cdef extern from *:
    const float HALF "0.5f"
    const float ONE "1.0f"
    const float TWO "2.0f"
    const float LN2 "0.69314718f"


cdef inline float hashed_uniform(uint64_t key, uint32_t counter) noexcept nogil:
    """A hash of the key and the counter, strictly between 0 and 1."""
    cdef uint32_t bits = <uint32_t>key + counter * 0x9E3779B9U
    bits = (bits ^ (bits >> 16)) * 0x7FEB352DU ^ <uint32_t>(key >> 32)
    bits = (bits ^ (bits >> 15)) * 0x846CA68BU
    bits = (bits ^ (bits >> 16)) * 0x7FEB352DU
    return (<float><int32_t>(bits >> 9) + HALF) * <float>(1.0 / 8388608.0)


cdef inline float vector_log(float value) noexcept nogil:
    # Split off a power of two, leaving m near 1; then ln m = 2 artanh((m - 1) / (m + 1)).
    cdef int32_t exponent = (bits_of_float(value) - 0x3F3504F3) >> 23
    cdef float mantissa = float_from_bits(bits_of_float(value) - exponent * (1 << 23))
    cdef float ratio = (mantissa - ONE) / (mantissa + ONE)
    cdef float series = 0
    cdef int term
    for term in range(7, 0, -2):
        series = series * (ratio * ratio) + <float>(2.0 / term)
    return <float>exponent * LN2 + ratio * series


cdef inline float vector_exp(float value) noexcept nogil:
    """For values of at most 0."""
    # Negative floats order as their bits do, and an integer minimum needs no branch.
    value = float_from_bits(min(bits_of_float(value), bits_of_float(-100)))
    cdef int32_t exponent = <int32_t>(value * (ONE / LN2) - HALF)
    cdef float rest = value - <float>exponent * LN2
    cdef float series = ONE
    cdef int term
    for term in range(6, 0, -1):
        series = ONE + series * (rest * <float>(1.0 / term))
    return series * power_of_two(exponent)
