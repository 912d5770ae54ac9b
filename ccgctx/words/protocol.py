"""What the sampler and the parser ask of a word model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays
from ccgctx._util.sparse import Rows
from ccgctx.chart.batch import Batch, Brackets
from ccgctx.chart.weights import WordWeights
from ccgctx.settings import Settings
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True)
class Shard:
    """Consecutive sentences of the training text, which one thread handles."""

    tokens: slice
    text: Text
    brackets: Brackets


class Vectors(Protocol):
    """A table with a row for each token, which need not be in memory."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, tokens: slice | NDArray[np.intp], /) -> NDArray[np.int8]: ...


@dataclass(frozen=True)
class TrainingSet:
    """What stays the same throughout training."""

    settings: Settings
    vocabulary: Vocabulary
    text: Text
    """The raw sentences, then those of the gold trees."""
    vectors: Vectors
    shards: Sequence[Shard]
    raw_shards: int
    """How many of the shards are raw text; the gold trees' come after them."""
    gold_supertags: NDArray[np.int32]
    """Of each token: `UNKNOWN` in the raw sentences, except where the user corrected it."""
    log_pcat: NDArray[np.float64]
    map: Map
    """Like `map`, on the training threads."""
    encoder_trust: float = 0.0
    """How far the vectors are believed, from 0 to 1."""

    def batch(self, shard: int, words: WordWeights) -> Batch:
        own = self.shards[shard]
        if shard < self.raw_shards:
            given = self.gold_supertags[own.tokens]
            corrected = np.flatnonzero(given != UNKNOWN)
            words = words.replaced(corrected, Rows.of_columns(given[corrected]))
        return Batch(own.text, words, own.brackets, self.vectors[own.tokens])


class Sample(NamedTuple):
    """The trees with which a sweep starts, as far as words are concerned."""

    starts_round: bool
    """Whether the tagger is trained afresh in this sweep."""
    supertags: NDArray[np.int32]
    """Of each token; `UNKNOWN` where its sentence has no tree."""
    posteriors: Rows
    """For each raw token, the share of its chain's last steps in which it had each supertag; no
    rows unless the learner `reads_posteriors`."""
    rng: np.random.Generator


class WordDraw(NamedTuple):
    """The word weights of one sweep."""

    log_factor: NDArray[np.float64]
    """Multiplies every weight of each supertag."""
    weigh: Callable[[int], WordWeights]
    """The weights of a shard's tokens; called on any thread."""


class WordModel(Protocol):
    @property
    def constants(self) -> Mapping[str, Any]:
        """The numbers that shape the model, for its file's header."""

    @property
    def arrays(self) -> Arrays:
        """What the file must keep besides, beyond the vocabulary and the pooled counts."""

    def weigh(self, text: Text, vectors: NDArray[np.int8]) -> WordWeights: ...

    def distributions(self, words: Sequence[str]) -> Rows:
        """P(supertag | word) out of context, for words spelled as they are looked up."""


class WordLearner(Protocol):
    """Its state is named arrays, at first none. They are replaced, never changed."""

    reads_posteriors: bool

    def learn(self, state: Arrays, sample: Sample) -> Arrays: ...

    def draw(self, state: Arrays, sample: Sample | None, live: NDArray[np.bool_]) -> WordDraw:
        """Weights for the `live` supertags at least. With no sample yet, the prior's."""

    def unpruned(self, state: Arrays, shard: int) -> WordWeights | None:
        """A shard's weights for all that parsing would allow; `None` if `draw` prunes nothing."""

    def finish(self, state: Arrays, learned: Rows) -> WordModel:
        """`learned` is how often each word took each supertag in the pooled sweeps."""
