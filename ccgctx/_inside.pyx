"""The inside chart, summing over trees or, for Viterbi, maximising.

Layout. A *row* holds one category's values over every span of one length, for a batch of equally
long sentences: position `start * batch + sentence`. A rule and a split then join two rows
elementwise, so the inner loop is a vector multiply-add with no gather. Only rows that hold
something are stored, one after another.

Which rules. Each length has two sets of rules, as bits: those whose left child has a row of that
length, and those whose right child has. One AND gives the rules that apply at a split.

Range. Sums are single-precision floats, each span scaled by its own power of two. Viterbi adds
logarithms and needs no scale.

A position's value never depends on what else is in the batch.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from ccgctx._util._common cimport (
    FLUSH_DENORMALS, LANES, dispatched, exponent_of, get_float_mode, inlined, lowest_bit,
    power_of_two, set_float_mode, unshared,
)
from ccgctx.grammar._weighted cimport Grammar, Join, Rule, RuleSets

import numpy as np

from ccgctx._util.aligned import aligned_zeros


cdef extern from *:
    """
    #ifdef _MSC_VER
    #define __builtin_prefetch(address) ((void) 0)
    #endif
    """
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

cdef enum:
    BLOCK = 64  # up to four vectors share the cost of finding each rule
    BATCH_WORDS = 256
    PRUNED_BATCH_WORDS = 64
    BATCH_SPANS = 2_304  # few enough to stay in cache
    CACHED_FLOATS = 3_000_000  # a larger chart does not
    EMPTY = -1_000_000  # the exponent of a span with no analysis


@cython.final
cdef class Sentences:
    """Sentences as weighted categories for each token.

    chosen                       the sentences to parse; in order of length is fastest
    token_start                  (sentences + 1,) where each sentence's tokens begin
    token_row                    (tokens,) each token's row of the sparse table that follows
    row_start, category, weight  the table, in compressed-row form
    bracket_start, brackets      each sentence's (start, end) spans that no constituent may cross
    """

    def __init__(
        self, chosen, token_start, token_row, row_start, category, weight, bracket_start, brackets
    ):
        self.chosen, self.token_start, self.token_row = chosen, token_start, token_row
        self.row_start, self.category, self.weight = row_start, category, weight
        self.bracket_start, self.brackets = bracket_start, brackets


@cython.final
cdef class Chart:
    """Work space for one thread, reused from call to call.

    values             a row of `zero`, then the rows that have been stored, up to `stored`
    length_start       (lengths + 1,) where each length's rows start in `values`
    rows               (lengths, categories) where each row starts in `values`; 0 if there is none
    lengths            (mask words, categories) a bit for each length at which there is a row
    exponents          the power of two by which each span's values are scaled
    span_offset        (lengths + 1,) where each length's spans start in `exponents`
    as_left, as_right  (lengths, set words) the two sets of rules
    sums               a row for every category at the length being built; `zero` between lengths
    summed             (categories,) whether that row has been added to
    live               the categories that have a row at the length being built
    least, scale       (positions,) what a sum times its merit must pass; what it is multiplied by
    """

    def __init__(self):
        self.values = self.sums = np.empty(0, dtype=np.float32)

    cdef void prepare(self, Grammar grammar, Sentences sentences) except *:
        """Make room for any batch of these sentences."""
        cdef int place, longest = 1, categories = grammar.categories
        cdef float zero = -INFINITY if grammar.viterbi else 0
        for place in range(sentences.chosen.shape[0]):
            longest = max(longest, sentences.length(place))
        # Sentences in a batch share the cost of each rule, but compute each other's categories too.
        self.batch_words = PRUNED_BATCH_WORDS if grammar.beam else BATCH_WORDS
        cdef int64_t widest = max(longest, self.batch_words) + 2 * LANES
        cdef int64_t spans = (longest + 1) * (widest // 2 + LANES)
        if categories * spans + 2 * widest >= 1LL << 32:
            raise MemoryError("too many categories for so long a sentence")
        if self.values.shape[0] < categories * spans + 2 * widest:
            self.values = aligned_zeros(categories * spans + 2 * widest)
        if self.sums.shape[0] < categories * widest or zero != self.zero:
            self.sums = aligned_zeros(categories * widest)
            self.sums[:] = zero
        self.grammar, self.sentences, self.zero = grammar, sentences, zero
        self.length_start = np.full(longest + 2, widest // LANES * LANES, dtype=np.uint32)
        self.values[:self.length_start[1]] = zero
        self.least, self.scale = np.empty((2, widest), dtype=np.float32)
        self.exponents = np.zeros(spans + widest, dtype=np.int32)
        self.span_offset = np.zeros(longest + 2, dtype=np.int32)
        self.rows = np.empty((longest + 1, categories), dtype=np.uint32)
        self.live = np.empty(categories + 1, dtype=np.int32)
        self.summed = np.zeros(categories, dtype=np.int32)
        self.lengths = np.empty((longest // 64 + 1, categories), dtype=np.uint64)
        self.as_left, self.as_right = np.empty((2, longest, grammar.long_joins.shape[0]), np.uint64)

    cdef int fill(self, int first) noexcept nogil:
        """Fill the chart for a batch that starts at `chosen[first]`, and return its size."""
        cdef int length
        cdef unsigned float_mode = get_float_mode()
        set_float_mode(float_mode | FLUSH_DENORMALS)
        _lay_out(self, first)
        for length in range(1, self.words + 1):
            if length == 1:
                _place_words(self)
            else:
                _apply_binary(self, length)
            _apply_brackets(self, length)
            _store(self, length)
            _apply_unary(self, length)  # after pruning, so that no parent outlives its child
            _note_rows(self, length)
            self.length_start[length + 1] = self.stored
        set_float_mode(float_mode)
        return self.batch


cdef void _lay_out(Chart chart, int first) noexcept nogil:
    cdef int length, positions, words = chart.sentences.length(first), batch = 1
    while (
        (batch + 1) * words <= chart.batch_words
        and (batch + 1) * words * words <= 2 * BATCH_SPANS
        and first + batch < chart.sentences.chosen.shape[0]
        and chart.sentences.length(first + batch) == words
    ):
        batch += 1
    if batch > LANES:
        batch -= batch % LANES  # every vector is then full and aligned
    chart.first, chart.words, chart.batch, chart.stored = first, words, batch, chart.length_start[1]
    for length in range(1, words + 1):
        positions = (words - length + 1) * batch
        chart.span_offset[length + 1] = chart.span_offset[length] + (
            (positions + LANES - 1) // LANES * LANES
        )
    memset(&chart.lengths[0, 0], 0, (words // 64 + 1) * chart.lengths.strides[0])


cdef void _place_words(Chart chart) noexcept nogil:
    cdef int sentence, start, row
    cdef int64_t entry, category, stride = chart.sum_stride(1)
    cdef float weight, factor
    cdef float* sums
    cdef const float* terminal = &chart.grammar.terminal[0]
    cdef const float* weights = &chart.sentences.weight[0]
    cdef const int32_t* categories = &chart.sentences.category[0]
    cdef bint viterbi = chart.grammar.viterbi
    # The rows lie all over a large table, so they are sent for before any is needed.
    for sentence in range(chart.batch):
        for start in range(chart.words):
            row = chart.sentences.row(chart.first + sentence, start)
            entry = chart.sentences.row_start[row]
            while entry < chart.sentences.row_start[row + 1]:
                prefetch(categories + entry)
                prefetch(weights + entry)
                entry += LANES
    for start in range(chart.words):
        for sentence in range(chart.batch):
            sums = &chart.sums[start * chart.batch + sentence]
            row = chart.sentences.row(chart.first + sentence, start)
            for entry in range(chart.sentences.row_start[row], chart.sentences.row_start[row + 1]):
                category = categories[entry]
                weight, factor = weights[entry], terminal[category]
                sums[category * stride] = weight + factor if viterbi else weight * factor
    for entry in range(chart.grammar.tags.shape[0]):
        chart.live[entry] = chart.grammar.tags[entry]
    chart.live_count = chart.grammar.tags.shape[0]
    memset(&chart.exponents[0], 0, chart.width(1) * sizeof(int32_t))


cdef dispatched _apply_binary(Chart chart, int length) noexcept nogil:
    # Constant arguments let the compiler specialise the one body below for each case.
    if chart.grammar.viterbi:
        _apply_in_blocks(chart, length, True)
    else:
        _choose_exponents(chart, length)
        _apply_in_blocks(chart, length, False)
    _list_summed(chart)


cdef inlined _choose_exponents(Chart chart, int length) noexcept nogil:
    """Until it is stored, a span has the scale of its split with the largest."""
    cdef int split, position, width = chart.width(length)
    cdef int32_t* span = &chart.exponents[chart.span_offset[length]]
    cdef int32_t* left
    cdef int32_t* right
    for position in range(width):
        span[position] = EMPTY
    for split in range(1, length):
        left = &chart.exponents[chart.span_offset[split]]
        right = &chart.exponents[chart.span_offset[length - split] + split * chart.batch]
        for position in range(width):
            span[position] = max(span[position], left[position] + right[position])


cdef inlined _apply_in_blocks(Chart chart, int length, bint viterbi) noexcept nogil:
    cdef int position = 0, width = chart.width(length)
    while position + BLOCK <= width:
        _apply_rules(chart, length, position, BLOCK, viterbi)
        position += BLOCK
    if width - position == 3 * LANES:
        _apply_rules(chart, length, position, 3 * LANES, viterbi)
    elif width - position == 2 * LANES:
        _apply_rules(chart, length, position, 2 * LANES, viterbi)
    elif width - position == LANES:
        _apply_rules(chart, length, position, LANES, viterbi)


cdef inlined _apply_rules(
    Chart chart, int length, int64_t position, int size, bint viterbi
) noexcept nogil:
    """Add every rule's products, at every split, to `size` positions of its parent's sums."""
    cdef int turn, split, word, lane, run, count = 0
    cdef int64_t right_position, stride = chart.sum_stride(length)
    cdef uint64_t bits
    cdef float factor[BLOCK]
    cdef float total[BLOCK]
    cdef const Join* join
    cdef const int32_t* span = &chart.exponents[chart.span_offset[length] + position]
    cdef const int32_t* left_span
    cdef const int32_t* right_span
    cdef const uint32_t* left_rows
    cdef const uint32_t* right_rows
    cdef const uint64_t* as_left
    cdef const uint64_t* as_right
    cdef const float* left
    cdef const float* right
    for lane in range(size):
        total[lane] = -INFINITY if viterbi else 0
    for turn in range(length - 1):
        # A split is followed by its mirror image, which finds the same rows in the cache.
        split = length - 1 - turn // 2 if turn % 2 else 1 + turn // 2
        right_position, run = position + split * chart.batch, -1
        if chart.stored > CACHED_FLOATS:
            _send_for(chart, split, position, size)
            _send_for(chart, length - split, right_position, size + LANES)
        left_rows, right_rows = &chart.rows[split, 0], &chart.rows[length - split, 0]
        as_left, as_right = &chart.as_left[split, 0], &chart.as_right[length - split, 0]
        if not viterbi:
            left_span = &chart.exponents[chart.span_offset[split] + position]
            right_span = &chart.exponents[chart.span_offset[length - split] + right_position]
            for lane in range(size):
                factor[lane] = power_of_two(left_span[lane] + right_span[lane] - span[lane])
        for word in range(chart.as_left.shape[1]):
            bits = as_left[word] & as_right[word]
            while bits:
                join = &chart.grammar.joins[64 * word + lowest_bit(bits)]
                bits &= bits - 1
                if join.run != run and run >= 0:
                    _end_run(chart, run, position, stride, total, factor, size, viterbi)
                run = join.run
                left = chart.lanes(left_rows[join.left] + position, size)
                right = chart.lanes(right_rows[join.right] + right_position, size)
                for lane in range(size):
                    if viterbi:
                        total[lane] = max(total[lane], left[lane] + right[lane] + join.weight)
                    else:
                        total[lane] += left[lane] * join.weight * right[lane]
                count += 1
        if run >= 0:
            _end_run(chart, run, position, stride, total, factor, size, viterbi)
    chart.applications += <int64_t>count * size


cdef inlined _send_for(Chart chart, int length, int64_t position, int size) noexcept nogil:
    """Memory gives these positions of every row faster at once than as the rules ask for them."""
    cdef int64_t vector, index = chart.length_start[length] + position
    while index < chart.length_start[length + 1]:
        for vector in range(size // LANES):
            prefetch(&chart.values[0] + index + vector * LANES)
        index += chart.width(length)


cdef inlined _end_run(
    Chart chart, int run, int64_t position, int64_t stride, float* total, const float* factor,
    int size, bint viterbi,
) noexcept nogil:
    """Move the `total` of a run's rules, which is kept in registers, to their parent's sums."""
    cdef int lane, parent = chart.grammar.run_parent[run]
    cdef float* sums = chart.sum_lanes(parent * stride + position, size)
    for lane in range(size):
        if viterbi:
            sums[lane], total[lane] = max(sums[lane], total[lane]), -INFINITY
        else:
            sums[lane], total[lane] = sums[lane] + total[lane] * factor[lane], 0
    chart.summed[parent] = True


cdef inline void _list_summed(Chart chart) noexcept nogil:
    cdef int index, category, count = 0
    cdef int32_t* live = &chart.live[0]
    cdef int32_t* summed = &chart.summed[0]
    for index in range(chart.grammar.parents.shape[0]):
        category = chart.grammar.parents[index]
        live[count] = category
        count += summed[category]
        summed[category] = False
    chart.live_count = count


cdef void _apply_brackets(Chart chart, int length) noexcept nogil:
    """Empty every span of this length that crosses a bracket."""
    cdef int sentence, chosen, start, end, opens, closes, index, stride = chart.sum_stride(length)
    cdef int64_t bracket
    for sentence in range(chart.batch):
        chosen = chart.sentences.chosen[chart.first + sentence]
        for bracket in range(
            chart.sentences.bracket_start[chosen], chart.sentences.bracket_start[chosen + 1]
        ):
            opens = chart.sentences.brackets[bracket, 0]
            closes = chart.sentences.brackets[bracket, 1]
            for start in range(chart.words - length + 1):
                end = start + length
                if start < opens < end < closes or opens < start < closes < end:
                    for index in range(chart.live_count):
                        chart.sums[
                            chart.live[index] * stride + start * chart.batch + sentence
                        ] = chart.zero


cdef inlined _find_scales(Chart chart, int length) noexcept nogil:
    """Set `scale` to bring each span's best value near 1, and `least` to what the beam cuts off."""
    cdef int index, chunk, lane, category, stride = chart.sum_stride(length)
    cdef float merit, beam = chart.grammar.beam if 1 < length < chart.words else 0
    cdef float peak[LANES]
    cdef float* sums
    cdef float* scale
    cdef float* least
    cdef int32_t* span
    for chunk in range(chart.width(length) // LANES):
        for lane in range(LANES):
            peak[lane] = 0
        for index in range(chart.live_count):
            category = chart.live[index]
            merit = chart.grammar.merit[category]
            sums = chart.sum_lanes(category * stride + chunk * LANES, LANES)
            for lane in range(LANES):
                peak[lane] = max(peak[lane], sums[lane] * merit)
        span = &chart.exponents[chart.span_offset[length] + chunk * LANES]
        scale, least = &chart.scale[chunk * LANES], &chart.least[chunk * LANES]
        for lane in range(LANES):
            span[lane] = span[lane] + exponent_of(peak[lane]) if peak[lane] > 0 else EMPTY
        for lane in range(LANES):
            scale[lane] = power_of_two(-exponent_of(peak[lane]))
        for lane in range(LANES):
            least[lane] = beam * peak[lane]


cdef dispatched _store(Chart chart, int length) noexcept nogil:
    """Move the sums, rescaled and pruned by the beam, to new rows; leave out the empty ones."""
    cdef int index, lane, category, holds_any, kept = 0
    cdef int width = chart.width(length), stride = chart.sum_stride(length)
    cdef uint32_t row = chart.stored
    if chart.grammar.viterbi:
        chart.scale[:width] = 1
        chart.least[:width] = chart.zero
    else:
        _find_scales(chart, length)
    # Lanes past the last position were computed from whatever lay there.
    for lane in range((chart.words - length + 1) * chart.batch, width):
        chart.least[lane] = INFINITY
    memset(&chart.rows[length, 0], 0, chart.rows.strides[0])
    for index in range(chart.live_count):
        category, holds_any = chart.live[index], 0
        _move(
            chart.sum_lanes(category * stride, width), chart.lanes(row, width), &chart.least[0],
            &chart.scale[0], chart.grammar.merit[category], chart.zero, width, &holds_any,
        )
        chart.rows[length, category], chart.live[kept] = row * holds_any, category
        kept += holds_any
        row += width
    chart.live_count, chart.stored = kept, row


cdef inlined _move(
    unshared sums, unshared row, const float* least, const float* scale, float merit, float zero,
    size_t width, int* holds_any,
) noexcept nogil:
    cdef size_t lane
    cdef int survives, found = 0
    cdef float scaled
    for lane in range(width // LANES * LANES):
        survives, scaled = sums[lane] * merit > least[lane], sums[lane] * scale[lane]
        row[lane], sums[lane] = scaled if survives else zero, zero
        found |= survives
    holds_any[0] = found


cdef dispatched _apply_unary(Chart chart, int length) noexcept nogil:
    cdef int index, position, width = chart.width(length)
    cdef float zero = chart.zero
    cdef Rule rule
    cdef float* child
    cdef float* parent
    for index in range(chart.grammar.unary.shape[0]):
        rule = chart.grammar.unary[index]
        if not chart.rows[length, rule.left]:
            continue
        if not chart.rows[length, rule.parent]:
            chart.rows[length, rule.parent], parent = chart.stored, chart.lanes(chart.stored, width)
            chart.live[chart.live_count] = rule.parent
            chart.live_count += 1
            chart.stored += width
            for position in range(width):
                parent[position] = zero
        child = chart.lanes(chart.rows[length, rule.left], width)
        parent = chart.lanes(chart.rows[length, rule.parent], width)
        if chart.grammar.viterbi:
            for position in range(width):
                parent[position] = max(parent[position], child[position] + rule.weight)
        else:
            for position in range(width):
                parent[position] += child[position] * rule.weight


cdef void _note_rows(Chart chart, int length) noexcept nogil:
    """Record which categories have a row of this length, and the rules that can use those rows."""
    cdef int index
    for index in range(chart.live_count):
        chart.lengths[length // 64, chart.live[index]] |= 1ULL << length % 64
    if length == chart.words:
        return
    _unite(chart, chart.grammar.with_left, &chart.as_left[length, 0])
    _unite(chart, chart.grammar.with_right, &chart.as_right[length, 0])
    # Any span of more than two words has a child of more than one.
    for index in range(chart.as_left.shape[1] if length > 1 else 0):
        chart.as_left[length, index] &= chart.grammar.long_joins[index]
        chart.as_right[length, index] &= chart.grammar.long_joins[index]


cdef inline void _unite(Chart chart, RuleSets sets, uint64_t* united) noexcept nogil:
    cdef int index, entry
    memset(united, 0, chart.as_left.strides[0])
    for index in range(chart.live_count):
        for entry in range(sets.start[chart.live[index]], sets.start[chart.live[index] + 1]):
            united[sets.word[entry]] |= sets.bits[entry]
