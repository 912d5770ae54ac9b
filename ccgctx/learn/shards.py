"""The division of the training text into shards."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ccgctx.chart.batch import Brackets
from ccgctx.text.vocabulary import Text
from ccgctx.words.protocol import Shard

_FEWEST_SHARDS = 4
_SHARD_TOKENS = 6_000


def split(text: Text, first: int, brackets: Sequence[Sequence[tuple[int, int]]]) -> list[Shard]:
    """Cut the sentences from `first` on, one for each of `brackets`, into shards of similar cost.

    The cuts, and so the results, do not depend on the number of threads.
    """
    lengths = text.lengths[first : first + len(brackets)].astype(np.float64)
    if not len(lengths):
        return []
    cost = np.cumsum(lengths * (1 + lengths / 16 + (lengths / 48) ** 2))
    count = max(_FEWEST_SHARDS, 2 * int(lengths.sum() // (2 * _SHARD_TOKENS)))
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], count, endpoint=False), side="right")
    shards = []
    for start, stop in pairwise(sorted({0, *cuts.tolist(), len(lengths)})):
        tokens = slice(int(text.token_start[first + start]), int(text.token_start[first + stop]))
        own = text.take(np.arange(first + start, first + stop))
        shards.append(Shard(tokens, own, Brackets.of(brackets[start:stop])))
    return shards
