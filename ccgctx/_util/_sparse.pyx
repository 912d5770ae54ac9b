"""Looking up entries of compressed sparse rows. See `ccgctx._util.sparse`."""

from libc.stdint cimport int32_t, int64_t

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
