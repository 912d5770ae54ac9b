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
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.spelling import Features, spelling


@dataclass(frozen=True)
class Guesser:
    vocabulary: Vocabulary
    spellings: Features
    network: Network
    constants: Constants

    def features(self, words: Sequence[str], other_casing: Integers) -> Rows:
        """All but the neighbours' columns, which come last."""
        cased = self.vocabulary.listed.take(other_casing)
        cased = cased.with_values(self.constants.casing_scale / np.sqrt(cased.sizes[cased.row]))
        spellings = self.spellings.rows(spelling(word, self.constants) for word in words)
        return spellings.beside(cased, len(self.spellings))

    def guess(self, words: Sequence[str], features: Rows) -> NDArray[np.float32]:
        """Shape (words, supertags): a distribution for each word."""
        tags = self.vocabulary.tags
        logits = self.network.logits(features, np.arange(len(words), dtype=np.int32)[:, None])
        logits = logits[:, : len(tags)]
        logits[words_as_punctuation(words, tags)] -= self.constants.punctuation_cost
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        guesses: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
        return guesses
