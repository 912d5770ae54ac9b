"""The division of the training text into shards."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ccgctx.chart.batch import Batch, Brackets
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import Text

_FEWEST_SHARDS = 8
_SHARD_TOKENS = 6_000


@dataclass(frozen=True)
class Shard:
    """Consecutive sentences that one thread handles."""

    tokens: slice
    """Within the training text."""
    text: Text
    brackets: Brackets

    def batch(self, words: WordWeights) -> Batch:
        return Batch(self.text, words, self.brackets)


def split(text: Text, brackets: Sequence[Sequence[tuple[int, int]]]) -> list[Shard]:
    """Cut the first `len(brackets)` sentences into shards of similar cost.

    The cuts, and so the results, do not depend on the number of threads.
    """
    lengths = text.lengths[: len(brackets)].astype(np.float64)
    if not len(lengths):
        return []
    cost = np.cumsum(lengths * (1 + lengths / 16 + (lengths / 48) ** 2))
    count = max(_FEWEST_SHARDS, 2 * int(lengths.sum() // (2 * _SHARD_TOKENS)))
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], count, endpoint=False), side="right")
    shards = []
    for first, stop in pairwise(sorted({0, *cuts.tolist(), len(lengths)})):
        tokens = slice(int(text.token_start[first]), int(text.token_start[stop]))
        own = text.take(np.arange(first, stop))
        shards.append(Shard(tokens, own, Brackets.of(brackets[first:stop])))
    return shards
