"""The default word model, as a parser uses it: a guesser for new words, then the tagger."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, require
from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.entries import kept_to_entries
from ccgctx.words.learned.guesser import Guesser, likeliest, own_word_features, with_other_casing
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import Features, brief_spelling, spelling
from ccgctx.words.learned.tagger import Tagger, token_weights


class LearnedWords:
    """Raises `ValueError` unless the arrays are as the kernels will assume."""

    def __init__(
        self, vocabulary: Vocabulary, vector_width: int, stored: Mapping[str, Any], arrays: Arrays
    ) -> None:
        self.constants, self.arrays, self._vocabulary = stored, arrays, vocabulary
        self._constants = constants = Constants(**stored)
        words, tags = len(vocabulary.words), len(vocabulary.tags)

        self._distributions = Rows(**arrays_under("distributions", arrays))
        self._distributions.check(words, tags, low=1e-30)
        require(self._distributions.sizes, np.int64, (words,), 1)
        require(arrays["tag_weights"], np.float32, (tags,), 1e-15, 1)

        spellings = Features(arrays["spellings"], spelling, constants)
        network = Network(**arrays_under("guesser", arrays))
        network.check(len(spellings) + tags + constants.neighbour_features, tags)
        require(arrays["log_openness"], np.float32, (tags,), high=0)
        require(arrays["smoothing"], np.float32, (tags,), 0)
        self._guesser = Guesser(
            vocabulary, spellings, network, arrays["log_openness"], arrays["smoothing"], constants
        )

        weights = arrays_under("tagger", arrays)
        spellings = Features(arrays["brief_spellings"], brief_spelling, constants)
        profiler = Profiler(spellings, tags, constants)
        self._tagger = Tagger(profiler, Network(**weights) if weights else None)
        if self._tagger.network:
            self._tagger.network.check(profiler.input_rows(vector_width), tags)

    def distributions(self, words: Sequence[str]) -> Rows:
        """P(supertag | word), guessed for a word outside the vocabulary."""
        rows = self._vocabulary.numbers(words)
        new = np.flatnonzero(rows == UNKNOWN)
        if not len(new):
            return self._distributions.take(rows)
        new_words = [words[index] for index in new.tolist()]
        entries = self._vocabulary.entries(new_words)
        other_casing = self._vocabulary.without_patterns(entries)
        features = own_word_features(
            self._vocabulary, self._guesser.spellings, new_words, other_casing, self._constants
        )
        guesses = self._guesser.guess(new_words, features, np.ones(len(new), np.float32))
        other = self._distributions.take(other_casing)
        guesses = with_other_casing(guesses, other, self._constants)
        guesses = kept_to_entries(guesses, entries, self._vocabulary, self._constants)
        guessed = Rows.of_dense(guesses, likeliest(guesses, self._constants))
        order = np.arange(len(words))
        order[new] = len(words) + np.arange(len(new))
        return Rows.stack([self._distributions.take(rows), guessed]).take(order)

    def weigh(self, text: Text, vectors: NDArray[np.int8]) -> WordWeights:
        tagger, distributions = self._tagger, self.distributions(text.words)
        profiles = tagger.profiler.profiles(
            tagger.profiler.spellings.of_words(text.words), distributions
        )
        probabilities = tagger.probabilities(text, vectors, distributions, profiles).normalised()
        share = self._constants.candidate_share
        return WordWeights.of_tokens(
            token_weights(probabilities, self.arrays["tag_weights"], share)
        )
