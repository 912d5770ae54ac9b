"""One sweep's unnormalised word weights: a gamma draw for each word under each of its supertags."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ccgctx._util._common cimport dispatched, unshared
from ccgctx._util._gamma cimport draw_in_place

import numpy as np


@cython.final
cdef class Table:
    """Fills `rows`: first the listed words', then the open words', which have each of `tags`.

    listed             the pseudo-counts of the listed words' entries
    frequency          (open words,)
    base, slope        (tags,) an open word's pseudo-counts are `base + frequency * slope`
    token_start, used  for each row, the supertags of its word's tokens; -1 for none
    place              (supertags + 1,) at t + 1, the place of t among `tags`, or -1
    """

    cdef const int64_t[::1] start, token_start
    cdef int32_t[::1] column
    cdef float[::1] value
    cdef const int32_t[::1] tags, place, used, listed_column
    cdef const float[::1] listed_value, frequency, base, slope
    cdef int known

    def __init__(self, rows, listed, frequency, tags, place, base, slope, token_start, used):
        self.start, self.column, self.value = rows.start, rows.column, rows.value
        self.listed_column, self.listed_value = listed.column, listed.value
        self.frequency, self.known = frequency, len(rows) - len(frequency)
        self.tags, self.place, self.base, self.slope = tags, place, base, slope
        self.token_start, self.used = token_start, used

    def draw(self, int first, int stop, uint64_t key):
        """Draw these rows, and return their sum under each of `tags`."""
        cdef int row, middle = min(max(self.known, first), stop)
        cdef int64_t entry
        # The first place takes what belongs to none of the tags.
        cdef float[::1] sums = np.zeros(self.tags.shape[0] + 1, dtype=np.float32)
        with nogil:
            for row in range(first, middle):
                self._listed_shapes(row)
            for row in range(middle, stop):
                _open_shapes(self, row)
            draw_in_place(key, &self.value[self.start[first]], self.start[stop] - self.start[first])
            for entry in range(self.start[first], self.start[middle]):
                sums[self.place[self.column[entry] + 1] + 1] += self.value[entry]
            for row in range(middle, stop):
                _add(&sums[0] + 1, &self.value[0] + self.start[row], self.tags.shape[0])
        return sums.base[1:]

    cdef inline void _listed_shapes(self, int row) noexcept nogil:
        cdef int64_t entry, token
        cdef int count, tag
        for entry in range(self.start[row], self.start[row + 1]):
            count, tag = 0, self.listed_column[entry]
            for token in range(self.token_start[row], self.token_start[row + 1]):
                count += self.used[token] == tag
            self.column[entry], self.value[entry] = tag, self.listed_value[entry] + count


cdef dispatched _open_shapes(Table table, int row) noexcept nogil:
    cdef int place
    cdef int64_t token, first = table.start[row]
    cdef float frequency = table.frequency[row - table.known]
    for place in range(table.tags.shape[0]):
        table.column[first + place] = table.tags[place]
    for place in range(table.tags.shape[0]):
        table.value[first + place] = table.base[place] + frequency * table.slope[place]
    for token in range(table.token_start[row], table.token_start[row + 1]):
        place = table.place[table.used[token] + 1]
        if place >= 0:
            table.value[first + place] += 1


cdef dispatched _add(unshared sums, const float* values, int size) noexcept nogil:
    cdef int index
    for index in range(size):
        sums[index] += values[index]
