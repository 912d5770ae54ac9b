"""How many tokens each dictionary entry stands for, and from that P(supertag | word).

A dictionary without counts is read as the set of word and supertag pairs in some unseen sample of
text. A word's *exposure* is how often it is expected in that sample. Say that `of` is expected 500
times, and that one of its entries has a share of 0.0001. That entry is expected 0.05 times, but it
did turn up, so it stands for about one token; the usual entry stands for nearly 500.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.grammar.category import CONJ, Category, Functor
from ccgctx.words.protocol import TrainingSet

HEAPS_EXPONENT = 0.7
"""A text's vocabulary grows as this power of its length, which gives the sample's size."""
LEAST_EXPOSURE = 0.3
UNCOUNTED = 0.3
"""What an entry with no count is worth beside others of its word that have one."""
RAW_WORTH = 10.0
"""How many gold tokens of a word weigh as much as all its sampled ones."""
GUESS_WEIGHT = 0.6
"""How many of a word's tokens the guesser's opinion is worth, beside the dictionary's."""
# Left alone, a PCFG makes up for its coarseness by giving a frequent word's odd entry a job of its
# own. So an entry's share follows the sampled trees, but leans towards the guess and small sizes.
GUESS_TOKENS = 3.0
GUESS_POWER, SIZE_POWER = 0.3, -0.2
FIRST_GUESS_POWER, FIRST_SIZE_POWER = 0.8, -0.6
"""Before there are any trees."""
LEAST_MARKER_GUESS = 0.3
"""Too few words are punctuation or `conj` for the guesser to learn what they look like."""
MARKER_ENTRIES = 4
"""Among more entries than this, such a one is often a stray, and would take over the word."""
VARIANTS_POWER = 0.4
"""A word that lists many categories of one family is often of that family."""
PUNCTUATION_ODDS = 4.5
"""A mark is far more often mere punctuation than a coordinator or a modifier."""


def family(category: Category) -> Hashable:
    r"""What `(NP\NP)/NP` and `(S\S)/NP` share: all but what they modify."""
    arguments = []
    while isinstance(category, Functor) and not category.is_modifier:
        arguments.append((category.slash, category.argument.bare))
        category = category.result
    return category.slash if isinstance(category, Functor) else category.bare, *arguments


def _entry_odds(listed: Rows, tags: Sequence[Category]) -> NDArray[np.float64]:
    """What the look of the dictionary says for each entry, against the others of its word."""
    numbers: dict[Hashable, int] = {}
    families = np.array([numbers.setdefault(family(tag), len(numbers)) for tag in tags], np.int32)
    sizes = Rows.count_pairs(listed.row, families[listed.column], len(listed))
    variants = sizes.value[sizes.find(listed.row, families[listed.column])]
    marks = np.array([PUNCTUATION_ODDS if tag.is_punctuation else 1 for tag in tags])
    return np.asarray(marks[listed.column] * variants**VARIANTS_POWER, dtype=np.float64)


class EntryCounts:
    def __init__(self, data: TrainingSet) -> None:
        self._listed = listed = data.vocabulary.listed
        frequency = data.vocabulary.frequency
        sample_ratio = np.count_nonzero(listed.sizes) / np.count_nonzero(frequency)
        exposure = sample_ratio ** (1 / HEAPS_EXPONENT) * frequency + LEAST_EXPOSURE
        # Where the user gave counts, there is nothing to infer.
        is_counted = listed.sums() > 0
        self.exposure = np.where(is_counted, 0, exposure).astype(np.float32)
        self._in_gold = listed.count(data.text.token_word, data.gold_supertags)
        counts = listed.value + self._in_gold
        counts[counts == 0] = UNCOUNTED
        self.given = listed.with_values(np.where(is_counted[listed.row], counts, 1))
        """The user's counts; 1 for each entry of a word that has none."""
        tags = data.vocabulary.tags
        self._odds = _entry_odds(listed, tags)
        self._sizes = np.array([tag.size for tag in tags], dtype=np.float64)
        is_marker = np.array([tag.is_punctuation or tag is CONJ for tag in tags])[listed.column]
        has_few = listed.sizes[listed.row] <= MARKER_ENTRIES
        self._least_guess = LEAST_MARKER_GUESS * (is_marker & has_few)

    def __call__(
        self, guesses: Rows, uses: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        """`guesses` are the guesser's, and `uses` how often the sampled trees use each entry."""
        word = self._listed.row
        guess = guesses.value[guesses.find(word, self._listed.column)].astype(np.float64)
        shares = self._in_gold + RAW_WORTH * self._shares(guess, uses)
        shares /= np.bincount(word, shares)[word]
        expected = self.exposure[word] * shares + 1e-6
        # The mean of a Poisson count that is known not to be zero.
        counts = self.given.value * expected / -np.expm1(-expected)
        return np.asarray(np.maximum(counts, self._in_gold), dtype=np.float64)

    def _shares(
        self, guess: NDArray[np.float64], uses: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        """Each entry's share of its word's raw tokens."""
        word, tag = self._listed.row, self._listed.column
        guess, size = np.maximum(guess, self._least_guess), self._sizes[tag]
        if uses is None:
            odds = guess**FIRST_GUESS_POWER * size**FIRST_SIZE_POWER
        else:
            odds = (uses + GUESS_TOKENS * guess) * guess**GUESS_POWER * size**SIZE_POWER
        odds *= self._odds
        return np.asarray(odds / np.bincount(word, odds)[word], dtype=np.float64)

    def distributions(self, guesses: Rows, counts: NDArray[np.float64]) -> Rows:
        """P(supertag | word): the entries' counts, smoothed by the guesses."""
        weights = GUESS_WEIGHT * guesses.value
        weights[guesses.find(self._listed.row, self._listed.column)] += counts
        return guesses.with_values(weights).normalised()
