"""The tagger: it corrects a word's own distribution by what it sees of the token.

A token's weight under a supertag is P(supertag | token) / P(supertag), which by Bayes' rule is its
probability given the supertag, up to a factor that all its supertags share.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.text.vocabulary import Text
from ccgctx.words.learned.network import Inputs, Network, windows
from ccgctx.words.learned.profiles import Profiler


@dataclass(frozen=True)
class Tagger:
    profiler: Profiler
    network: Network | None
    """Without one, a token keeps its word's distribution."""

    def probabilities(
        self, text: Text, vectors: NDArray[np.int8], distributions: Rows, profiles: Rows
    ) -> Rows:
        """P(supertag | token), given the distribution and the profile of each of `text.words`."""
        candidates = distributions.take(text.token_word)
        if self.network is None:
            return candidates
        around = windows(text, self.profiler.constants.window, text.token_word, len(text.words))
        scores = self.network.scores(Inputs(profiles, around, vectors), candidates)
        scores += np.float32(self.profiler.constants.word_power) * np.log(candidates.value)
        logits = candidates.with_values(scores)
        return logits.with_values(np.exp(logits.value - logits.row_maxima())).normalised()


def token_weights(probabilities: Rows, tag_weights: NDArray[np.float32], share: float) -> Rows:
    """Divide by each supertag's own weight, and drop those under `share` of a token's best."""
    kept = probabilities.where(probabilities.value >= share * probabilities.row_maxima())
    return kept.with_values(kept.value / tag_weights.take(kept.column))
