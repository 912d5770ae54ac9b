"""The tagger's training examples: the sample of text that the dictionary might have come from.

Taught the sampled supertags, a tagger copies the PCFG's habits and forgets the dictionary. Here the
dictionary says how many tokens each entry stands for, and the samples only say which of the word's
tokens those most likely were. A supertag that a word does not list gets no example.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows

FREQUENCY_POWER = 0.35
"""A word's examples are thinned by its count to this power, since the rare words are the hard."""


class Examples(NamedTuple):
    """Each is a token with one of its word's dictionary entries."""

    token: NDArray[np.intp]
    entry: NDArray[np.int64]
    weight: NDArray[np.float64]


def anchored_examples(
    listed: Rows,
    token_word: NDArray[np.int32],
    posteriors: Rows,
    gold_supertags: NDArray[np.int32],
    entry_counts: NDArray[np.float64],
    entry_shares: NDArray[np.floating],
) -> Examples:
    """A gold token is one example. The raw tokens share what is left of each entry's count.

    listed          each word's entries
    posteriors      P(supertag) of each raw token
    gold_supertags  of each token; negative for a raw one that nobody corrected
    entry_counts    how many tokens each entry stands for, gold ones included
    entry_shares    P(entry | word), out of context
    """
    token, gold_token = posteriors.row, np.flatnonzero(gold_supertags >= 0)
    entry = listed.find(token_word[token], posteriors.column)
    is_open = (entry >= 0) & (gold_supertags[token] < 0)
    token, entry, posterior = token[is_open], entry[is_open], posteriors.value[is_open]
    gold_entry = listed.find(token_word[gold_token], gold_supertags[gold_token])

    unseen = np.maximum(entry_counts - np.bincount(gold_entry, minlength=len(entry_counts)), 0)
    # The word out of context counts as one more token, so an entry that fits none of the word's
    # tokens in the text is not forced on them.
    claims = np.bincount(entry, posterior, len(entry_counts)) + entry_shares
    weight = np.concatenate([unseen[entry] * posterior / claims[entry], np.ones(len(gold_token))])

    token, entry = np.concatenate([token, gold_token]), np.concatenate([entry, gold_entry])
    word_counts = np.bincount(listed.row, entry_counts)[token_word[token]]
    kept = weight > 0
    return Examples(token[kept], entry[kept], (weight / word_counts**FREQUENCY_POWER)[kept])
