# Types and small helpers that the kernels share.

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    /* Compile a function once for each instruction set and choose at load time. */
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__has_attribute)
    #if __has_attribute(target_clones)
    #define dispatched __attribute__((target_clones("avx512f", "avx2", "default"))) void
    #endif
    #endif
    #ifndef dispatched
    #define dispatched void
    #endif

    #ifdef _MSC_VER
    #include <intrin.h>
    #define lowest_bit(bits) ((int) _tzcnt_u64(bits))
    #define inlined __forceinline void
    #else
    #define lowest_bit __builtin_ctzll
    #define inlined inline __attribute__((always_inline)) void
    #endif

    /* Intel processors take a hundred cycles over each denormal number. */
    #if defined(__x86_64__) || defined(_M_X64)
    #include <xmmintrin.h>
    #define get_float_mode _mm_getcsr
    #define set_float_mode _mm_setcsr
    #else
    #define get_float_mode() 0u
    #define set_float_mode(mode) ((void) (mode))
    #endif
    #define FLUSH_DENORMALS 0x8040u

    /* Floats that no other argument points to, so that a loop over them vectorises as it stands. */
    typedef float* __restrict unshared;
    """
    ctypedef void dispatched
    ctypedef void inlined
    ctypedef float* unshared
    int lowest_bit(uint64_t bits) noexcept nogil
    unsigned get_float_mode() noexcept nogil
    void set_float_mode(unsigned mode) noexcept nogil
    const unsigned FLUSH_DENORMALS

cdef enum:
    LANES = 16  # floats in the widest vector
    CACHE_BITS = 11
    CACHE_SLOTS = 1 << CACHE_BITS


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    """One step of SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t hashed(uint64_t key, int bits) noexcept nogil:
    """A place for the key in a table of 2 ** bits."""
    return key * 0x9E3779B97F4A7C15ULL >> (64 - bits)


cdef inline float float_from_bits(int32_t bits) noexcept nogil:
    cdef float value = 0
    memcpy(&value, &bits, sizeof(float))
    return value


cdef inline int32_t bits_of_float(float value) noexcept nogil:
    cdef int32_t bits = 0
    memcpy(&bits, &value, sizeof(float))
    return bits


cdef inline float power_of_two(int32_t exponent) noexcept nogil:
    """2 ** exponent, or 0 below the range of a float."""
    cdef int32_t least = 0, most = 254  # as literals, these would widen the lanes to 64 bits
    return float_from_bits(min(max(exponent + 127, least), most) << 23)


cdef inline int32_t exponent_of(float value) noexcept nogil:
    return (bits_of_float(value) >> 23) - 127
