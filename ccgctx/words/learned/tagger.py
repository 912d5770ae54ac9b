"""The default word model: a word's own supertags, reweighted by the words around it.

A token's weight under a supertag is P(supertag | word, neighbours) / P(supertag), which by Bayes'
rule is its probability given the supertag, up to a factor that all its supertags share.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import arrays_under, require
from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary
from ccgctx.words.learned.guesser import Guesser
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.spelling import Features, glance
from ccgctx.words.protocol import Arrays

WINDOW = (-3, -2, -1, 1, 2, 3)
NEIGHBOUR_POWER = 0.5
CANDIDATE_SHARE = 1e-4
"""A supertag this much less likely than a word's or a token's best is not considered."""
MOST_CANDIDATES = 40
_PROFILE_SHARE = 0.02
OTHER_CASING = 0.8
"""How far an unlisted word follows another casing of it that is listed."""


def windows(
    token_word: NDArray[np.int32], token_start: NDArray[np.int64], edge: int
) -> NDArray[np.int32]:
    """Shape (tokens, places): the words around each token, or `edge` outside its sentence."""
    reach = max(WINDOW)
    sentence = np.repeat(np.arange(len(token_start) - 1), np.diff(token_start))
    place = np.arange(len(token_word)) + reach * (sentence + 1)
    padded = np.full(len(token_word) + reach * len(token_start), edge, dtype=np.int32)
    padded[place] = token_word
    return padded[place[:, None] + WINDOW]


def profiles(glances: Rows, glance_count: int, candidates: Rows, tag_count: int) -> Rows:
    """What the tagger sees of each word as a neighbour; one more row stands for the edge."""
    likely = candidates.where(candidates.value > _PROFILE_SHARE)
    rows = glances.beside(likely.with_values(np.sqrt(likely.value)), glance_count)
    return Rows.stack([rows, Rows.of_columns(np.array([glance_count + tag_count]))])


def likeliest(distributions: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which entries of each row are worth keeping."""
    least = CANDIDATE_SHARE * distributions.max(axis=1, keepdims=True)
    if distributions.shape[1] > MOST_CANDIDATES:
        last_kept = np.partition(distributions, -MOST_CANDIDATES)[:, [-MOST_CANDIDATES]]
        least = np.maximum(least, last_kept)
    kept: NDArray[np.bool_] = distributions >= least
    return kept


def weigh_tokens(
    candidates: Rows,
    priors: NDArray[np.float32],
    logits: NDArray[np.float32] | None,
    share: float,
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
        scores += np.float32(NEIGHBOUR_POWER) * lift
    odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[row])
    odds /= np.add.reduceat(odds, firsts)[row]
    kept = candidates.with_values(odds).where(
        odds >= share * np.maximum.reduceat(odds, firsts)[row]
    )
    return WordWeights.of_tokens(kept.with_values(kept.value / in_trees[kept.column]))


class TaggerWords:
    def __init__(self, vocabulary: Vocabulary, arrays: Arrays) -> None:
        self.arrays, self._vocabulary = arrays, vocabulary
        tag_count = len(vocabulary.tags)
        self._candidates = Rows(**arrays_under("candidates", arrays))
        self._candidates.check(len(vocabulary.words), tag_count)
        require(self._candidates.sizes, np.int64, (len(vocabulary.words),), 1)
        require(self._candidates.value, np.float32, self._candidates.value.shape, 1e-30)
        self._priors = arrays["priors"]
        require(self._priors, np.float32, (2, tag_count), 1e-15, 1)
        spellings, self._glances = Features(arrays["spellings"]), Features(arrays["glances"])
        self._guesser = Guesser(vocabulary, spellings, Network(**arrays_under("guesser", arrays)))
        self._guesser.network.check(1, Guesser.width(vocabulary, spellings), tag_count)
        self._tagger = None
        if weights := arrays_under("tagger", arrays):
            self._tagger = Network(**weights)
            self._tagger.check(len(WINDOW), 1 + len(self._glances) + tag_count, tag_count)

    def distributions(self, words: Sequence[str]) -> Rows:
        """P(supertag | word), guessed for a word outside the vocabulary."""
        rows = self._vocabulary.numbers(words)
        known = self._candidates.take(rows)
        new = np.flatnonzero(rows == UNKNOWN)
        new_words = [words[index] for index in new.tolist()]
        other_casing = self._vocabulary.entries(new_words)
        guesses = self._guesser.guess(new_words, self._guesser.features(new_words, other_casing))
        guesses = with_other_casing(guesses, self._candidates.take(other_casing))
        order = np.arange(len(words))
        order[new] = len(words) + np.arange(len(new))
        return Rows.stack([known, Rows.of_dense(guesses, likeliest(guesses))]).take(order)

    def weigh(self, text: Text) -> WordWeights:
        candidates, logits = self.distributions(text.words), None
        if self._tagger is not None:
            glances = self._glances.rows(map(glance, text.words))
            logits = self._tagger.logits(
                profiles(glances, len(self._glances), candidates, len(self._vocabulary.tags)),
                windows(text.token_word, text.token_start, len(text.words)),
            )
        return weigh_tokens(candidates.take(text.token_word), self._priors, logits, CANDIDATE_SHARE)


def with_other_casing(guesses: NDArray[np.float32], other: Rows) -> NDArray[np.float32]:
    """Mix each guess with the distribution of the word's other casing, where it has one."""
    mixed = guesses * np.where(other.sizes > 0, 1 - OTHER_CASING, 1).astype(np.float32)[:, None]
    mixed[other.row, other.column] += OTHER_CASING * other.value
    return mixed
