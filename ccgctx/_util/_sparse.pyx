"""Building, and looking up entries of, compressed sparse rows. See `ccgctx._util.sparse`."""

from libc.stdint cimport int32_t, int64_t

from ccgctx._util._common cimport CACHE_BITS, CACHE_SLOTS, hashed

import numpy as np


def find_entries(
    const int32_t[::1] rows,
    const int32_t[::1] columns,
    const int64_t[::1] start,
    const int32_t[::1] column,
):
    """Where each wanted (row, column) pair stands among a table's entries; -1 if nowhere.

    rows, columns  (pairs,) what to look for
    start          (table rows + 1,) where each row's entries begin
    column         (entries,) the column of each entry
    """
    cdef int64_t pair, entry
    result = np.full(rows.shape[0], -1, dtype=np.int64)
    cdef int64_t[::1] found = result
    with nogil:
        for pair in range(rows.shape[0]):
            for entry in range(start[rows[pair]], start[rows[pair] + 1]):
                found[pair] = entry if column[entry] == columns[pair] else found[pair]
    return result


def locate(const int64_t[::1] start, const int64_t[::1] runs):
    """See `ccgctx._util.sparse.locate`."""
    cdef int64_t place, run, first, element
    starts = np.zeros(runs.shape[0] + 1, dtype=np.int64)
    cdef int64_t[::1] new_start = starts
    for place in range(runs.shape[0]):
        run = runs[place]
        if run >= start.shape[0] - 1:
            raise IndexError(f"there is no run {run}")
        new_start[place + 1] = new_start[place] + (start[run + 1] - start[run] if run >= 0 else 0)
    result = np.empty(new_start[runs.shape[0]], dtype=np.int64)
    cdef int64_t[::1] elements = result
    for place in range(runs.shape[0]):
        first = start[max(runs[place], 0)] - new_start[place]
        for element in range(new_start[place], new_start[place + 1]):
            elements[element] = first + element
    return starts, result


def tally(
    const int32_t[::1] rows, const int32_t[::1] columns, const double[:] values, int height
):
    """A table's start, column and value, from entries in any order; repeated ones are summed."""
    cdef int64_t place, entry, row, count = 0
    cdef int width = 0
    for place in range(rows.shape[0]):
        if not 0 <= rows[place] < height or columns[place] < 0:
            raise IndexError("an entry lies outside the table")
        width = max(width, columns[place] + 1)
    cdef int64_t[::1] by_column = np.empty(rows.shape[0], dtype=np.int64)
    cdef int64_t[::1] order = np.arange(rows.shape[0], dtype=np.int64)
    cdef int64_t[::1] column_end = np.zeros(width + 1, dtype=np.int64)
    cdef int64_t[::1] row_end = np.zeros(height + 1, dtype=np.int64)
    cdef int64_t[::1] start = np.zeros(height + 1, dtype=np.int64)
    cdef int32_t[::1] column = np.empty(rows.shape[0], dtype=np.int32)
    cdef float[::1] value = np.empty(rows.shape[0], dtype=np.float32)
    cdef double total = 0
    cdef int last
    with nogil:
        _counting_sort(columns, order, by_column, column_end)
        _counting_sort(rows, by_column, order, row_end)
        for row in range(height):
            last = -1
            for place in range(row_end[row - 1] if row else 0, row_end[row]):
                entry = order[place]
                count += columns[entry] != last
                total = values[entry] + (total if columns[entry] == last else 0)
                last = column[count - 1] = columns[entry]
                value[count - 1] = total
            start[row + 1] = count
    return start.base, column.base[:count].copy(), value.base[:count].copy()


cdef void _counting_sort(
    const int32_t[::1] keys, const int64_t[::1] order, int64_t[::1] result, int64_t[::1] end
) noexcept nogil:
    """Sort `order` by its keys, stably. `end` is zeros, and becomes where each key's run ends."""
    cdef int64_t place
    cdef int key
    for place in range(keys.shape[0]):
        end[keys[place] + 1] += 1
    for key in range(1, end.shape[0]):
        end[key] += end[key - 1]
    for place in range(order.shape[0]):
        key = keys[order[place]]
        result[end[key]] = order[place]
        end[key] += 1


def count_roughly(const int32_t[::1] rows, const int32_t[::1] columns):
    """Rows, columns and counts of the pairs, in which a common pair is seldom listed twice.

    A pair with a negative column is left out.
    """
    cdef int64_t place, entry, count = 0
    cdef int64_t[::1] kept = np.zeros(CACHE_SLOTS, dtype=np.int64)
    cdef int32_t[::1] row = np.empty(rows.shape[0] + 1, dtype=np.int32)
    cdef int32_t[::1] column = np.empty(rows.shape[0] + 1, dtype=np.int32)
    cdef double[::1] times = np.empty(rows.shape[0] + 1)
    cdef int slot
    with nogil:
        row[0] = column[0] = -1  # what an unused slot points to
        for place in range(rows.shape[0]):
            if columns[place] < 0:
                continue
            slot = hashed(<int64_t>rows[place] << 32 | columns[place], CACHE_BITS)
            entry = kept[slot]
            if row[entry] != rows[place] or column[entry] != columns[place]:
                count += 1
                entry = kept[slot] = count
                row[entry], column[entry], times[entry] = rows[place], columns[place], 0
            times[entry] += 1
    return row.base[1:count + 1], column.base[1:count + 1], times.base[1:count + 1]
