"""Sentences as the chart and the tree factors see them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Integers, locate, offsets
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import Text


class Brackets(NamedTuple):
    """The (start, end) spans of each sentence that no constituent may cross."""

    start: NDArray[np.int64]
    spans: NDArray[np.int32]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[tuple[int, int]]]) -> Brackets:
        spans = np.array([span for spans in sentences for span in spans], dtype=np.int32)
        return cls(offsets([len(spans) for spans in sentences]), spans.reshape(-1, 2))


@dataclass(frozen=True)
class Batch:
    """The chart is fastest if the sentences are in order of length."""

    text: Text
    words: WordWeights
    brackets: Brackets
    vectors: NDArray[np.int8]
    """Shape (tokens, width): from a pretrained encoder; the width is 0 without one."""
    corrected: NDArray[np.bool_] | None = None
    """The tokens whose supertags the user chose, which no later stage may change."""
    worked_out: dict[object, Any] = field(default_factory=dict, init=False)
    """What each tree factor keeps about these sentences from one call to the next."""

    def __len__(self) -> int:
        return len(self.text.token_start) - 1

    @property
    def is_corrected(self) -> NDArray[np.bool_]:
        tokens = len(self.text.token_word)
        return np.zeros(tokens, dtype=np.bool_) if self.corrected is None else self.corrected

    def take(self, sentences: Integers) -> Batch:
        _, tokens = locate(self.text.token_start, sentences)
        bracket_start, spans = locate(self.brackets.start, sentences)
        return Batch(
            self.text.take(sentences),
            WordWeights(self.words.rows, self.words.token_row[tokens]),
            Brackets(bracket_start, self.brackets.spans[spans]),
            self.vectors[tokens],
            self.is_corrected[tokens],
        )
