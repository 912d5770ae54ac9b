cimport cython
from libc.stdint cimport int8_t, int32_t, uint64_t

cdef struct Rule:
    int32_t parent
    int32_t left
    int32_t right  # unused in a unary rule
    float weight
    int32_t production
    int32_t two_words  # whether it builds only spans of two words


# A binary rule as the inner loop reads it.
cdef struct Join:
    int32_t left
    int32_t right
    float weight
    int32_t run  # of neighbouring joins with one parent


@cython.final
cdef class RuleSets:
    cdef int32_t[::1] start, word
    cdef uint64_t[::1] bits


@cython.final
cdef class Grammar:
    cdef readonly bint viterbi
    cdef readonly int categories
    cdef int first_terminal
    cdef const Rule[::1] binary, unary
    cdef Join[::1] joins
    cdef int32_t[::1] run_parent
    cdef const int32_t[:, ::1] binary_range, unary_range
    cdef RuleSets with_left, with_right
    cdef uint64_t[::1] long_joins
    cdef const int8_t[::1] head_side
    cdef const float[::1] terminal, merit
    cdef float beam
    cdef const double[::1] root
    cdef const Py_ssize_t[::1] tags, roots, parents

    cdef void _order_joins(self, const Py_ssize_t[::1] order) except *
