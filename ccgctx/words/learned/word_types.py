"""P(supertag | word) for the vocabulary: the dictionary's evidence, smoothed by the guesser.

A dictionary without counts is read as the set of word and supertag pairs in some unseen sample of
text. A word's *exposure* is how often it is expected in that sample; an entry then stands for as
many tokens as its supertag's share of the exposure, given that it turned up at all. So a frequent
word's one odd entry counts for one token among hundreds.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.grammar.dictionary import loose_key
from ccgctx.text.vocabulary import UNKNOWN, Vocabulary
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.guesser import Guesser
from ccgctx.words.learned.model import likeliest, with_other_casing
from ccgctx.words.learned.neighbours import Neighbours
from ccgctx.words.learned.network import Examples, Network, Schedule
from ccgctx.words.learned.spelling import Features, spelling
from ccgctx.words.protocol import TrainingSet

HEAPS_EXPONENT = 0.7
"""A text's vocabulary grows as this power of its length."""
GUESS_WEIGHT = 0.6
"""How many of a word's tokens the guesser's opinion is worth, beside the dictionary's."""
SHARE_SMOOTHING = 3.0
GUESS_POWER, PCAT_POWER = 0.3, 0.03
UNCOUNTED = 0.3
"""What an entry with no count is worth beside others of its word that have one."""
RAW_WORTH = 10.0
"""How many gold tokens of a word weigh as much as all its sampled ones."""
COMPANION_POWER = 0.8
UNITS = 128
SCHEDULE = Schedule(rate=0.1, input_dropout=0.45, hidden_dropout=0.3)
EPOCHS = 5
ROUNDS = 2
STEPS = (10_000, 150_000)
"""The fewest and the most examples in a round."""
_BLOCK_WORDS = 2_048


class WordTypes:
    def __init__(self, data: TrainingSet, rng: np.random.Generator) -> None:
        self._data = data
        self._vocabulary = vocabulary = data.vocabulary
        self._listed = listed = vocabulary.listed
        self._known = np.flatnonzero(listed.sizes)
        sample_ratio = (len(self._known) / np.count_nonzero(vocabulary.frequency)) ** (
            1 / HEAPS_EXPONENT
        )
        exposure = sample_ratio * vocabulary.frequency + 0.3
        # Where the user gave counts, there is nothing to infer.
        counted = listed.sums() > 0
        self._exposure = np.where(counted, 0, exposure).astype(np.float32)
        self._in_gold = listed.count(data.text.token_word, data.gold_supertags)
        counts = listed.value + self._in_gold
        self._given = listed.with_values(
            np.where(counted[listed.row], np.where(counts, counts, UNCOUNTED), 1)
        )
        self._other_casing = _other_casings(vocabulary)
        self._lift = _companion_lift(listed, len(vocabulary.tags))
        self._train_guesser(rng)

    def distributions(self, taken: NDArray[np.float64] | None = None) -> Rows:
        """`taken` is how often the training trees use each of the dictionary's entries."""
        shares = self._entry_guess if taken is None else self._shares(taken)
        weights = GUESS_WEIGHT * self._guesses.value
        weights[self._entry_place] += self._entry_counts(shares)
        return self._guesses.with_values(weights).normalised()

    def _shares(self, taken: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each entry's share of its word's tokens.

        Left alone, a PCFG makes up for its coarseness by giving a frequent word's odd entry a job
        of its own. So the shares lean towards the guess and towards simple categories.
        """
        listed, guess = self._listed, self._entry_guess
        row, log_pcat = listed.row, np.maximum(self._data.log_pcat[listed.column], -30)
        totals = self._vocabulary.frequency[row] + SHARE_SMOOTHING
        shares = (taken + SHARE_SMOOTHING * guess) / totals
        leaning = shares * guess**GUESS_POWER * np.exp(PCAT_POWER * log_pcat)
        leaning *= (np.bincount(row, shares) / np.bincount(row, leaning))[row]
        gold_totals = np.bincount(row, self._in_gold)[row]
        return np.asarray((self._in_gold + RAW_WORTH * leaning) / (gold_totals + RAW_WORTH))

    def _entry_counts(
        self, shares: NDArray[np.floating], entries: slice = slice(None)
    ) -> NDArray[np.float64]:
        expected = self._exposure[self._listed.row[entries]] * shares + 1e-6
        return np.asarray(self._given.value[entries] * expected / -np.expm1(-expected), np.float64)

    def _train_guesser(self, rng: np.random.Generator) -> None:
        vocabulary, listed, run = self._vocabulary, self._listed, self._data.map
        counts = Counter(
            name for word in self._known for name in spelling(vocabulary.words[word], CONSTANTS)
        )
        spellings = Features.commonest(counts, 20_000, 3)
        words_listing = np.bincount(listed.column, 1 / listed.sizes[listed.row])
        base = words_listing / len(self._known)
        network = Network.random(
            1,
            len(spellings) + len(vocabulary.tags) + CONSTANTS.neighbour_features,
            UNITS,
            base,
            rng,
        )
        self.guesser = Guesser(vocabulary, spellings, network, CONSTANTS)
        own_features = self.guesser.features(vocabulary.words, self._other_casing)
        neighbours = Neighbours(self._data.text, vocabulary, base)
        distributions = listed.with_values(np.sqrt(base)[listed.column]).normalised()
        windows = np.arange(len(listed), dtype=np.int32)[:, None]
        steps = int(np.clip(EPOCHS * len(self._known), *STEPS))
        # The second round sees its neighbours through the first round's guesses.
        for _ in range(ROUNDS):
            features = own_features.beside(
                neighbours.features(distributions), len(spellings) + len(vocabulary.tags)
            )
            examples = Examples(features, windows, self._given, self._exposure)
            network = network.trained(examples, self._known, steps, SCHEDULE, rng, run)
            self.guesser = replace(self.guesser, network=network)
            self._guess_all(features)
            distributions = self.distributions()

    def _guess_all(self, features: Rows) -> None:
        listed, size = self._listed, len(self._listed)
        blocks = [
            slice(first, min(first + _BLOCK_WORDS, size)) for first in range(0, size, _BLOCK_WORDS)
        ]
        parts = self._data.map(lambda block: self._guess_block(features, block), blocks)
        self._guesses = guesses = Rows.stack(list(parts))
        self._entry_place = guesses.find(listed.row, listed.column)
        self._entry_guess = guesses.value[self._entry_place].astype(np.float64)

    def _guess_block(self, features: Rows, block: slice) -> Rows:
        guesses = self.guesser.guess(self._vocabulary.words[block], features.section(block))
        listed = self._listed.section(block)
        at_entries = listed.row, listed.column
        entries = slice(self._listed.start[block.start], self._listed.start[block.stop])
        own = listed.with_values(self._entry_counts(guesses[at_entries], entries)).normalised()
        # Move the guess for what a word's entries miss towards those entries' usual companions.
        missing = guesses.copy()
        missing[at_entries] = 0
        moved = missing.copy()
        if known := np.count_nonzero(listed.sizes):
            lifts = np.add.reduceat(own.value[:, None] * self._lift[own.column], own.start[:known])
            moved[:known] *= lifts**COMPANION_POWER
        moved *= (missing.sum(axis=1) / (moved.sum(axis=1) + 1e-30))[:, None]
        moved[at_entries] = guesses[at_entries] + 1e-12
        other = np.where(listed.sizes > 0, UNKNOWN, self._other_casing[block])
        moved = with_other_casing(moved, self._given.take(other).normalised(), CONSTANTS)
        kept = likeliest(moved, CONSTANTS)
        kept[at_entries] = True
        return Rows.of_dense(moved, kept)


def _other_casings(vocabulary: Vocabulary) -> NDArray[np.int32]:
    """For each word, another spelling of it that the dictionary lists, or `UNKNOWN`."""
    other = vocabulary.entry.copy()
    spellings: dict[str, list[int]] = {}
    for index in np.flatnonzero(vocabulary.listed.sizes).tolist():
        spellings.setdefault(loose_key(vocabulary.words[index]), []).append(index)
    for group in spellings.values():
        # Words are sorted, so the last of a group is the one in lower case.
        other[group[:-1]] = group[-1]
        other[group[-1]] = group[-2] if len(group) > 1 else UNKNOWN
    return other


def _companion_lift(listed: Rows, tag_count: int) -> NDArray[np.float32]:
    """Entry [a, b]: how much likelier than usual b is as another entry of a word that lists a."""
    pairs = listed.take(listed.row)
    first = listed.column[pairs.row].astype(np.intp)
    weights = (first != pairs.column) / np.maximum(pairs.sizes[pairs.row] - 1, 1)
    together = np.bincount(first * tag_count + pairs.column, weights, tag_count**2)
    together = together.reshape(tag_count, tag_count)
    usual = together.sum(axis=0) + 0.5
    usual /= usual.sum()
    given = together + 3 * usual
    given /= given.sum(axis=1, keepdims=True)
    return np.asarray(given / usual, dtype=np.float32)
