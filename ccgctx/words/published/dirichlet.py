"""The paper's word model: a Dirichlet over words for each supertag.

A listed word takes its dictionary categories. An *open* word, one that the dictionary lacks, takes
any; a model computes its row of the table when it is needed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, require
from ccgctx._util.sparse import Rows, locate, offsets
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary
from ccgctx.words.protocol import Sample, TrainingSet, WordDraw
from ccgctx.words.published._table import Table

_BLOCK_DRAWS = 130_000


class Constants(NamedTuple):
    concentration: float
    smoothing: float
    """Added to every count from which the prior mean is estimated."""


CONSTANTS = Constants(concentration=10_000, smoothing=0.1)


class _Prior:
    """Pseudo-counts: `listed` for each entry; `base + frequency * slope` for an open word."""

    def __init__(
        self, vocabulary: Vocabulary, log_pcat: NDArray[np.float64], constants: Constants
    ) -> None:
        concentration, smoothing = constants
        listed, tag_count = vocabulary.listed, len(vocabulary.tags)
        entries = vocabulary.entry
        # Another casing of a listed word is that word.
        self.canonical = np.where(entries == UNKNOWN, np.arange(len(entries)), entries).astype(
            np.int32
        )
        frequency = np.bincount(self.canonical, vocabulary.frequency, len(entries))
        self.open_words = np.flatnonzero(entries == UNKNOWN).astype(np.int32)
        self.frequency = frequency.astype(np.float32)
        mass = (frequency[listed.row] + smoothing) / listed.sizes[listed.row] + smoothing
        share = np.exp(log_pcat - log_pcat.max())
        share *= np.bincount(listed.column, minlength=tag_count)
        share /= share.sum()
        open_mass = smoothing * len(self.open_words) + frequency[self.open_words].sum() * share
        scale = concentration / (np.bincount(listed.column, mass, tag_count) + open_mass)
        self.listed = listed.with_values(mass * scale[listed.column])
        self.base = (smoothing * scale).astype(np.float32)
        self.slope = (share * scale).astype(np.float32)


class _Lookup(NamedTuple):
    """Where some tokens' rows come from: the listed words' entries, then the open words."""

    token_row: NDArray[np.int32]
    listed_start: NDArray[np.int64]
    listed_entries: NDArray[np.int64]
    open_words: NDArray[np.int32]

    @classmethod
    def of(cls, listed: Rows, token_word: NDArray[np.int32]) -> _Lookup:
        # As unsigned numbers, the dictionary's words come first and UNKNOWN last.
        unsigned, token_row = np.unique(token_word.view(np.uint32), return_inverse=True)
        words = unsigned.view(np.int32)
        known = np.count_nonzero(unsigned < np.count_nonzero(listed.sizes))
        return cls(token_row.astype(np.int32), *locate(listed.start, words[:known]), words[known:])

    def weights(
        self, listed: Rows, open_tags: NDArray[np.int32], open_rows: NDArray[np.float32]
    ) -> WordWeights:
        open_start = self.listed_start[-1] + len(open_tags) * np.arange(1, len(open_rows) + 1)
        rows = Rows(
            np.concatenate([self.listed_start, open_start]),
            np.concatenate(
                [listed.column[self.listed_entries], np.tile(open_tags, len(open_rows))]
            ),
            np.concatenate([listed.value[self.listed_entries], open_rows.ravel()]),
        )
        return WordWeights(rows, self.token_row)


class PublishedWords:
    """The posterior mean, given how often each word took each supertag."""

    def __init__(
        self, vocabulary: Vocabulary, learned: Rows, stored: Mapping[str, Any], arrays: Arrays
    ) -> None:
        self.constants, self.arrays, constants = stored, arrays, Constants(**stored)
        self._vocabulary, tag_count = vocabulary, len(vocabulary.tags)
        require(arrays["log_pcat"], np.float64, (tag_count,), high=0)
        self._prior = prior = _Prior(vocabulary, arrays["log_pcat"], constants)
        words = prior.canonical[learned.row]
        self._counts = Rows.tally(words, learned.column, learned.value, len(learned))
        uses = np.bincount(learned.column, learned.value, tag_count)
        self._totals, self._uses = constants.concentration + uses, constants.smoothing + uses
        listed = prior.listed
        seen = listed.count(words, learned.column, learned.value)
        self._listed = listed.with_values((listed.value + seen) / self._totals[listed.column])

    def weigh(self, text: Text, vectors: NDArray[np.int8] | None = None) -> WordWeights:
        entries = self._vocabulary.entries(text.words)
        words = np.where(entries == UNKNOWN, self._vocabulary.numbers(text.words), entries)
        return self.weigh_lookup(_Lookup.of(self._listed, words[text.token_word]))

    def distributions(self, words: Sequence[str]) -> Rows:
        rows = self.weigh(Text.of([words])).by_token()
        return rows.with_values(rows.value * self._uses[rows.column]).normalised()

    def weigh_lookup(self, lookup: _Lookup) -> WordWeights:
        prior, words = self._prior, lookup.open_words
        frequency = np.where(words == UNKNOWN, 0, prior.frequency[words])
        rows = self._counts.take(words).dense(len(prior.base))
        rows += prior.base + frequency[:, None] * prior.slope
        rows /= self._totals.astype(np.float32)
        return lookup.weights(self._listed, np.arange(len(prior.base), dtype=np.int32), rows)


class PublishedLearner:
    """Draws the word distributions afresh in every sweep, so it keeps no state."""

    reads_posteriors = False

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        nothing = Rows.tally([], [], [], len(data.vocabulary.words))
        self._mean = self.finish({}, nothing)
        self._prior = prior = self._mean._prior
        self._token_word = prior.canonical[data.text.token_word]
        self._lookups = [
            _Lookup.of(prior.listed, self._token_word[shard.tokens]) for shard in data.shards
        ]
        # In a sweep's table, the open words' rows come after the dictionary's.
        known = self._known = int(np.count_nonzero(prior.listed.sizes))
        row = np.arange(len(prior.listed), dtype=np.int32)
        row[prior.open_words] = known + np.arange(len(prior.open_words))
        self._token_row = row[self._token_word]
        self._tokens = np.argsort(self._token_row, kind="stable")
        self._token_start = offsets(
            np.bincount(self._token_row, minlength=known + len(prior.open_words))
        )

    def learn(self, state: Arrays, sample: Sample) -> Arrays:
        return state

    def draw(self, state: Arrays, sample: Sample | None, live: NDArray[np.bool_]) -> WordDraw:
        log_factor = np.zeros(len(live))
        if sample is None:
            return WordDraw(log_factor, lambda shard: self._mean.weigh_lookup(self._lookups[shard]))
        # A supertag that no tree can reach in this sweep needs no draw.
        tags = np.flatnonzero(live).astype(np.int32)
        table, totals = self._draw_table(sample, tags)
        log_factor[tags] = -np.log(totals)
        shards = self._data.shards
        return WordDraw(
            log_factor, lambda shard: WordWeights(table, self._token_row[shards[shard].tokens])
        )

    def _draw_table(
        self, sample: Sample, tags: NDArray[np.int32]
    ) -> tuple[Rows, NDArray[np.float64]]:
        """A gamma draw for each word under its supertags, and the sum for each of `tags`."""
        prior, listed, known = self._prior, self._prior.listed, self._known
        size, width, entries = len(prior.open_words), len(tags), len(listed.column)
        start = np.concatenate([listed.start[:known], entries + width * np.arange(size + 1)])
        table = Rows(start, np.empty(start[-1], np.int32), np.empty(start[-1], np.float32))
        place = np.full(len(prior.base) + 1, -1, dtype=np.int32)
        place[tags + 1] = np.arange(width)
        uses = self._token_start, sample.supertags.take(self._tokens)
        opens = prior.frequency[prior.open_words], tags, place, prior.base[tags], prior.slope[tags]
        kernel = Table(table, listed, *opens, *uses)
        # An even number of blocks, so that threads finish together.
        count = 2 * (1 + start[-1] // (2 * _BLOCK_DRAWS))
        cuts = np.unique(np.searchsorted(start, np.linspace(0, start[-1], count + 1))).tolist()
        keys = sample.rng.integers(2**63, size=len(cuts) - 1).tolist()
        sums = self._data.map(
            lambda job: kernel.draw(*job), zip(cuts, cuts[1:], keys, strict=False)
        )
        return table, np.sum(list(sums), axis=0, dtype=np.float64)

    def unpruned(self, state: Arrays, shard: int) -> None:
        return None

    def finish(self, state: Arrays, learned: Rows) -> PublishedWords:
        data = self._data
        return PublishedWords(
            data.vocabulary,
            learned,
            CONSTANTS._asdict(),
            {"log_pcat": data.log_pcat[: len(data.vocabulary.tags)]},
        )
