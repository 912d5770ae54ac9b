"""What the sampler and the parser ask of a word model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.settings import Settings
from ccgctx.text.vocabulary import Text, Vocabulary

Arrays = Mapping[str, NDArray[Any]]
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@dataclass(frozen=True)
class Course:
    """What stays the same throughout training."""

    settings: Settings
    vocabulary: Vocabulary
    text: Text
    parts: Sequence[slice]
    """The tokens of each shard."""
    gold_supertags: NDArray[np.int32]
    """Of each token: `UNKNOWN` in the shards, and known in the gold trees after them."""
    log_pcat: NDArray[np.float64]
    map: Map
    """Like `map`, on the training threads."""


class Lesson(NamedTuple):
    """The outcome of a sweep."""

    sweep: int
    supertags: NDArray[np.int32]
    """Of each token; `UNKNOWN` where its sentence has no tree."""
    rng: np.random.Generator


class WordDraw(NamedTuple):
    """The word weights of one sweep."""

    log_factor: NDArray[np.float64]
    """Multiplies every weight of each supertag."""
    weigh: Callable[[int], WordWeights]
    """The weights of a shard's tokens; called on any thread."""


class WordModel(Protocol):
    @property
    def arrays(self) -> Arrays:
        """What a model file must keep, beside the vocabulary and the pooled counts."""

    def weigh(self, text: Text) -> WordWeights: ...

    def distributions(self, words: Sequence[str]) -> Rows:
        """P(supertag | word) out of context, for words spelled as they are looked up."""


class WordLearner(Protocol):
    """Its state is named arrays, at first none. They are replaced, never changed."""

    def learn(self, state: Arrays, lesson: Lesson) -> Arrays: ...

    def draw(self, state: Arrays, lesson: Lesson | None, live: NDArray[np.bool_]) -> WordDraw:
        """Weights for the `live` supertags at least. With no lesson yet, the prior's."""

    def finish(self, state: Arrays, learned: Rows) -> WordModel:
        """`learned` is how often each word took each supertag in the pooled sweeps."""
