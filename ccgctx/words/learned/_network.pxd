# One network's layers, shared with the kernels that give it a task.

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from ccgctx._util._common cimport LANES, unshared


@cython.final
cdef class Layers:
    cdef float[:, ::1] first, second
    cdef float[::1] bias, first_sums, second_sums, hidden_error, factors
    cdef int32_t[::1] rows
    cdef const int64_t[::1] row_start
    cdef const int32_t[::1] feature
    cdef const float[::1] value
    cdef const int32_t[:, ::1] windows
    cdef const int8_t[:, ::1] vectors
    cdef int units, features
    cdef float rate, input_dropout, hidden_dropout
    cdef uint64_t random_state, dropout_key

    cdef void next_step(self) noexcept nogil
    cdef void forward(
        self, int64_t token, float* hidden, const int32_t* outputs, float* scores, int count
    ) noexcept nogil
    cdef void backward(
        self, int64_t token, float* hidden, const int32_t* outputs, float* errors, int count
    ) noexcept nogil


cdef inline void add_scaled(unshared sums, float factor, const float* row, int size) noexcept nogil:
    """`size` is a multiple of LANES, here and below."""
    cdef int lane
    for lane in range(size // LANES * LANES):
        sums[lane] += factor * row[lane]


cdef inline void multiply_lanes(
    unshared sums, const float* first, const float* second, int size
) noexcept nogil:
    """A dot product, but for adding up the `LANES` sums."""
    cdef int chunk, lane
    for lane in range(LANES):
        sums[lane] = first[lane] * second[lane]
    for chunk in range(1, size // LANES):
        for lane in range(LANES):
            sums[lane] += (first + chunk * LANES)[lane] * (second + chunk * LANES)[lane]


cdef inline float dot(const float* first, const float* second, int size) noexcept nogil:
    cdef float sums[LANES]
    multiply_lanes(sums, first, second, size)
    return add_lanes(sums)


cdef inline float add_lanes(float* sums) noexcept nogil:
    cdef int lane
    for lane in range(4):
        sums[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12])
    return (sums[0] + sums[2]) + (sums[1] + sums[3])


cdef void softmax(float* scores, int count) noexcept nogil
