"""Keeping a sentence to the categories that the dictionary lists for its words."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.chart.batch import Batch
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary


def ambiguity(vocabulary: Vocabulary) -> float:
    """The mean number of entries of the training text's listed tokens."""
    sizes, weights = vocabulary.listed.sizes, vocabulary.frequency + 1e-6
    return float(weights @ sizes / (weights @ (sizes > 0)))


def coverage(vocabulary: Vocabulary) -> float:
    """The share of the training text's distinct words that the dictionary lists, in any casing.

    Frequent words and patterns cover many tokens without the dictionary being near complete.
    """
    entries = vocabulary.without_patterns(vocabulary.entry)[vocabulary.frequency > 0]
    return np.count_nonzero(entries != UNKNOWN) / max(len(entries), 1)


def all_listed(text: Text, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Whether the dictionary has every word of each sentence."""
    entries = vocabulary.without_patterns(vocabulary.entries(text.words))
    is_listed = entries[text.token_word] != UNKNOWN
    return np.logical_and.reduceat(is_listed, text.token_start[:-1])


def listed_only(batch: Batch, vocabulary: Vocabulary) -> Batch:
    """Each listed word has all its entries and nothing else. Other words keep their weights."""
    entry = vocabulary.entries(batch.text.words)[batch.text.token_word]
    own, listed = batch.words.by_token(), vocabulary.listed.take(entry)
    found = own.find(listed.row, listed.column)
    # An entry that was too unlikely to keep weighs as little as the least that was kept.
    least = np.minimum.reduceat(own.value, own.start[:-1])[listed.row]
    weights = listed.with_values(np.where(found < 0, least, own.value[found]))
    row = np.arange(len(entry), dtype=np.int32)
    row[(entry == UNKNOWN) | batch.is_corrected] += len(entry)
    return replace(batch, words=WordWeights(Rows.stack([weights, own]), row))
