from libc.stdint cimport int64_t, uint64_t


cdef void draw_in_place(uint64_t key, float* shapes, int64_t size) noexcept nogil
