# The chart's layout, shared with the code that reads trees out of it.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ccgctx._util._common cimport LANES
from ccgctx.grammar._weighted cimport Grammar


@cython.final
cdef class Sentences:
    cdef const Py_ssize_t[::1] chosen
    cdef const int64_t[::1] token_start, row_start, bracket_start
    cdef const int32_t[::1] token_row, category
    cdef const int32_t[:, ::1] brackets
    cdef const float[::1] weight

    cdef inline int length(self, int place) noexcept nogil:
        cdef int sentence = self.chosen[place]
        return self.token_start[sentence + 1] - self.token_start[sentence]

    cdef inline int row(self, int place, int word) noexcept nogil:
        return self.token_row[self.token_start[self.chosen[place]] + word]


@cython.final
cdef class Chart:
    cdef Grammar grammar
    cdef Sentences sentences
    cdef int first, words, batch, batch_words, live_count
    cdef uint32_t stored
    cdef float zero
    cdef readonly int64_t applications  # of a binary rule to one split, ever; for benchmarks
    cdef float[::1] values, sums, least, scale
    cdef int32_t[::1] exponents, span_offset, summed, live
    cdef uint32_t[::1] length_start
    cdef uint32_t[:, ::1] rows
    cdef uint64_t[:, ::1] lengths, as_left, as_right

    cdef void prepare(self, Grammar grammar, Sentences sentences) except *
    cdef int fill(self, int first) noexcept nogil

    cdef inline int width(self, int length) noexcept nogil:
        return self.span_offset[length + 1] - self.span_offset[length]

    cdef inline float value(self, int category, int length, int position) noexcept nogil:
        return self.values[self.rows[length, category] + position]

    cdef inline float* lanes(self, int64_t index, int size) noexcept nogil:
        # Naming the last lane lets a bounds-checked build check the whole vector.
        return &self.values[index + size - 1] - (size - 1)

    cdef inline float* sum_lanes(self, int64_t index, int size) noexcept nogil:
        return &self.sums[index + size - 1] - (size - 1)

    cdef inline int sum_stride(self, int length) noexcept nogil:
        # An odd number of vectors spreads the categories over the whole cache.
        return self.width(length) | LANES
