# The chart's layout, shared with the code that reads trees out of it.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

from ccgctx._util._common cimport LANES

cdef struct Rule:
    int32_t parent
    int32_t left
    int32_t right  # unused in a unary rule
    int32_t longest
    int32_t production
    float weight


@cython.final
cdef class Grammar:
    cdef readonly bint viterbi
    cdef readonly int categories
    cdef int first_terminal
    cdef const Rule[::1] binary, unary
    cdef const int32_t[:, ::1] binary_range, unary_range
    cdef const int8_t[::1] head_side
    cdef const float[::1] terminal, merit
    cdef float beam
    cdef const double[::1] root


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


@cython.final
cdef class Chart:
    cdef Grammar grammar
    cdef Sentences sentences
    cdef int words, batch, batch_words, mask_size, active_count, live_count
    cdef float zero
    cdef int64_t plane
    cdef readonly int64_t applications  # of a binary rule to one split, ever; for benchmarks
    cdef float[::1] values, split_factors
    cdef int32_t[::1] exponents, active, applicable, live
    cdef int64_t[::1] row_offset, right_offset
    cdef uint8_t[::1] seen, touched
    cdef uint64_t[:, ::1] lengths, lengths_reversed

    cdef void prepare(self, Grammar grammar, Sentences sentences) except *
    cdef int fill(self, int first) noexcept nogil

    cdef inline int width(self, int length) noexcept nogil:
        return self.row_offset[length + 1] - self.row_offset[length]

    cdef inline int64_t row(self, int category, int length) noexcept nogil:
        return category * self.plane + self.row_offset[length]

    cdef inline bint is_live(self, int category, int length) noexcept nogil:
        return (self.lengths[length >> 6, category] >> (length & 63)) & 1

    cdef inline float* lanes(self, int64_t index, int size) noexcept nogil:
        # Naming the last lane lets a bounds-checked build check the whole vector.
        return &self.values[index + size - 1] - (size - 1)

    cdef inline void touch(self, int category, int length) noexcept nogil:
        """Clear a row before its first use."""
        cdef int chunk, lane
        cdef float zero = self.zero
        cdef float* cells
        if not self.touched[category]:
            self.touched[category] = True
            self.live[self.live_count] = category
            self.live_count += 1
            for chunk in range(self.width(length) // LANES):
                cells = self.lanes(self.row(category, length) + chunk * LANES, LANES)
                for lane in range(LANES):
                    cells[lane] = zero
