"""The default word model: a word's own supertags, reweighted by the words around it.

A token's weight under a supertag is P(supertag | word, neighbours) / P(supertag), which by Bayes'
rule is its probability given the supertag, up to a factor that all its supertags share.
"""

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
from ccgctx.words.learned.guesser import Guesser
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.spelling import Features, brief_spelling


def windows(text: Text, places: Sequence[int]) -> NDArray[np.int32]:
    """Shape (tokens, places): the words around each token. The number after the last word's stands
    for anything outside the sentence."""
    reach = max(map(abs, places))
    sentence = np.repeat(np.arange(len(text.lengths)), text.lengths)
    position = np.arange(len(text.token_word)) + reach * (sentence + 1)
    size = len(text.token_word) + reach * len(text.token_start)
    padded = np.full(size, len(text.words), dtype=np.int32)
    padded[position] = text.token_word
    return padded[position[:, None] + places]


def profiles(
    spellings: Rows, spelling_count: int, candidates: Rows, tag_count: int, constants: Constants
) -> Rows:
    """What the tagger sees of each word as a neighbour; one more row stands for the edge."""
    likely = candidates.where(candidates.value > constants.profile_share)
    rows = spellings.beside(likely.with_values(np.sqrt(likely.value)), spelling_count)
    return Rows.stack([rows, Rows.of_columns(np.array([spelling_count + tag_count]))])


def likeliest(distributions: NDArray[np.float32], constants: Constants) -> NDArray[np.bool_]:
    """Which entries of each row are worth keeping."""
    most = constants.most_candidates
    least = constants.candidate_share * distributions.max(axis=1, keepdims=True)
    if distributions.shape[1] > most:
        last_kept = np.partition(distributions, -most)[:, [-most]]
        least = np.maximum(least, last_kept)
    kept: NDArray[np.bool_] = distributions >= least
    return kept


def weigh_tokens(
    candidates: Rows,
    priors: NDArray[np.float32],
    logits: NDArray[np.float32] | None,
    share: float,
    constants: Constants,
) -> WordWeights:
    """From each token's word's distribution, and the tagger's logits if there is a tagger.

    `priors` holds P(supertag) twice: as the words imply it, and as the PCFG's trees have it.
    Dividing by the latter keeps the PCFG from feeding on its own favourites.
    """
    implied, in_trees = priors
    row, firsts = candidates.row, candidates.start[:-1]
    scores = np.log(candidates.value)
    if logits is not None:
        lift = logits[row, candidates.column] - np.log(implied)[candidates.column]
        scores += np.float32(constants.tagger_power) * lift
    odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[row])
    odds /= np.add.reduceat(odds, firsts)[row]
    kept = candidates.with_values(odds).where(
        odds >= share * np.maximum.reduceat(odds, firsts)[row]
    )
    return WordWeights.of_tokens(kept.with_values(kept.value / in_trees[kept.column]))


class TaggerWords:
    def __init__(self, vocabulary: Vocabulary, stored: Mapping[str, Any], arrays: Arrays) -> None:
        self.arrays, self._vocabulary = arrays, vocabulary
        self.constants = stored
        self._constants = constants = Constants(**stored)
        tag_count = len(vocabulary.tags)
        self._candidates = Rows(**arrays_under("candidates", arrays))
        self._candidates.check(len(vocabulary.words), tag_count)
        require(self._candidates.sizes, np.int64, (len(vocabulary.words),), 1)
        require(self._candidates.value, np.float32, self._candidates.value.shape, 1e-30)
        self._priors = arrays["priors"]
        require(self._priors, np.float32, (2, tag_count), 1e-15, 1)
        spellings, self._brief_spellings = (
            Features(arrays["spellings"]),
            Features(arrays["brief_spellings"]),
        )
        self._guesser = Guesser(
            vocabulary, spellings, Network(**arrays_under("guesser", arrays)), constants
        )
        self._guesser.network.check(
            1, len(spellings) + tag_count + constants.neighbour_features, tag_count
        )
        self._tagger = None
        if weights := arrays_under("tagger", arrays):
            self._tagger = Network(**weights)
            self._tagger.check(
                len(constants.window), 1 + len(self._brief_spellings) + tag_count, tag_count
            )

    def distributions(self, words: Sequence[str]) -> Rows:
        """P(supertag | word), guessed for a word outside the vocabulary."""
        rows = self._vocabulary.numbers(words)
        known = self._candidates.take(rows)
        new = np.flatnonzero(rows == UNKNOWN)
        new_words = [words[index] for index in new.tolist()]
        other_casing = self._vocabulary.entries(new_words)
        guesses = self._guesser.guess(new_words, self._guesser.features(new_words, other_casing))
        guesses = with_other_casing(guesses, self._candidates.take(other_casing), self._constants)
        order = np.arange(len(words))
        order[new] = len(words) + np.arange(len(new))
        return Rows.stack(
            [known, Rows.of_dense(guesses, likeliest(guesses, self._constants))]
        ).take(order)

    def weigh(self, text: Text) -> WordWeights:
        candidates, logits = self.distributions(text.words), None
        if self._tagger is not None:
            brief_spellings = self._brief_spellings.rows(
                brief_spelling(word, self._constants) for word in text.words
            )
            logits = self._tagger.logits(
                profiles(
                    brief_spellings,
                    len(self._brief_spellings),
                    candidates,
                    len(self._vocabulary.tags),
                    self._constants,
                ),
                windows(text, self._constants.window),
            )
        return weigh_tokens(
            candidates.take(text.token_word),
            self._priors,
            logits,
            self._constants.candidate_share,
            self._constants,
        )


def with_other_casing(
    guesses: NDArray[np.float32], other: Rows, constants: Constants
) -> NDArray[np.float32]:
    """Mix each guess with the distribution of the word's other casing, where it has one."""
    mixed = (
        guesses
        * np.where(other.sizes > 0, 1 - constants.other_casing, 1).astype(np.float32)[:, None]
    )
    mixed[other.row, other.column] += constants.other_casing * other.value
    return mixed
