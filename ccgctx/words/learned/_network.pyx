"""A network with one hidden layer, trained an example at a time by AdaGrad.

A token's input is a *window*, a fixed number of rows of a sparse feature table, each place with its
own weights; and then its pretrained vector, if there is one. Only the outputs asked for are
computed. Every token is computed alone and in a fixed order, so no result depends on batching, on
threads or on a BLAS library.
"""

cimport cython
from libc.math cimport INFINITY, expm1f, sqrtf
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from ccgctx._util._common cimport (
    FLUSH_DENORMALS, LANES, dispatched, get_float_mode, inlined, next_random, set_float_mode,
    unshared,
)
from ccgctx._util._lanewise cimport ONE, hashed_uniform, vector_exp

import numpy as np

from ccgctx._util.aligned import aligned_zeros

cdef enum:
    LEAST_BLOCK = 32
    BLOCK = 128  # eight vectors at a time keep the multipliers busy

UNIT_MULTIPLE = LEAST_BLOCK


@cython.final
cdef class Layers:
    """One thread's use of one network on some inputs. Training changes the weights in place.

    first    (places * features + vector width, units) input weights
    second   (outputs, units) output weights; units are a multiple of UNIT_MULTIPLE
    bias     (outputs,)
    inputs   see `ccgctx.words.learned.network.Inputs`
    *_sums   AdaGrad's summed squared gradients, one for each row of weights
    rows, factors  work space: the rows of `first` that a token uses, and by how much
    """

    def __init__(self, first, second, bias, inputs):
        self.first, self.second, self.bias = first, second, bias
        table, self.windows, self.vectors = inputs
        self.row_start, self.feature, self.value = table.start, table.column, table.value
        places, width = self.windows.shape[1], self.vectors.shape[1]
        self.units, self.features = first.shape[1], (len(first) - width) // places
        most_rows = places * table.sizes.max(initial=0) + width + self.units + 2
        self.factors, self.rows = np.empty(most_rows, np.float32), np.empty(most_rows, np.int32)

    def start_training(self, rate, input_dropout, hidden_dropout, seed):
        self.rate, self.random_state = rate, seed
        self.input_dropout, self.hidden_dropout = input_dropout, hidden_dropout
        self.first_sums = np.ones(self.first.shape[0], dtype=np.float32)
        self.second_sums = np.ones(self.second.shape[0], dtype=np.float32)
        self.hidden_error = np.empty(self.units, dtype=np.float32)

    def scores(self, const int64_t[::1] start, const int32_t[::1] outputs):
        """The score of each output; token i's are `outputs[start[i]:start[i + 1]]`, never none."""
        cdef int64_t token
        cdef float[::1] hidden = np.empty(self.units, dtype=np.float32)
        result = np.empty(outputs.shape[0], dtype=np.float32)
        cdef float[::1] scores = result
        with nogil:
            for token in range(start.shape[0] - 1):
                self.forward(
                    token,
                    &hidden[0],
                    &outputs[start[token]],
                    &scores[start[token]],
                    start[token + 1] - start[token],
                )
        return result

    def all_scores(self):
        """Shape (tokens, outputs). Summing the active units' columns is faster than `scores`."""
        cdef int outputs = self.second.shape[0], padded = -(-outputs & -LEAST_BLOCK)
        columns = aligned_zeros(self.units + 1, padded)
        columns[:self.units, :outputs] = self.second.base.T
        columns[self.units, :outputs] = self.bias
        cdef const float[:, ::1] weights = columns
        cdef float[::1] hidden = np.empty(self.units + 1, dtype=np.float32)
        cdef float[::1] sums = np.empty(padded, dtype=np.float32)
        result = np.empty((self.windows.shape[0], outputs), dtype=np.float32)
        cdef float[:, ::1] scores = result
        cdef int64_t token
        cdef int unit, count
        with nogil:
            hidden[self.units] = 1  # for the bias
            for token in range(scores.shape[0]):
                self.forward(token, &hidden[0], NULL, NULL, 0)
                count = 0
                for unit in range(self.units + 1):
                    self.rows[count], self.factors[count] = unit, hidden[unit]
                    count += hidden[unit] > 0
                _sum_rows(self, &weights[0, 0], padded, &sums[0], count)
                memcpy(&scores[token, 0], &sums[0], outputs * sizeof(float))
        return result

    def learn_classes(self, const int64_t[:, ::1] examples, options, targets, exposure):
        """One step for each example, on the cross entropy of a softmax.

        examples  (steps, 3) a token, a row of `options` and a row of `targets`
        options   sparse rows: the classes to choose among
        targets   sparse rows: the right classes, by their place among the options, and their counts
        exposure  (rows of targets,) where it is not 0, the row says only which classes turned up in
                  that many draws; each counts as many as the network expects, given at least one
        """
        cdef const int64_t[::1] option_start = options.start, target_start = targets.start
        cdef const int32_t[::1] classes = options.column, target_place = targets.column
        cdef const float[::1] target_count = targets.value, draws = exposure
        cdef float[::1] hidden = np.empty(self.units, dtype=np.float32)
        cdef float[::1] errors = np.empty(options.sizes.max(initial=1), dtype=np.float32)
        cdef float[::1] counts = np.empty(targets.column.shape[0], dtype=np.float32)
        cdef int64_t step, token, first, target, entry
        cdef int count
        cdef float expected, total
        cdef unsigned float_mode = get_float_mode()
        with nogil:
            set_float_mode(float_mode | FLUSH_DENORMALS)
            for step in range(examples.shape[0]):
                token, target = examples[step, 0], examples[step, 2]
                first = option_start[examples[step, 1]]
                count = option_start[examples[step, 1] + 1] - first
                self.next_step()
                self.forward(token, &hidden[0], &classes[first], &errors[0], count)
                softmax(&errors[0], count)
                total = 0
                for entry in range(target_start[target], target_start[target + 1]):
                    expected = draws[target] * errors[target_place[entry]] + <float>1e-6
                    counts[entry] = target_count[entry] * expected / -expm1f(-expected)
                    total += counts[entry]
                for entry in range(target_start[target], target_start[target + 1]):
                    errors[target_place[entry]] -= counts[entry] / total
                self.backward(token, &hidden[0], &classes[first], &errors[0], count)
            set_float_mode(float_mode)

    cdef void next_step(self) noexcept nogil:
        """Drop other inputs and units from now on."""
        self.dropout_key = next_random(&self.random_state)

    cdef void forward(
        self, int64_t token, float* hidden, const int32_t* outputs, float* scores, int count
    ) noexcept nogil:
        """Write the token's `hidden` units, and the `scores` of `count` outputs."""
        _forward(self, token, hidden, outputs, scores, count)

    cdef void backward(
        self, int64_t token, float* hidden, const int32_t* outputs, float* errors, int count
    ) noexcept nogil:
        """Learn from the loss's gradient at those outputs."""
        _backward(self, token, hidden, outputs, errors, count)


cdef inline uint64_t _key(Layers layers, int64_t token, int purpose) noexcept nogil:
    cdef uint64_t state = layers.dropout_key + <uint64_t>(token * 64 + purpose)
    return next_random(&state)


cdef inline int _list_inputs(Layers layers, int64_t token) noexcept nogil:
    """Fill `rows` and `factors` with the token's inputs that survive dropout; return how many."""
    cdef int place, row, first_row, count = 0, width = layers.vectors.shape[1]
    cdef int64_t entry, first
    cdef uint64_t key
    cdef float dropout = layers.input_dropout, keep = ONE / (ONE - dropout)
    cdef int32_t* rows = &layers.rows[0]
    cdef float* factors = &layers.factors[0]
    for place in range(layers.windows.shape[1]):
        row, key = layers.windows[token, place], _key(layers, token, place + 2)
        first, first_row = layers.row_start[row], place * layers.features
        for entry in range(first, layers.row_start[row + 1]):
            rows[count] = first_row + layers.feature[entry]
            factors[count] = keep * layers.value[entry]
            count += dropout == 0 or hashed_uniform(key, entry - first) > dropout
    first_row, key = layers.windows.shape[1] * layers.features, _key(layers, token, 1)
    for place in range(width):
        rows[count] = first_row + place
        factors[count] = keep * layers.vectors[token, place] / 128  # a byte's whole range
        count += dropout == 0 or hashed_uniform(key, place) > dropout
    return count


cdef dispatched _forward(
    Layers layers, int64_t token, float* hidden, const int32_t* outputs, float* scores, int count
) noexcept nogil:
    cdef int unit, units = layers.units
    cdef float dropout = layers.hidden_dropout, keep = ONE / (ONE - dropout)
    cdef uint64_t key = _key(layers, token, 0)
    _sum_rows(layers, &layers.first[0, 0], units, hidden, _list_inputs(layers, token))
    for unit in range(units):
        hidden[unit] *= keep * <float>(hidden[unit] > 0)
    for unit in range(units if dropout else 0):
        hidden[unit] *= <float>(hashed_uniform(key, unit) > dropout)
    # Constant arguments let the compiler keep the hidden units in registers.
    if units == BLOCK:
        _score(layers, hidden, outputs, scores, count, BLOCK)
    elif units == BLOCK // 2:
        _score(layers, hidden, outputs, scores, count, BLOCK // 2)
    else:
        _score(layers, hidden, outputs, scores, count, units)


cdef inlined _score(
    Layers layers, const float* hidden, const int32_t* outputs, float* scores, int count, int units
) noexcept nogil:
    """Summing the lanes of many products at once is faster than summing each one's alone."""
    cdef int group, first, index, size
    cdef float products[LANES * LANES]
    cdef float halves[LANES * LANES]
    memset(products, 0, sizeof(products))
    for group in range((count + LANES - 1) // LANES):
        first = group * LANES
        size = min(count - first, <int>LANES)
        for index in range(size):
            multiply_lanes(
                products + index * LANES, &layers.second[outputs[first + index], 0], hidden, units
            )
        _add_pairs(halves, products, LANES * LANES // 2)
        _add_pairs(products, halves, LANES * LANES // 4)
        _add_pairs(halves, products, LANES * LANES // 8)
        _add_pairs(products, halves, LANES)
        for index in range(size):
            scores[first + index] = layers.bias[outputs[first + index]] + products[index]


cdef inlined _add_pairs(unshared sums, const float* values, int count) noexcept nogil:
    cdef int index
    for index in range(count):
        sums[index] = values[2 * index] + values[2 * index + 1]


cdef dispatched _sum_rows(
    Layers layers, const float* weights, int width, float* total, int count
) noexcept nogil:
    """The sum of the first `count` of `rows`, times their `factors`."""
    cdef int first = 0
    while first + BLOCK <= width:
        _sum_block(layers, weights + first, width, total + first, count, BLOCK)
        first += BLOCK
    if first + BLOCK // 2 <= width:
        _sum_block(layers, weights + first, width, total + first, count, BLOCK // 2)
        first += BLOCK // 2
    if first < width:
        _sum_block(layers, weights + first, width, total + first, count, LEAST_BLOCK)


cdef inlined _sum_block(
    Layers layers, const float* weights, int64_t width, float* total, int count, int size
) noexcept nogil:
    cdef int index, lane
    cdef float sums[BLOCK]
    cdef const float* row
    for lane in range(size):
        sums[lane] = 0
    for index in range(count):
        row = weights + layers.rows[index] * width
        for lane in range(size):
            sums[lane] += layers.factors[index] * row[lane]
    for lane in range(size):
        total[lane] = sums[lane]


cdef dispatched _backward(
    Layers layers, int64_t token, float* hidden, const int32_t* outputs, float* errors, int count
) noexcept nogil:
    if layers.units == BLOCK:
        _learn(layers, token, hidden, outputs, errors, count, BLOCK)
    elif layers.units == BLOCK // 2:
        _learn(layers, token, hidden, outputs, errors, count, BLOCK // 2)
    else:
        _learn(layers, token, hidden, outputs, errors, count, layers.units)


cdef inlined _learn(
    Layers layers, int64_t token, float* hidden, const int32_t* outputs, float* errors, int count,
    int units,
) noexcept nogil:
    cdef int unit, index
    cdef int64_t row
    cdef float* hidden_error = &layers.hidden_error[0]
    cdef float value, keep = ONE / (ONE - layers.hidden_dropout)
    cdef float energy = dot(hidden, hidden, units) / units
    for unit in range(units):
        hidden_error[unit] = 0
    for index in range(count):
        row, value = outputs[index], errors[index]
        if value * value < <float>1e-8:
            continue  # most classes are far from winning, and teach nothing
        add_scaled(hidden_error, value, &layers.second[row, 0], units)
        layers.second_sums[row] += energy * value * value
        value *= -layers.rate / sqrtf(layers.second_sums[row])
        add_scaled(&layers.second[row, 0], value, hidden, units)
        layers.bias[row] += value
    for unit in range(units):
        hidden_error[unit] *= keep * <float>(hidden[unit] != 0)
    energy = dot(hidden_error, hidden_error, units) / units
    for index in range(_list_inputs(layers, token)):
        row, value = layers.rows[index], layers.factors[index]
        layers.first_sums[row] += energy * value * value
        value *= -layers.rate / sqrtf(layers.first_sums[row])
        add_scaled(&layers.first[row, 0], value, hidden_error, units)


cdef void softmax(float* scores, int count) noexcept nogil:
    _softmax(scores, count)


cdef dispatched _softmax(float* scores, int count) noexcept nogil:
    cdef int index
    cdef float peak = -INFINITY, total = 0
    for index in range(count):
        peak = max(peak, scores[index])
    for index in range(count):
        scores[index] = vector_exp(scores[index] - peak - <float>1e-30)
    for index in range(count):
        total += scores[index]
    for index in range(count):
        scores[index] /= total
