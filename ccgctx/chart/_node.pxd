from libc.stdint cimport int16_t, int32_t

# One node of a tree. See `ccgctx.chart.trees`.
cdef struct Node:
    int32_t production
    int16_t start
    int16_t end
    int16_t head
    int16_t dependent

cdef enum:
    NO_DEPENDENT = -1
