"""Which supertags a word is likely to take, learned from the dictionary's words.

The guesser sees a word's spelling, the entries of its other casings and, for a word of the raw
text, what stands beside it there. It does not see the word's own entries, so it can say what the
dictionary has missed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Integers, Rows
from ccgctx.text.vocabulary import Vocabulary, words_as_punctuation
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.network import Inputs, Network
from ccgctx.words.learned.spelling import Features


@dataclass(frozen=True)
class Guesser:
    vocabulary: Vocabulary
    spellings: Features
    network: Network
    log_openness: NDArray[np.float32]
    """See `ccgctx.words.learned.closed_classes`."""
    smoothing: NDArray[np.float32]
    """Added to the network's probabilities, which a small dictionary makes too sure."""
    constants: Constants

    def guess(
        self, words: Sequence[str], features: Rows, rarity: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """Shape (words, supertags): a distribution for each word. `rarity` is 1 for a new word."""
        tags = self.vocabulary.tags
        logits = np.mean(list(self.network.all_scores(Inputs.of_rows(features))), axis=0)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds += odds.sum(axis=1, keepdims=True) * self.smoothing
        costs = self.constants.punctuation_cost * words_as_punctuation(words, tags)
        odds = (odds + np.float32(1e-20)) * np.exp(
            rarity[:, None] * self.log_openness - costs, dtype=np.float32
        )
        guesses: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
        return guesses


def likeliest(distributions: NDArray[np.float32], constants: Constants) -> NDArray[np.bool_]:
    """Which entries of each row are worth keeping."""
    most = constants.most_candidates
    least = constants.candidate_share * distributions.max(axis=1, keepdims=True)
    if distributions.shape[1] > most:
        last_kept = np.partition(distributions, -most)[:, [-most]]
        least = np.maximum(least, last_kept)
    kept: NDArray[np.bool_] = distributions >= least
    return kept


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


def own_word_features(
    vocabulary: Vocabulary,
    spellings: Features,
    words: Sequence[str],
    other_casing: Integers,
    constants: Constants,
) -> Rows:
    """All of the guesser's columns but the neighbours', which come last."""
    cased = vocabulary.listed.take(other_casing)
    cased = cased.with_values(constants.casing_scale / np.sqrt(cased.sizes[cased.row]))
    return spellings.of_words(words).beside(cased, len(spellings))
