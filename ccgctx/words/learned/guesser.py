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
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.spelling import Features, spelling

NEIGHBOUR_FEATURES = 512
"""Columns kept for what the raw text shows; see `ccgctx.words.learned.neighbours`."""
_CASING_SCALE = 1.5


@dataclass(frozen=True)
class Guesser:
    vocabulary: Vocabulary
    spellings: Features
    network: Network

    @staticmethod
    def width(vocabulary: Vocabulary, spellings: Features) -> int:
        return len(spellings) + len(vocabulary.tags) + NEIGHBOUR_FEATURES

    def features(self, words: Sequence[str], other_casing: Integers) -> Rows:
        """All but the neighbours' columns, which come last."""
        cased = self.vocabulary.listed.take(other_casing)
        cased = cased.with_values(_CASING_SCALE / np.sqrt(cased.sizes[cased.row]))
        return self.spellings.rows(map(spelling, words)).beside(cased, len(self.spellings))

    def guess(self, words: Sequence[str], features: Rows) -> NDArray[np.float32]:
        """Shape (words, supertags): a distribution for each word."""
        tags = self.vocabulary.tags
        logits = self.network.logits(features, np.arange(len(words), dtype=np.int32)[:, None])
        logits = logits[:, : len(tags)]
        logits[words_as_punctuation(words, tags)] -= 30
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        guesses: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
        return guesses
