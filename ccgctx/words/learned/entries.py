"""What patterns and complete entries do to the guesser's opinion."""

import numpy as np
from numpy.typing import NDArray

from ccgctx.text.vocabulary import UNKNOWN, Vocabulary
from ccgctx.words.learned.constants import Constants


def kept_to_entries(
    guesses: NDArray[np.float32],
    entries: NDArray[np.int32],
    vocabulary: Vocabulary,
    constants: Constants,
) -> NDArray[np.float32]:
    """Move a guess to the categories of the word's entry: all of it if that is complete, and most
    of it if that is a pattern. Among those categories, the guess still chooses."""
    share = np.isin(entries, vocabulary.patterns) * np.float32(constants.pattern_share)
    share[np.isin(entries, vocabulary.complete_words)] = 1
    if not share.any():
        return guesses
    listed = vocabulary.listed.take(np.where(share > 0, entries, UNKNOWN))
    counts = np.where(listed.sums()[listed.row] > 0, listed.value + 1e-3, 1)
    inside = listed.with_values((guesses[listed.row, listed.column] + 1e-12) * counts).normalised()
    moved: NDArray[np.float32] = guesses * (1 - share[:, None])
    moved[inside.row, inside.column] += share[inside.row] * inside.value
    return moved
