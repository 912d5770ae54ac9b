"""The inside chart, summing over trees or, for Viterbi, maximising.

Layout. A *row* holds one category's values over every span of one length, for a batch of equally
long sentences: position `start * batch + sentence`. A rule and a split then join two rows
elementwise, so the inner loop is a vector multiply-add with no gather. The row of length 0 holds
the words' own weights. A bit mask for each category marks the lengths at which its row holds
anything; only those rows are cleared, computed or read.

Range. Sums are single-precision floats, each span scaled by its own power of two. Viterbi adds
logarithms and needs no scale.

A position's value never depends on what else is in the batch.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from ccgctx._util._common cimport (
    FLUSH_DENORMALS, LANES, dispatched, exponent_of, get_float_mode, inlined, lowest_bit,
    power_of_two, set_float_mode,
)

import numpy as np

RULE = np.dtype(
    [(name, np.int32) for name in ("parent", "left", "right", "longest", "production")]
    + [("weight", np.float32)]
)

cdef enum:
    BLOCK = 48  # three vectors share the cost of finding each split
    BATCH_WORDS = 256
    PRUNED_BATCH_WORDS = 48
    BATCH_SPANS = 1_536  # few enough to stay in cache
    EMPTY = -1_000_000  # the exponent of a span with no analysis


@cython.final
cdef class Grammar:
    """Weighted rules over integer categories. With `viterbi`, all weights are logarithms.

    binary, unary   `RULE` arrays, each parent's rules together; `unary` has children first;
                    a binary rule builds spans of at most `longest` words
    head_side       (productions,) 1 where the right child is the head, otherwise 0
    terminal        (categories,) a factor on each word of that category
    root            (categories,)
    merit, beam     a span drops each category whose value times its merit is at most `beam` times
                    the span's best such product; Viterbi needs merits of 1
    first_terminal  category c's terminal production is this plus c
    """

    def __init__(
        self, binary, unary, head_side, terminal, root, merit, beam, first_terminal, viterbi
    ):
        self.head_side, self.merit, self.beam = head_side, merit, beam
        self.categories = len(root)
        self.binary, self.unary = binary, unary
        self.binary_range = _ranges(binary["parent"], self.categories)
        self.unary_range = _ranges(unary["parent"], self.categories)
        self.terminal, self.root = terminal, root
        self.first_terminal, self.viterbi = first_terminal, viterbi


def _ranges(parents, categories):
    ranges = np.zeros((categories, 2), dtype=np.int32)
    present, first, count = np.unique(parents, return_index=True, return_counts=True)
    ranges[present, 0], ranges[present, 1] = first, first + count
    return ranges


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

    values            (categories, plane) every row; `row_offset[length]` is its place in a plane
    exponents         (plane,) the power of two by which each span's values are scaled
    split_factors     (splits, positions) what brings each split's products to their span's scale
    right_offset      (splits,) where each split's right children start in a plane
    lengths           (mask words, categories) a bit for each length at which a row is filled
    lengths_reversed  the same bits, counted back from the length being built
    seen, touched     (categories,) filled at any length; cleared for the length being built
    live              the touched categories
    active            the binary rules whose children have both been seen
    applicable        those of them that have a split at the length being built
    """

    def __init__(self):
        self.values = np.zeros(LANES, dtype=np.float32)

    cdef void prepare(self, Grammar grammar, Sentences sentences) except *:
        """Make room for any batch of these sentences."""
        longest = int(np.diff(sentences.token_start).max(initial=1))
        # Sentences in a batch share the cost of each rule, but compute each other's categories too.
        self.batch_words = PRUNED_BATCH_WORDS if grammar.beam else BATCH_WORDS
        widest = max(longest, self.batch_words) + LANES
        plane = (longest + 3) * (widest // 2 + LANES) + widest
        if self.values.shape[0] < grammar.categories * plane + 2 * LANES:
            self.values = aligned_zeros(grammar.categories * plane + 2 * LANES)
        self.grammar, self.sentences = grammar, sentences
        self.zero = -INFINITY if grammar.viterbi else 0
        self.split_factors = aligned_zeros(longest * widest)
        self.exponents = np.zeros(plane + LANES, dtype=np.int32)
        self.row_offset = np.zeros(longest + 2, dtype=np.int64)
        self.right_offset = np.zeros(longest, dtype=np.int64)
        self.active = np.empty(grammar.binary.shape[0] + 1, dtype=np.int32)
        self.applicable = np.empty_like(self.active)
        self.live = np.empty(grammar.categories + 1, dtype=np.int32)
        self.seen = np.zeros(grammar.categories, dtype=np.uint8)
        self.touched = np.zeros(grammar.categories, dtype=np.uint8)
        self.lengths = np.zeros((longest // 64 + 1, grammar.categories), dtype=np.uint64)
        self.lengths_reversed = np.zeros_like(self.lengths)

    cdef int fill(self, int first) noexcept nogil:
        """Fill the chart for a batch that starts at `chosen[first]`, and return its size."""
        cdef int length
        cdef unsigned float_mode = get_float_mode()
        set_float_mode(float_mode | FLUSH_DENORMALS)
        _lay_out(self, first)
        _place_words(self, first)
        for length in range(1, self.words + 1):
            if length > 1:
                _apply_binary(self, length)
                _apply_brackets(self, first, length)
            _rescale(self, length)
            _apply_unary(self, length)  # after pruning, so that no parent outlives its child
            _note_live_rows(self, length)
        set_float_mode(float_mode)
        return self.batch


cdef void _lay_out(Chart chart, int first) noexcept nogil:
    cdef int length, positions
    chart.words = chart.sentences.length(first)
    chart.batch = 1
    while (
        (chart.batch + 1) * chart.words <= chart.batch_words
        and (chart.batch + 1) * chart.words * chart.words <= 2 * BATCH_SPANS
        and first + chart.batch < chart.sentences.chosen.shape[0]
        and chart.sentences.length(first + chart.batch) == chart.words
    ):
        chart.batch += 1
    for length in range(chart.words + 1):
        positions = (chart.words - max(length, 1) + 1) * chart.batch
        chart.row_offset[length + 1] = chart.row_offset[length] + (
            (positions + LANES - 1) // LANES * LANES
        )
    chart.plane = chart.row_offset[chart.words + 1]
    chart.mask_size = chart.words // 64 + 1
    chart.active_count = 0
    memset(&chart.lengths[0, 0], 0, chart.mask_size * chart.lengths.strides[0])
    memset(&chart.lengths_reversed[0, 0], 0, chart.mask_size * chart.lengths.strides[0])
    memset(&chart.seen[0], 0, chart.grammar.categories)


cdef dispatched _place_words(Chart chart, int first) noexcept nogil:
    cdef int sentence, start, position, category, row
    cdef int64_t entry, first_token
    cdef float weight, factor
    for sentence in range(chart.batch):
        first_token = chart.sentences.token_start[chart.sentences.chosen[first + sentence]]
        for start in range(chart.words):
            position = start * chart.batch + sentence
            row = chart.sentences.token_row[first_token + start]
            for entry in range(chart.sentences.row_start[row], chart.sentences.row_start[row + 1]):
                category = chart.sentences.category[entry]
                weight, factor = chart.sentences.weight[entry], chart.grammar.terminal[category]
                if factor != chart.zero:
                    chart.touch(category, 0)
                    chart.values[chart.row(category, 0) + position] = (
                        weight + factor if chart.grammar.viterbi else weight * factor
                    )
    for entry in range(chart.live_count):
        category = chart.live[entry]
        chart.lengths[0, category] = 1
        memcpy(
            chart.lanes(chart.row(category, 1), LANES),
            chart.lanes(chart.row(category, 0), LANES),
            chart.width(0) * sizeof(float),
        )
    for position in range(chart.width(1)):
        chart.exponents[chart.row_offset[1] + position] = 0


cdef dispatched _weigh_splits(Chart chart, int length) noexcept nogil:
    """For each split, the factor that brings its products to the span's scale."""
    cdef int split, position, width = chart.width(length)
    cdef int32_t* span = &chart.exponents[chart.row_offset[length]]
    cdef int32_t* left
    cdef int32_t* right
    cdef float* factors
    for position in range(width):
        span[position] = EMPTY
    for split in range(1, length):
        left = &chart.exponents[chart.row_offset[split]]
        right = &chart.exponents[chart.right_offset[split]]
        for position in range(width):
            span[position] = max(span[position], left[position] + right[position])
    for split in range(1, length):
        left = &chart.exponents[chart.row_offset[split]]
        right = &chart.exponents[chart.right_offset[split]]
        factors = &chart.split_factors[split * width]
        for position in range(width):
            factors[position] = power_of_two(left[position] + right[position] - span[position])


cdef dispatched _apply_binary(Chart chart, int length) noexcept nogil:
    cdef int split
    for split in range(1, length):
        chart.right_offset[split] = chart.row_offset[length - split] + split * chart.batch
    # Constant arguments let the compiler specialise the one body below for each case.
    if chart.grammar.viterbi:
        _apply_rules(chart, length, True, chart.mask_size)
        return
    _weigh_splits(chart, length)
    if chart.mask_size == 1:
        _apply_rules(chart, length, False, 1)
    else:
        _apply_rules(chart, length, False, chart.mask_size)


cdef inlined _apply_rules(Chart chart, int length, bint viterbi, int mask_size) noexcept nogil:
    cdef int index, position, width = chart.width(length)
    cdef const Rule* rule
    for index in range(_list_applicable(chart, length, mask_size)):
        rule = &chart.grammar.binary[chart.applicable[index]]
        chart.touch(rule.parent, length)
        position = 0
        while position + BLOCK <= width:
            _apply_rule(chart, rule, length, position, BLOCK, viterbi, mask_size)
            position += BLOCK
        while position < width:
            _apply_rule(chart, rule, length, position, LANES, viterbi, mask_size)
            position += LANES


cdef inlined _apply_rule(
    Chart chart, const Rule* rule, int length, int position, int size, bint viterbi, int mask_size
) noexcept nogil:
    """Add one rule's products, over all splits, to `size` positions of its parent's row."""
    cdef int word, split, lane, width = chart.width(length)
    cdef int64_t left_rows = rule.left * chart.plane + position
    cdef int64_t right_rows = rule.right * chart.plane + position
    cdef uint64_t mask
    cdef float total[BLOCK]
    cdef float* left
    cdef float* right
    cdef float* factor
    cdef float* parent = chart.lanes(chart.row(rule.parent, length) + position, size)
    for lane in range(size):
        total[lane] = -INFINITY if viterbi else 0
    for word in range(mask_size):
        mask = chart.lengths[word, rule.left] & chart.lengths_reversed[word, rule.right]
        while mask:
            split = 64 * word + lowest_bit(mask)
            mask &= mask - 1
            chart.applications += size
            left = chart.lanes(left_rows + chart.row_offset[split], size)
            right = chart.lanes(right_rows + chart.right_offset[split], size)
            factor = &chart.split_factors[split * width + position]
            for lane in range(size):
                if viterbi:
                    total[lane] = max(total[lane], left[lane] + right[lane])
                else:
                    total[lane] += left[lane] * factor[lane] * right[lane]
    for lane in range(size):
        if viterbi:
            total[lane] = max(parent[lane], total[lane] + rule.weight)
        else:
            total[lane] = parent[lane] + total[lane] * rule.weight
    for lane in range(size):
        parent[lane] = total[lane]


cdef inline int _list_applicable(Chart chart, int length, int mask_size) noexcept nogil:
    """Of the active rules, list those that have a split at this length, without branching."""
    cdef int index, word, count = 0
    cdef uint64_t splits
    cdef const Rule* rule
    for index in range(chart.active_count):
        rule = &chart.grammar.binary[chart.active[index]]
        splits = 0
        for word in range(mask_size):
            splits |= chart.lengths[word, rule.left] & chart.lengths_reversed[word, rule.right]
        chart.applicable[count] = chart.active[index]
        count += (splits != 0) & (length <= rule.longest)
    return count


cdef void _apply_brackets(Chart chart, int first, int length) noexcept nogil:
    """Empty every span of this length that crosses a bracket."""
    cdef int sentence, chosen, start, end, opens, closes, index
    cdef int64_t bracket
    for sentence in range(chart.batch):
        chosen = chart.sentences.chosen[first + sentence]
        for bracket in range(
            chart.sentences.bracket_start[chosen], chart.sentences.bracket_start[chosen + 1]
        ):
            opens = chart.sentences.brackets[bracket, 0]
            closes = chart.sentences.brackets[bracket, 1]
            for start in range(chart.words - length + 1):
                end = start + length
                if start < opens < end < closes or opens < start < closes < end:
                    for index in range(chart.live_count):
                        chart.values[
                            chart.row(chart.live[index], length) + start * chart.batch + sentence
                        ] = chart.zero


cdef dispatched _apply_unary(Chart chart, int length) noexcept nogil:
    cdef int index, chunk, lane
    cdef Rule rule
    cdef float child[LANES]
    cdef float* cells
    for index in range(chart.grammar.unary.shape[0]):
        rule = chart.grammar.unary[index]
        if not chart.touched[rule.left]:
            continue
        chart.touch(rule.parent, length)
        for chunk in range(chart.width(length) // LANES):
            cells = chart.lanes(chart.row(rule.left, length) + chunk * LANES, LANES)
            for lane in range(LANES):
                child[lane] = cells[lane]
            cells = chart.lanes(chart.row(rule.parent, length) + chunk * LANES, LANES)
            if chart.grammar.viterbi:
                for lane in range(LANES):
                    cells[lane] = max(cells[lane], child[lane] + rule.weight)
            else:
                for lane in range(LANES):
                    cells[lane] += child[lane] * rule.weight


cdef dispatched _rescale(Chart chart, int length) noexcept nogil:
    """Bring each span's best value near 1, prune by the beam, and untouch emptied rows."""
    cdef int index, chunk, lane, category, survives, holds_any, kept = 0
    cdef int positions = (chart.words - length + 1) * chart.batch
    cdef float zero = chart.zero, merit
    cdef float beam = chart.grammar.beam if 1 < length < chart.words else 0
    cdef float peak[LANES]
    cdef float scale[LANES]
    cdef float least[LANES]
    cdef float* cells
    cdef int32_t* span
    for chunk in range(chart.width(length) // LANES):
        for lane in range(LANES):
            peak[lane], scale[lane], least[lane] = 0, 1, zero
        if not chart.grammar.viterbi:
            for index in range(chart.live_count):
                merit = chart.grammar.merit[chart.live[index]]
                cells = chart.lanes(chart.row(chart.live[index], length) + chunk * LANES, LANES)
                for lane in range(LANES):
                    peak[lane] = max(peak[lane], cells[lane] * merit)
            span = &chart.exponents[chart.row_offset[length] + chunk * LANES]
            for lane in range(LANES):
                span[lane] = span[lane] + exponent_of(peak[lane]) if peak[lane] > 0 else EMPTY
                scale[lane], least[lane] = power_of_two(-exponent_of(peak[lane])), beam * peak[lane]
        # Lanes past the last position were computed from whatever lay there.
        for lane in range(LANES):
            least[lane] = least[lane] if chunk * LANES + lane < positions else INFINITY
        for index in range(chart.live_count):
            category = chart.live[index]
            merit = chart.grammar.merit[category]
            cells = chart.lanes(chart.row(category, length) + chunk * LANES, LANES)
            holds_any = 0
            for lane in range(LANES):
                survives = cells[lane] * merit > least[lane]
                cells[lane] = cells[lane] * scale[lane] if survives else zero
                holds_any |= survives
            chart.touched[category] = holds_any | (chart.touched[category] if chunk else 0)
    for index in range(chart.live_count):
        chart.live[kept] = chart.live[index]
        kept += chart.touched[chart.live[index]]
    chart.live_count = kept


cdef dispatched _note_live_rows(Chart chart, int length) noexcept nogil:
    """Update the masks, and list the rules whose children have both been seen.

    Bit k of `lengths_reversed` says whether a category could be the right child when the next
    length is split after k words.
    """
    cdef int category, word, index, count = 0, categories = chart.grammar.categories
    cdef uint64_t* bits
    cdef uint64_t* lower
    cdef bint any_new = False
    for word in range(chart.mask_size - 1, 0, -1):
        bits, lower = &chart.lengths_reversed[word, 0], &chart.lengths_reversed[word - 1, 0]
        for category in range(categories):
            bits[category] = bits[category] << 1 | lower[category] >> 63
    bits = &chart.lengths_reversed[0, 0]
    for category in range(categories):
        bits[category] <<= 1
    for index in range(chart.live_count):
        category = chart.live[index]
        any_new |= not chart.seen[category]
        chart.seen[category] = True
        chart.lengths[length >> 6, category] |= 1ULL << (length & 63)
        bits[category] |= 2
        chart.touched[category] = False
    chart.live_count = 0
    if any_new:
        for index in range(chart.grammar.binary.shape[0]):
            chart.active[count] = index
            count += (
                chart.seen[chart.grammar.binary[index].left]
                & chart.seen[chart.grammar.binary[index].right]
            )
        chart.active_count = count


def aligned_zeros(size):
    """Floats that start on a cache line, so that no aligned vector straddles two."""
    padded = np.zeros(size + LANES, dtype=np.float32)
    return padded[-padded.ctypes.data // 4 % LANES:][:size]
