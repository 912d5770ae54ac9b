"""A classifier with sparse input, one hidden layer and a softmax, trained an example at a time.

An example is a *window*: a fixed number of rows of a sparse feature table, each place with its own
weights. Every example is computed alone and in a fixed order, so no result depends on batching,
on threads or on a BLAS library.
"""

cimport cython
from libc.math cimport INFINITY, expm1f, sqrtf
from libc.stdint cimport int32_t, int64_t, uint64_t

from ccgctx._util._common cimport (
    FLUSH_DENORMALS, LANES, dispatched, get_float_mode, inlined, next_random, set_float_mode,
)
from ccgctx._util._lanewise cimport ONE, hashed_uniform, vector_exp

import numpy as np

cdef enum:
    BLOCK = 32  # two vectors at a time keep a multiplier busy

PADDING = BLOCK


@cython.final
cdef class Pass:
    """One thread's run over some examples.

    first   (places, features, units + BLOCK) input weights; units are a multiple of BLOCK
    second  (units + 2, classes padded to BLOCK) output weights, then the biases
    Each weight array carries its AdaGrad sums: `first` in the column after the units, and
    `second` in its last row.
    """

    cdef float[:, :, ::1] first
    cdef float[:, ::1] second
    cdef const int64_t[::1] row_start
    cdef const int32_t[::1] feature
    cdef const float[::1] value
    cdef const int32_t[:, ::1] windows
    cdef float[::1] hidden, hidden_error, output, scratch, factors, ones
    cdef int64_t[::1] offsets
    cdef int units, width
    cdef float input_dropout, hidden_dropout
    cdef uint64_t input_key, hidden_key

    def __init__(self, first, second, features, windows):
        self.first, self.second, self.windows = first, second, windows
        self.row_start, self.feature, self.value = features.start, features.column, features.value
        self.units, self.width = second.shape[0] - 2, second.shape[1]
        self.hidden, self.hidden_error = np.ones((2, self.units + 1), dtype=np.float32)
        self.output, self.scratch = np.empty((2, self.width), dtype=np.float32)
        self.ones = np.ones(self.width, dtype=np.float32)
        most_rows = max(self.units + 1, windows.shape[1] * features.sizes.max(initial=0)) + 1
        self.factors, self.offsets = np.empty(most_rows, np.float32), np.empty(most_rows, np.int64)

    def add_logits(self, float[:, ::1] logits):
        cdef int example
        with nogil:
            for example in range(logits.shape[0]):
                _forward(self, example, &logits[example, 0])

    def fit(
        self,
        const int64_t[::1] order,
        targets,
        const float[::1] exposure,
        float rate,
        float input_dropout,
        float hidden_dropout,
        uint64_t seed,
    ):
        """Change the weights in place. `targets` has a sparse row of class counts per example.

        Where an example's `exposure` is not 0, its row says only which classes turned up in that
        many draws; each then counts for as many as the network expects, given at least one.
        """
        cdef const int64_t[::1] target_start = targets.start
        cdef const int32_t[::1] target_class = targets.column
        cdef const float[::1] target_count = targets.value
        cdef int64_t index, example, entry, first, stop
        cdef float expected, total
        cdef unsigned float_mode = get_float_mode()
        self.input_dropout, self.hidden_dropout = input_dropout, hidden_dropout
        with nogil:
            set_float_mode(float_mode | FLUSH_DENORMALS)
            for index in range(order.shape[0]):
                example = order[index]
                self.input_key, self.hidden_key = next_random(&seed), next_random(&seed)
                self.output[:] = 0
                _forward(self, example, &self.output[0])
                _softmax(&self.output[0], &self.ones[0], self.width)
                first, stop, total = target_start[example], target_start[example + 1], 0
                for entry in range(first, stop):
                    expected = exposure[example] * self.output[target_class[entry]] + <float>1e-6
                    expected /= -expm1f(-expected)
                    self.scratch[entry - first] = target_count[entry] * expected
                    total += self.scratch[entry - first]
                for entry in range(first, stop):
                    self.output[target_class[entry]] -= self.scratch[entry - first] / total
                _backward(self, example, rate)
            set_float_mode(float_mode)

    cdef inline float input(self, int place, int64_t entry) noexcept nogil:
        if not self.input_dropout:
            return self.value[entry]
        return self.value[entry] / (ONE - self.input_dropout) * <float>(
            hashed_uniform(self.input_key + place, entry) > self.input_dropout
        )


cdef dispatched _forward(Pass run, int64_t example, float* logits) noexcept nogil:
    """Fill `run.hidden`, and add the example's logits to `logits`."""
    cdef int place, row, unit, count = 0
    cdef int64_t entry
    cdef float* hidden = &run.hidden[0]
    cdef float* first = &run.first[0, 0, 0]
    cdef float dropout = run.hidden_dropout, keep = ONE / (ONE - dropout)
    cdef uint64_t key = run.hidden_key
    for place in range(run.windows.shape[1]):
        row = run.windows[example, place]
        for entry in range(run.row_start[row], run.row_start[row + 1]):
            run.factors[count] = run.input(place, entry)
            run.offsets[count] = &run.first[place, run.feature[entry], 0] - first
            count += run.factors[count] != 0
    for unit in range(run.units):
        hidden[unit] = 0
    _add_rows(hidden, run.units, first, &run.offsets[0], &run.factors[0], count)
    for unit in range(run.units):
        hidden[unit] *= keep * <float>((hidden[unit] > 0) & (hashed_uniform(key, unit) > dropout))
    count = 0
    for unit in range(run.units + 1):
        run.factors[count], run.offsets[count] = hidden[unit], unit * run.width
        count += hidden[unit] != 0
    _add_rows(logits, run.width, &run.second[0, 0], &run.offsets[0], &run.factors[0], count)


cdef inlined _add_rows(
    float* total, int size, const float* table, int64_t* offsets, const float* factors, int count
) noexcept nogil:
    cdef int block, index, lane
    cdef float sums[BLOCK]
    cdef const float* row
    for block in range(size // BLOCK):
        for lane in range(BLOCK):
            sums[lane] = (total + block * BLOCK)[lane]
        for index in range(count):
            row = table + offsets[index] + block * BLOCK
            for lane in range(BLOCK):
                sums[lane] += factors[index] * row[lane]
        for lane in range(BLOCK):
            (total + block * BLOCK)[lane] = sums[lane]


cdef dispatched _softmax(float* logits, const float* ones, int width) noexcept nogil:
    cdef int index, lane
    cdef float peaks[LANES]
    cdef float peak = -INFINITY, total
    for lane in range(LANES):
        peaks[lane] = peak
    for index in range(width // LANES):
        for lane in range(LANES):
            peaks[lane] = max(peaks[lane], (logits + index * LANES)[lane])
    for lane in range(LANES):
        peak = max(peak, peaks[lane])
    for index in range(width):
        logits[index] = vector_exp(logits[index] - peak - <float>1e-30)
    total = _dot(logits, ones, width)
    for index in range(width):
        logits[index] /= total


cdef dispatched _backward(Pass run, int64_t example, float rate) noexcept nogil:
    """One AdaGrad step from the error in `run.output`, with one sum a feature and one a class."""
    cdef int place, row, unit, index
    cdef int64_t entry
    cdef float* error = &run.output[0]
    cdef float* step = &run.scratch[0]
    cdef float* sums = &run.second[run.units + 1, 0]
    cdef float* weights
    cdef float value, keep = ONE / (ONE - run.hidden_dropout)
    cdef float energy = _dot(&run.hidden[0], &run.hidden[0], run.units) / run.units
    for index in range(run.width):
        sums[index] += energy * error[index] * error[index]
        step[index] = -rate * error[index] / sqrtf(ONE + sums[index])
    for unit in range(run.units + 1):
        run.hidden_error[unit] = 0
        if run.hidden[unit]:
            run.hidden_error[unit] = keep * _dot(&run.second[unit, 0], error, run.width)
            _add(&run.second[unit, 0], run.hidden[unit], step, run.width)
    energy = _dot(&run.hidden_error[0], &run.hidden_error[0], run.units) / run.units
    for place in range(run.windows.shape[1]):
        row = run.windows[example, place]
        for entry in range(run.row_start[row], run.row_start[row + 1]):
            value, weights = run.input(place, entry), &run.first[place, run.feature[entry], 0]
            weights[run.units] += energy * value * value
            value *= -rate / sqrtf(ONE + weights[run.units])
            _add(weights, value, &run.hidden_error[0], run.units)


cdef inline void _add(float* total, float factor, const float* row, int size) noexcept nogil:
    cdef int _chunk, lane
    cdef float sums[LANES]
    for _chunk in range(size // LANES):
        for lane in range(LANES):
            sums[lane] = total[lane] + factor * row[lane]
        for lane in range(LANES):
            total[lane] = sums[lane]
        total += LANES
        row += LANES


cdef inline float _dot(const float* first, const float* second, int size) noexcept nogil:
    cdef int chunk, lane
    cdef float sums[LANES]
    for lane in range(LANES):
        sums[lane] = 0
    for chunk in range(size // LANES):
        for lane in range(LANES):
            sums[lane] += (first + chunk * LANES)[lane] * (second + chunk * LANES)[lane]
    for lane in range(4):
        sums[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12])
    return (sums[0] + sums[2]) + (sums[1] + sums[3])
